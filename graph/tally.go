package graph

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

// Tally returns totals with each row of x added to the row that its entry in the column index names, and with 1
// added to that row's count. Totals has a row for each group: a sum for each column of x, and then the count.
// A row whose index is no group, such as −1, is left out. As the new value of totals, it takes time in
// proportion to x alone. It has no gradient.
func (b *Builder) Tally(totals, index, x *Node) *Node {
	_, cols := Dims(x)
	return b.tally("Tally", cols+1, bindTally(addRow32), bindTally(addRow64), totals, index, x)
}

// TallyCells is [Builder.Tally] for rows with NaN cells, which it leaves out. Totals has a sum for each
// column of x, and then a count for each.
func (b *Builder) TallyCells(totals, index, x *Node) *Node {
	_, cols := Dims(x)
	return b.tally("TallyCells", 2*cols, bindTally(addCells[float32]), bindTally(addCells[float64]), totals, index, x)
}

func (b *Builder) tally(name string, width int, bind32, bind64 binder, totals, index, x *Node) *Node {
	groups, cols := Dims(totals)
	rows, _ := Dims(x)
	if height, one := Dims(index); height != rows || one != 1 || cols != width {
		return b.Fail(fmt.Errorf("rows of %v with an index of %v cannot be tallied into %v", x.Shape(), index.Shape(), totals.Shape()))
	}
	return b.apply(op{name: name, rows: groups, cols: cols, inPlace: true, bind32: bind32, bind64: bind64}, totals, index, x)
}

func bindTally[T Float](add func(total, row []T)) binder {
	return func(out Matrix, in []Matrix) func() {
		index, x := in[1], in[2]
		groups, totals, rows := Data[T](index), Data[T](out), Data[T](x)
		return func() {
			for i := range x.Rows {
				if group := groups[i*index.Stride]; group >= 0 && group < T(out.Rows) {
					add(totals[int(group)*out.Stride:][:out.Cols], rows[i*x.Stride:][:x.Cols])
				}
			}
		}
	}
}

func addRow32(total, row []float32) {
	gonum.Implementation{}.Saxpy(len(row), 1, row, 1, total, 1)
	total[len(row)]++
}

func addRow64(total, row []float64) {
	if len(row) > 8 {
		floats.Add(total[:len(row)], row)
	} else { // the call would cost more than the sums
		for j, value := range row {
			total[j] += value
		}
	}
	total[len(row)]++
}

func addCells[T Float](total, row []T) {
	for j, value := range row {
		if !math.IsNaN(float64(value)) {
			total[j] += value
			total[len(row)+j]++
		}
	}
}
