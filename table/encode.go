package table

import (
	"fmt"
	"math"

	"gorgonia.org/tensor"
)

// Columns are turned into rows this many at a time, so that the rows being written stay in the cache.
const tileRows = 128

// EncodeRow encodes one value for each input, as [Rows.Read] gives them, into Width numbers.
func (p *Preparation) EncodeRow(raw, dst []float64) {
	for i := range p.Inputs {
		encode(&p.Inputs[i], raw[i], p.KeepMissing, dst)
		dst = dst[p.Inputs[i].Width():]
	}
}

// DecodeRow returns Width encoded numbers to the user's units. Those of categories stay as they are. dst may be encoded.
func (p *Preparation) DecodeRow(encoded, dst []float64) {
	at := 0
	for i := range p.Inputs {
		f := &p.Inputs[i]
		if f.Categories == nil {
			dst[at] = f.Restore(encoded[at])
		} else {
			copy(dst[at:at+f.Width()], encoded[at:])
		}
		at += f.Width()
	}
}

// Encode returns the inputs in the given rows of t, or in all if rows is nil, as a rows × Width tensor of float32 or float64.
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

// EncodeTargets returns the targets in the given rows of t, or in all if rows is nil. For a regression they are scaled values,
// rows × targets in float64, with NaN for a blank. For a classification they are indices of classes, with −1 for a blank or unseen one.
func (p *Preparation) EncodeTargets(t *Table, rows []int) (values *tensor.Dense, labels []int, err error) {
	raw, err := p.bind(t, p.Targets)
	if err != nil || len(p.Targets) == 0 {
		return nil, nil, err
	}
	rows = t.orAll(rows)
	if p.Task == Regress {
		values, err = encodeAll[float64](raw, p.Targets, rows, true)
		return values, nil, err
	}
	labels = make([]int, len(rows))
	for i, row := range rows {
		labels[i] = raw.indices[0].of(raw.columns[0], row)
	}
	return nil, labels, nil
}

func encodeAll[T float32 | float64](raw *Rows, features []Feature, rows []int, keepMissing bool) (*tensor.Dense, error) {
	if len(rows) == 0 { // a tensor cannot be empty
		return nil, fmt.Errorf("%s has no rows", raw.table.Name)
	}
	width := (&Preparation{Inputs: features}).Width()
	data := make([]T, len(rows)*width)
	raw.table.inParallel((len(rows)+tileRows-1)/tileRows, tileRows, func(job int, values []float64) {
		tile := rows[job*tileRows : min(len(rows), (job+1)*tileRows)]
		dst := data[job*tileRows*width:]
		for i := range features {
			raw.gather(i, tile, values)
			encodeColumn(&features[i], values[:len(tile)], keepMissing, dst, width)
			dst = dst[features[i].Width():]
		}
	})
	return tensor.New(tensor.WithShape(len(rows), width), tensor.WithBacking(data)), nil
}

// encodeColumn is encode for each value in turn, into rows of the given width. It spares an ordinary number the call.
func encodeColumn[T float32 | float64](f *Feature, values []float64, keepMissing bool, dst []T, width int) {
	for row, x := range values {
		if scaled := f.Apply(x); f.Categories == nil && math.Abs(scaled) <= maxEncoded {
			dst[row*width] = T(scaled)
		} else {
			encode(f, x, keepMissing, dst[row*width:])
		}
	}
}
