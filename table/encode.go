package table

import (
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/internal/memory"
)

// EncodeRow encodes one value for each input, as [Rows.Read] gives them, into Width numbers.
// NaN is a blank, and so is any of an input's codes for a missing value.
func (p *Preparation) EncodeRow(raw, dst []float64) {
	for i := range p.Inputs {
		f, x := &p.Inputs[i], raw[i]
		if f.Categories == nil && f.isMissingCode(x) {
			x = math.NaN()
		}
		encode(f, x, p.KeepMissing, dst)
		dst = dst[f.Width():]
	}
}

// DecodeRow returns Width encoded numbers to the user's units. Those of categories, cycles and indicators stay as they
// are. The two slices may be the same.
func (p *Preparation) DecodeRow(encoded, dst []float64) {
	copy(dst, encoded[:p.Width()])
	at := 0
	for i := range p.Inputs {
		f := &p.Inputs[i]
		if f.Categories == nil {
			dst[at] = f.Restore(dst[at])
		}
		at += f.Width()
	}
}

// Encode returns the inputs in the given rows of t, or in all if rows is nil,
// as a rows × Width tensor of float32 or float64.
func (p *Preparation) Encode(t *Table, rows []int, dt tensor.Dtype) (*tensor.Dense, error) {
	raw, err := p.Raw(t)
	if err != nil {
		return nil, err
	}
	switch dt {
	case tensor.Float32:
		return encodeAll[float32](raw, p.Inputs, t.orAll(rows), p.KeepMissing)
	case tensor.Float64:
		return encodeAll[float64](raw, p.Inputs, t.orAll(rows), p.KeepMissing)
	}
	return nil, fmt.Errorf("a table is encoded as float32 or float64, not %v", dt)
}

// EncodeTargets returns what a network is trained on in the given rows of t, or in all if rows is nil.
// For a regression that is scaled values, rows × targets in float64, with NaN for a blank and wild values held within
// [Feature.Ordinary]. For a classification it is indices of classes, with −1 for a blank or unseen one.
func (p *Preparation) EncodeTargets(t *Table, rows []int) (values *tensor.Dense, labels []int, err error) {
	raw, err := p.rawTargets(t)
	if err != nil || len(p.Targets) == 0 {
		return nil, nil, err
	}
	rows = t.orAll(rows)
	if p.Task == Regress {
		targets := slices.Clone(p.Targets)
		for i := range targets {
			f := &targets[i]
			f.Lower, f.Upper = nil, nil // these bound only the predictions
			if f.Ordinary != nil {
				f.Lower, f.Upper = &f.Ordinary[0], &f.Ordinary[1]
			}
		}
		values, err = encodeAll[float64](raw, targets, rows, true)
		return values, nil, err
	}
	return nil, raw.columns[0].categoriesOf(rows, raw.indices[0]), nil
}

// TargetValues returns a regression's targets as the table has them, for scores. They come row by row, for the given
// rows or for all if rows is nil, with NaN for a blank.
func (p *Preparation) TargetValues(t *Table, rows []int) ([]float64, error) {
	raw, err := p.rawTargets(t)
	if err != nil {
		return nil, err
	}
	rows = t.orAll(rows)
	values, width := memory.Make[float64](len(rows)*len(p.Targets)), len(p.Targets)
	raw.eachTile(rows, width, func(start, target int, column []float64) {
		for i, x := range column {
			values[(start+i)*width+target] = x
		}
	})
	return values, nil
}

type float interface{ float32 | float64 }

func encodeAll[T float](raw *Rows, features []Feature, rows []int, keepMissing bool) (*tensor.Dense, error) {
	if len(rows) == 0 { // a tensor cannot be empty
		return nil, fmt.Errorf("%s has no rows", raw.table.Name)
	}
	width := (&Preparation{Inputs: features}).Width()
	data := memory.Make[T](len(rows) * width)
	offsets := make([]int, len(features))
	for i := 1; i < len(features); i++ {
		offsets[i] = offsets[i-1] + features[i-1].Width()
	}
	raw.eachTile(rows, width, func(start, i int, values []float64) {
		encodeColumn(&features[i], values, keepMissing, data[start*width+offsets[i]:], width)
	})
	return tensor.New(tensor.WithShape(len(rows), width), tensor.WithBacking(data)), nil
}

// eachTile calls visit, from several goroutines, with each feature's values in some of the rows, from rows[start] on.
// So few rows come at a time that they stay in the cache when each is that many numbers wide.
func (r *Rows) eachTile(rows []int, width int, visit func(start, feature int, values []float64)) {
	tileRows := max(minTileRows, tileCells/max(width, 1))
	r.table.forEach((len(rows)+tileRows-1)/tileRows, min(tileRows, len(rows)), func(tile int, values []float64) {
		start, end := tile*tileRows, min(len(rows), (tile+1)*tileRows)
		for feature := range r.columns {
			r.gather(feature, rows[start:end], values)
			visit(start, feature, values[:end-start])
		}
	})
}

// encodeColumn is encode for each value in turn, into rows of the given width.
// An ordinary number that only needs scaling is spared the call.
func encodeColumn[T float](f *Feature, values []float64, keepMissing bool, dst []T, width int) {
	onlyScaled := f.Categories == nil && f.Width() == 1 && f.Lower == nil && f.Upper == nil && f.SoftClip == 0
	offset, scale, shift := f.Offset, f.Scale, f.Shift
	for row, x := range values {
		scaled := linear(x, offset, scale, shift)
		if onlyScaled && math.Abs(scaled) <= maxEncoded {
			dst[row*width] = T(scaled)
		} else {
			encode(f, x, keepMissing, dst[row*width:])
		}
	}
}

// encode writes a number, or a category given by its index, to the start of dst.
func encode[T float](f *Feature, x float64, keepMissing bool, dst []T) {
	dst = dst[:f.Width()]
	blank := math.IsNaN(x)
	if f.Categories != nil {
		blank = !(x >= 0 && x < float64(len(f.Categories)))
	}
	if blank && keepMissing {
		for k := range dst {
			dst[k] = T(math.NaN())
		}
		return
	}
	clear(dst)
	if f.Categories != nil {
		encodeCategory(f, x, blank, dst)
	} else {
		encodeNumber(f, x, blank, dst)
	}
	if f.Indicator && blank {
		dst[len(dst)-1] = 1
	}
}

// encodeNumber writes to zeros. A blank leaves the cycles at 0, their mean.
func encodeNumber[T float](f *Feature, x float64, blank bool, dst []T) {
	scaled := f.Apply(f.Limit(x))
	if math.IsNaN(scaled) {
		scaled = f.Apply(f.Fill)
	}
	dst[0] = T(min(max(scaled, -maxEncoded), maxEncoded))
	if blank || math.IsInf(x, 0) {
		return
	}
	for k, period := range f.Cycles {
		sin, cos := math.Sincos(x * (2 * math.Pi / period))
		dst[1+2*k], dst[2+2*k] = T(sin), T(cos)
	}
}

// encodeCategory writes to zeros.
func encodeCategory[T float](f *Feature, index float64, blank bool, dst []T) {
	last := f.common() // the level of the rare categories, if there is one
	switch {
	case f.Embedded && blank:
		dst[0] = T(last)
	case f.Embedded:
		dst[0] = T(min(int(index), last))
	case blank:
		for k, frequency := range f.Frequencies {
			dst[min(k, last)] += T(frequency)
		}
	default:
		dst[min(int(index), last)] = 1
	}
}
