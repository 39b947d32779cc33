package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gnn/gnn/table/internal/cells"
)

// Scaling is a way to bring columns to a common scale. The zero value standardises.
type Scaling struct {
	None      bool    // leave the numbers as they are
	Low, High float64 // if they differ, map each column's range onto this interval
}

// ParseScaling reads "standard", "none" or "LO:HI". An empty text is "standard".
func ParseScaling(text string) (Scaling, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "standard":
		return Scaling{}, nil
	case "none":
		return Scaling{None: true}, nil
	}
	from, to, _ := strings.Cut(text, ":")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	if lowErr != nil || highErr != nil || !finite(high-low) || low >= high {
		return Scaling{}, fmt.Errorf("--scale must be standard, none or a rising interval such as 0.1:0.9, not %s", quote(text))
	}
	return Scaling{Low: low, High: high}, nil
}

// String returns the text that [ParseScaling] reads.
func (s Scaling) String() string {
	switch {
	case s.None:
		return "none"
	case s.Low == s.High:
		return "standard"
	}
	return fmt.Sprintf("%v:%v", s.Low, s.High)
}

// Feature is how one column is turned into numbers.
//
// A number x becomes (x − Offset)·Scale + Shift. An input that was constant in training has a Scale of 0.
// A text input becomes one number for each category: 1 for the row's own and 0 for the others.
type Feature struct {
	Name string `json:"name"`
	Date bool   `json:"date,omitempty"` // the number counts the days since 1970 began

	Categories []string  `json:"categories,omitempty"` // as written, in natural order; nil for a number
	Shares     []float64 `json:"shares,omitempty"`     // of the training rows in each category; they stand in for a blank

	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
	Shift  float64 `json:"shift"`
	Fill   float64 `json:"fill"` // the training rows' mean, which stands in for a blank
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Blanks int     `json:"blanks,omitempty"` // the training rows that had no value
}

// Apply scales a number.
func (f *Feature) Apply(x float64) float64 {
	return float64((x-f.Offset)*f.Scale) + f.Shift // the conversion forbids a fused multiply-add, which would round otherwise
}

// Restore returns a scaled number to the column's own units.
func (f *Feature) Restore(scaled float64) float64 {
	if f.Scale == 0 {
		return f.Offset
	}
	return (scaled-f.Shift)/f.Scale + f.Offset
}

// Width returns how many numbers the feature is encoded as.
func (f *Feature) Width() int { return max(1, len(f.Categories)) }

// Encoded numbers are held to this size, so that a wild value at prediction cannot overflow a float32.
const maxEncoded = 1e30

// encode writes a number, or a category given by its index, to the start of dst.
func encode[T float32 | float64](f *Feature, x float64, keepMissing bool, dst []T) {
	if f.Categories == nil {
		dst[0] = T(f.encodeNumber(x, keepMissing))
		return
	}
	dst = dst[:len(f.Categories)]
	if x >= 0 && x < float64(len(dst)) {
		clear(dst)
		dst[int(x)] = 1
		return
	}
	for k := range dst {
		if dst[k] = T(f.Shares[k]); keepMissing {
			dst[k] = T(math.NaN())
		}
	}
}

func (f *Feature) encodeNumber(x float64, keepMissing bool) float64 {
	scaled := f.Apply(x)
	switch {
	case math.Abs(scaled) <= maxEncoded:
		return scaled
	case math.IsNaN(x) && keepMissing:
		return x
	case math.IsNaN(scaled):
		return f.Apply(f.Fill)
	}
	return math.Copysign(maxEncoded, scaled)
}

// fitNumbers learns the scaling from the training rows' values.
func (f *Feature) fitNumbers(values []float64, s Scaling) {
	low, high, sum, first := math.Inf(1), math.Inf(-1), 0.0, math.NaN()
	for _, x := range values {
		if math.IsNaN(x) {
			f.Blanks++
			continue
		}
		if math.IsNaN(first) {
			first = x
		}
		if sum += x - first; x < low {
			low = x
		}
		if x > high {
			high = x
		}
	}
	n := float64(len(values) - f.Blanks)
	if n > 0 {
		f.Min, f.Max, f.Fill = low, high, first+sum/n
	}
	switch {
	case f.Min == f.Max && s.None:
		f.Offset, f.Shift = f.Fill, f.Fill
	case f.Min == f.Max:
		f.Offset, f.Shift = f.Fill, (s.Low+s.High)/2
	case s.None:
		f.Scale = 1
	case s.Low != s.High:
		f.Offset, f.Scale, f.Shift = f.Min, (s.High-s.Low)/(f.Max-f.Min), s.Low
	default:
		f.Offset, f.Scale = f.Fill, 1/deviation(values, f.Fill, f.Max-f.Min, n)
	}
}

// deviation returns the root mean square distance of n values from their mean, passing over NaNs.
// It works in units of the values' range, so that the squares neither overflow nor vanish.
func deviation(values []float64, mean, span, n float64) float64 {
	squares, unit := 0.0, 1/span
	for _, x := range values {
		if d := (x - mean) * unit; !math.IsNaN(d) {
			squares += float64(d * d)
		}
	}
	return span * math.Sqrt(squares/n)
}

// sound reports whether the feature's numbers can be worked with.
func (f *Feature) sound() bool {
	for _, share := range f.Shares {
		if !(share >= 0 && share <= 1) {
			return false
		}
	}
	return finite(f.Apply(f.Fill)) && finite(f.Apply(f.Min)) && finite(f.Apply(f.Max)) && finite(f.Max-f.Min) &&
		f.Min <= f.Max && f.Scale >= 0 && f.Blanks >= 0 && len(f.Shares) == len(f.Categories) && (f.Categories == nil || len(f.Categories) > 0)
}

// format spells one of the feature's values for a message.
func (f *Feature) format(x float64) string {
	if f.Date {
		return timeOf(x).Format(time.DateOnly)
	}
	return cells.Format(x)
}
