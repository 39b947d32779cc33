package graph

import (
	"fmt"
	"math"
)

// The ops in this file serve maps, whose units lie on a grid and are numbered row by row.

// Around returns, for each unit in the column index, a row with a value for every unit of a grid of
// cols×rows. The values are read from table by the offset between the two units, so the table has about
// eight entries a unit, and not one for each pair.
//
// The table has 2·cols−1 columns and two blocks of 2·rows−1 rows: the first is for an index in an even row of
// the grid and the second for one in an odd row. Offset (0, 0) is the centre of a block. It has no gradient.
func (b *Builder) Around(index, table *Node, cols, rows int) *Node {
	count, width := Dims(index)
	if height, across := Dims(table); width != 1 || height != 2*(2*rows-1) || across != 2*cols-1 {
		return b.Fail(fmt.Errorf("an index of %v and a table of %v do not fit a grid of %d×%d", index.Shape(), table.Shape(), cols, rows))
	}
	return b.apply(op{
		name: "Around", settings: [2]int{cols, rows}, rows: count, cols: cols * rows, rowWise: true,
		bind32: bindAround[float32](cols, rows), bind64: bindAround[float64](cols, rows),
	}, index, table)
}

func bindAround[T Float](cols, rows int) binder {
	return func(out Matrix, in []Matrix) func() {
		index, table, stride := in[0], Data[T](in[1]), in[1].Stride
		return func() {
			for i := range out.Rows {
				unit := min(max(int(index.At(i, 0)), 0), cols*rows-1)
				col, row := unit%cols, unit/cols
				corner := (row%2*(2*rows-1)+rows-1-row)*stride + cols - 1 - col
				values := Row[T](out, i)
				for j := range rows {
					copy(values[j*cols:][:cols], table[corner+j*stride:])
				}
			}
		}
	}
}

// Blur returns the sums of the units' values under a separable weighting. Values has a row for each unit, and
// the result a column. The unit in column i and row j of the grid receives along[j, v]·across[u, i] times the
// values of the unit in column u and row v. It takes two products of a grid's side, not one of all its units.
func (b *Builder) Blur(values, along, across *Node) *Node {
	units, width := Dims(values)
	rows, _ := Dims(along)
	cols, _ := Dims(across)
	if units != rows*cols {
		return b.Fail(fmt.Errorf("%d units do not fill a grid of %d×%d", units, cols, rows))
	}
	byRow := b.MatMul(along, b.reshape(values, rows, cols*width))
	byInput := b.Transpose(b.reshape(byRow, units, width))
	return b.reshape(b.MatMul(b.reshape(byInput, width*rows, cols), across), width, units)
}

// Rows returns count rows of x, from row first on. It has no gradient.
func (b *Builder) Rows(x *Node, first, count int) *Node {
	rows, cols := Dims(x)
	if first < 0 || count < 1 || first+count > rows {
		return b.Fail(fmt.Errorf("a matrix of %d rows has no %d from row %d on", rows, count, first))
	}
	bind := func(out Matrix, in []Matrix) func() {
		block := in[0].Block(first, 0, count, cols)
		return func() { out.CopyFrom(block) }
	}
	return b.apply(op{name: "Rows", settings: first, rows: count, cols: cols, bind32: bind, bind64: bind}, x)
}

// Present returns 0 where x is NaN, which stands for a blank cell, and 1 elsewhere.
func (b *Builder) Present(x *Node) *Node { return b.Greater(b.Abs(x), b.Const(-1)) }

// ZeroBlanks returns x with 0 in place of each NaN. It has no gradient.
func (b *Builder) ZeroBlanks(x *Node) *Node {
	rows, cols := Dims(x)
	return b.apply(op{name: "ZeroBlanks", rows: rows, cols: cols, rowWise: true, bind32: bindZeroBlanks[float32], bind64: bindZeroBlanks[float64]}, x)
}

func bindZeroBlanks[T Float](out Matrix, in []Matrix) func() {
	return func() {
		for i := range out.Rows {
			row := Row[T](out, i)
			for j, value := range Row[T](in[0], i) {
				if row[j] = value; math.IsNaN(float64(value)) {
					row[j] = 0
				}
			}
		}
	}
}
