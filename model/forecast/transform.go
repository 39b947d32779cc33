package forecast

import (
	"math"
	"slices"
)

// transform is a Box–Cox power, which evens out swings that grow with the level.
type transform string

const (
	untransformed transform = "none"
	squareRoot    transform = "sqrt"
	logarithm     transform = "log"
)

// apply takes a value that lies outside the transform's domain for a gap.
func (f transform) apply(y float64) float64 {
	switch {
	case f == squareRoot:
		return math.Sqrt(y)
	case f == logarithm && y <= 0:
		return math.NaN()
	case f == logarithm:
		return math.Log(y)
	}
	return y
}

func (f transform) applyAll(values []float64) []float64 {
	transformed := make([]float64, len(values))
	for t, y := range values {
		transformed[t] = f.apply(y)
	}
	return transformed
}

func (f transform) undo(z float64) float64 {
	switch f {
	case squareRoot:
		return max(z, 0) * max(z, 0)
	case logarithm:
		return min(math.Exp(z), largestValue*1e10)
	}
	return z
}

// slope returns the transform's derivative at y.
func (f transform) slope(y float64) float64 {
	switch f {
	case squareRoot:
		return 0.5 / math.Sqrt(y)
	case logarithm:
		return 1 / y
	}
	return 1
}

// chooseTransform returns the transform under which a linear fit makes the past likeliest. It must win by a margin.
func chooseTransform(past []float64, periods []int) transform {
	const margin, mostZeros = 2, 0.1
	known := slices.DeleteFunc(slices.Clone(past), math.IsNaN)
	positive := slices.DeleteFunc(slices.Clone(known), func(y float64) bool { return y <= 0 })
	if len(known) < 2*MinValues || slices.Min(known) < 0 || float64(len(positive)) < (1-mostZeros)*float64(len(known)) {
		return untransformed
	}
	least := slices.Min(positive)
	likelihood := func(f transform) float64 {
		m := newMember(newView(past, f, periods, nil), recipe{seasons: subtracted, change: true})
		total := 0.0
		for _, t := range m.rows {
			total += math.Log(f.slope(max(past[t], least/2))) - math.Log(m.scale*m.line.deviation)
		}
		return total
	}
	best, highest := untransformed, likelihood(untransformed)+margin
	for _, f := range []transform{squareRoot, logarithm} {
		if f == logarithm && len(positive) < len(known) {
			continue
		}
		if score := likelihood(f); score > highest {
			best, highest = f, score
		}
	}
	return best
}

// view is what the members of one round share: the past, transformed, and its seasons.
type view struct {
	transform transform
	past      []float64
	profiles  []profile // shortest first
	lags      []int     // nil unless the user chose them
}

func newView(past []float64, f transform, periods, lags []int) *view {
	v := &view{transform: f, past: f.applyAll(past), lags: lags}
	rest := carryForward(v.past)
	for _, period := range periods {
		p := newProfile(rest, period)
		v.profiles, rest = append(v.profiles, p), p.subtract(rest)
	}
	return v
}

// period returns the length of the cycle that seasonal lags and differences span, or 1.
// That is the longest of which there are several, so a week of hours rather than a day.
func (v *view) period() int {
	const several = 5
	period := 1
	for i, p := range v.profiles {
		if i == 0 || len(p)%period == 0 && several*len(p) <= len(v.past) {
			period = len(p)
		}
	}
	return period
}
