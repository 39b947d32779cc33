package export

import (
	"math"
	"slices"

	"github.com/gnn/gnn/internal/ops"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table"
)

// encoding says how one column of the network's input is computed from its feature's value x. It is the sum of
//
//	softClip((clamp(x, lower, upper) − offset)·scale + shift)
//	[clamp(x, lower, upper) = category]
//	amplitude·sin(frequency·x + phase)
//
// of which at most one is not 0. A blank x is NaN, and makes all its columns NaN until they are filled.
type encoding struct {
	feature                     int
	lower, upper                float64
	offset, scale, shift        float64
	inverseClip                 float64 // 1/SoftClip, or 0 for none
	category                    float64
	amplitude, frequency, phase float64
}

// encodings returns the columns of a feature, in the order of [table.Preparation.EncodeRow].
func encodings(feature int, f *table.Feature, firstIndex int) []encoding {
	zero := encoding{feature: feature, lower: math.Inf(-1), upper: math.Inf(1), category: math.NaN()}
	columns := slices.Repeat([]encoding{zero}, f.Width()) // an indicator stays 0, and is filled with 1
	first := &columns[0]
	lastLevel := float64(firstIndex + f.Levels() - 1)
	switch {
	case f.Embedded:
		first.upper, first.offset, first.scale = lastLevel, float64(firstIndex), 1
	case f.Categories != nil:
		for k := range f.Levels() {
			columns[k].category = float64(firstIndex + k)
			if f.Rare > 0 {
				columns[k].upper = lastLevel
			}
		}
	default:
		first.lower, first.upper = f.Limit(math.Inf(-1)), f.Limit(math.Inf(1))
		first.offset, first.scale, first.shift = f.Offset, f.Scale, f.Shift
		if f.SoftClip != 0 {
			first.inverseClip = 1 / f.SoftClip
		}
	}
	for k, period := range f.Cycles {
		sine, cosine := &columns[1+2*k], &columns[2+2*k]
		sine.amplitude, sine.frequency = 1, 2*math.Pi/period
		cosine.amplitude, cosine.frequency, cosine.phase = 1, sine.frequency, math.Pi/2
	}
	return columns
}

// encode adds the input and its preparation. A step that would change no column is left out.
func (p *program) encode(preparation *table.Preparation, firstIndex int) *value {
	var features []int
	var lower, upper, offset, scale, shift, inverseClip, category, amplitude, frequency, phase []float64
	for i := range preparation.Inputs {
		for _, e := range encodings(i, &preparation.Inputs[i], firstIndex) {
			features = append(features, e.feature)
			lower, upper = append(lower, e.lower), append(upper, e.upper)
			offset, scale, shift = append(offset, e.offset), append(scale, e.scale), append(shift, e.shift)
			inverseClip, category = append(inverseClip, e.inverseClip), append(category, e.category)
			amplitude, frequency = append(amplitude, e.amplitude), append(frequency, e.frequency)
			phase = append(phase, e.phase)
		}
	}
	x := p.add(value{op: ops.Input, height: 1, cols: len(preparation.Inputs)})
	x = p.blankUsualCodes(p.blankCodes(x, preparation.Inputs), preparation.Inputs)
	x = p.blankUnknownCategories(x, preparation.Inputs, firstIndex)
	if len(features) > x.cols {
		x = p.gather(x, features...)
	}
	clamped := p.clamp(x, lower, upper)
	encoded := p.affine(clamped, offset, scale, shift)
	if slices.Max(inverseClip) > 0 {
		ratio := p.apply(ops.Mul, encoded, p.row(inverseClip...))
		divisor := p.apply(ops.Sqrt, p.apply(ops.Add, p.apply(ops.Mul, ratio, ratio), p.row(1)))
		encoded = p.apply(ops.Div, encoded, divisor)
	}
	if slices.ContainsFunc(category, stats.IsFinite) {
		encoded = p.apply(ops.Add, encoded, p.apply(ops.Equal, clamped, p.row(category...)))
	}
	if slices.Max(amplitude) > 0 {
		angle := p.apply(ops.Add, p.apply(ops.Mul, x, p.row(frequency...)), p.row(phase...))
		encoded = p.apply(ops.Add, encoded, p.apply(ops.Mul, p.apply(ops.Sin, angle), p.row(amplitude...)))
	}
	if preparation.KeepMissing {
		return encoded
	}
	blank := make([]float64, len(features))
	preparation.EncodeRow(slices.Repeat([]float64{math.NaN()}, len(preparation.Inputs)), blank)
	return p.apply(opFill, encoded, p.row(blank...))
}

