package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/describe"
)

// Scaling is a way to bring columns to a common scale. The zero value standardises.
type Scaling struct {
	None      bool    // leave the numbers as they are
	Low, High float64 // if they differ, map each column's range onto this interval
	// Robust subtracts an input's median, divides by its interquartile range, and clips the result smoothly.
	// Targets are standardised, since a prediction must not be clipped.
	Robust bool
}

// ParseScaling reads "standard", "robust", "none" or "LO:HI". An empty text is "standard".
func ParseScaling(text string) (Scaling, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "standard":
		return Scaling{}, nil
	case "robust":
		return Scaling{Robust: true}, nil
	case "none":
		return Scaling{None: true}, nil
	}
	from, to, _ := strings.Cut(text, ":")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	if lowErr != nil || highErr != nil || !stats.IsFinite(high-low) || low >= high {
		return Scaling{}, fmt.Errorf("--scale must be standard, robust, none or a rising interval such as 0.1:0.9, not %s",
			phrase.Quote(text))
	}
	return Scaling{Low: low, High: high}, nil
}

// String returns the text that [ParseScaling] reads.
func (s Scaling) String() string {
	switch {
	case s.None:
		return "none"
	case s.Low != s.High:
		return fmt.Sprintf("%v:%v", s.Low, s.High)
	case s.Robust:
		return "robust"
	}
	return "standard"
}

// standardises reports whether the scaling centres a column and divides it by a measure of its spread.
func (s Scaling) standardises() bool { return !s.None && s.Low == s.High }

// fitScale learns the range, the mean and the scaling from the training values, of which none is NaN.
func (f *Feature) fitScale(values []float64, s Scaling) {
	if len(values) > 0 {
		f.Min, f.Max, f.Fill = describe.RangeAndMean(values)
	}
	switch {
	case s.None && len(values) > 0:
		f.Scale = 1
	case f.Min == f.Max:
		f.Offset, f.Shift = f.Fill, (s.Low+s.High)/2
	case s.Low != s.High:
		f.Offset, f.Scale, f.Shift = f.Min, (s.High-s.Low)/(f.Max-f.Min), s.Low
	default:
		f.Offset, f.Scale = f.Fill, 1/describe.Deviation(values, f.Fill, f.Max-f.Min)
	}
}

// fitFactor replaces a target's scaling by a factor alone, which gives the values a mean size of 1.
func (f *Feature) fitFactor(values []float64) {
	f.Offset, f.Scale, f.Shift = 0, 1, 0
	meanSize := 0.0
	for _, x := range values {
		meanSize += math.Abs(x) / float64(len(values))
	}
	if meanSize > 0 {
		f.Scale = 1 / meanSize
	}
}

// fitRobust replaces a standard scaling by a robust one: always, or else if the values have a heavy tail.
func (f *Feature) fitRobust(values []float64, always bool) {
	if f.Scale == 0 {
		return
	}
	if !always && max(-f.Apply(f.Min), f.Apply(f.Max)) <= softClipAt {
		return
	}
	values = describe.SortedSample(values, maxQuartileRows)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, values, nil) }
	iqr := quantile(0.75) - quantile(0.25)
	standardDeviation := 1 / f.Scale
	heavyTail := standardDeviation > heavyTailRatio*iqr/normalIQR
	if !always && !heavyTail {
		return
	}
	median := quantile(0.5)
	f.Offset, f.Fill, f.SoftClip = median, median, softClipAt
	if iqr > 0 && stats.IsFinite((f.Max-f.Min)/iqr) { // a column that is mostly one value keeps its standard deviation
		f.Scale = 1 / iqr
	}
}