// blankCodes makes NaN of each number that stood for a missing value in training.
func (p *program) blankCodes(x *value, features []table.Feature) *value {
	for k := 0; ; k++ {
		kthCodes := slices.Repeat([]float64{math.NaN()}, len(features))
		for i, f := range features {
			if f.Categories == nil && k < len(f.MissingCodes) {
				kthCodes[i] = f.MissingCodes[k]
			}
		}
		if !slices.ContainsFunc(kthCodes, stats.IsFinite) {
			return x
		}
		x = p.blankUnless(x, p.apply(ops.Sub, p.row(1), p.apply(ops.Equal, x, p.row(kthCodes...))))
	}
}

// blankUsualCodes makes NaN of −999 and the like where they lie outside an input's plausible range.
func (p *program) blankUsualCodes(x *value, features []table.Feature) *value {
	lowest := slices.Repeat([]float64{math.Inf(-1)}, len(features))
	highest := slices.Repeat([]float64{math.Inf(1)}, len(features))
	for i, f := range features {
		if f.Plausible != nil {
			lowest[i], highest[i] = f.Plausible[0], f.Plausible[1]
		}
	}
	if !slices.ContainsFunc(lowest, stats.IsFinite) {
		return x
	}
	size := p.apply(ops.Max, x, p.apply(ops.Mul, x, p.row(-1)))
	isValue := p.row(1)
	for _, code := range table.UsualCodes() {
		isValue = p.apply(ops.Sub, isValue, p.apply(ops.Equal, size, p.row(code)))
	}
	return p.blankUnless(x, p.apply(ops.Max, isValue, p.within(x, lowest, highest)))
}

// blankUnknownCategories makes NaN of each index that names no category.
func (p *program) blankUnknownCategories(x *value, features []table.Feature, firstIndex int) *value {
	lowest := slices.Repeat([]float64{math.Inf(-1)}, len(features))
	highest := slices.Repeat([]float64{math.Inf(1)}, len(features))
	for i, f := range features {
		if f.Categories != nil {
			lowest[i], highest[i] = float64(firstIndex), float64(firstIndex+len(f.Categories)-1)
		}
	}
	if !slices.ContainsFunc(lowest, stats.IsFinite) {
		return x
	}
	return p.blankUnless(x, p.within(x, lowest, highest))
}

// within is 1 where x lies within the bounds of its column, and otherwise 0.
func (p *program) within(x *value, lowest, highest []float64) *value {
	return p.apply(ops.Mul, p.apply(ops.AtLeast, x, p.row(lowest...)), p.apply(ops.AtLeast, p.row(highest...), x))
}

// blankUnless returns x where the mask is 1, and NaN where it is 0, since 0/0 is NaN.
func (p *program) blankUnless(x, mask *value) *value {
	return p.apply(ops.Mul, x, p.apply(ops.Div, mask, mask))
}

// unscale returns scaled targets to their own units, within any bounds that they have.
func (p *program) unscale(scaled *value, targets []table.Feature) *value {
	var shift, factor, offset, lower, upper []float64
	for _, f := range targets {
		inverse := 0.0 // a constant target has a scale of 0
		if f.Scale != 0 {
			inverse = 1 / f.Scale
		}
		shift = append(shift, f.Shift)
		factor = append(factor, inverse)
		offset = append(offset, f.Offset)
		lower, upper = append(lower, f.Limit(math.Inf(-1))), append(upper, f.Limit(math.Inf(1)))
	}
	return p.clamp(p.affine(scaled, shift, factor, offset), lower, upper)
}

// affine returns (x − before)·factor + after.
func (p *program) affine(x *value, before, factor, after []float64) *value {
	centred := p.apply(ops.Sub, x, p.row(before...))
	return p.apply(ops.Add, p.apply(ops.Mul, centred, p.row(factor...)), p.row(after...))
}

// clamp holds each column within its bounds, and keeps NaN.
func (p *program) clamp(x *value, lower, upper []float64) *value {
	if slices.ContainsFunc(lower, stats.IsFinite) {
		x = p.apply(ops.Max, x, p.row(lower...))
	}
	if slices.ContainsFunc(upper, stats.IsFinite) {
		x = p.apply(opMin, x, p.row(upper...))
	}
	return x
}
