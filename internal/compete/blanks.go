package compete

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// Blanks lists the blank cells of a table, so that the work on them grows only with their number.
type Blanks struct {
	Inputs []int // those that have any, in rising order

	cells []int32 // row after row, each as an index into Inputs
	ends  []int   // of each row's cells; nil if there are none
}

// FindBlanks looks at every row of x.
func FindBlanks(x graph.Matrix) Blanks {
	var blanks Blanks
	if x.Dtype() == tensor.Float32 {
		blanks = listBlanks[float32](x)
	} else {
		blanks = listBlanks[float64](x)
	}
	places := make([]int32, x.Cols)
	for _, input := range blanks.cells {
		places[input] = 1
	}
	for input, hasAny := range slices.Clone(places) {
		if hasAny == 1 {
			places[input] = int32(len(blanks.Inputs))
			blanks.Inputs = append(blanks.Inputs, input)
		}
	}
	for i, input := range blanks.cells {
		blanks.cells[i] = places[input]
	}
	return blanks
}

// listBlanks gives the cells by their inputs.
func listBlanks[T graph.Float](x graph.Matrix) (blanks Blanks) {
	for i := range x.Rows {
		if row := graph.Row[T](x, i); isBlank(kernel.InnerProduct(row, row)) {
			for input, value := range row {
				if isBlank(value) {
					blanks.cells = append(blanks.cells, int32(input))
				}
			}
		}
		if blanks.cells != nil && blanks.ends == nil {
			blanks.ends = make([]int, x.Rows)
		}
		if blanks.ends != nil {
			blanks.ends[i] = len(blanks.cells)
		}
	}
	return blanks
}

// of returns a row's blank cells, as indices into Inputs.
func (b *Blanks) of(row int) []int32 {
	switch {
	case b.ends == nil:
		return nil
	case row == 0:
		return b.cells[:b.ends[0]]
	}
	return b.cells[b.ends[row-1]:b.ends[row]]
}

// Group sorts some rows so that those with the same blanks are together, which makes a [Search] faster.
func (b *Blanks) Group(rows []int) {
	if b.ends != nil {
		slices.SortStableFunc(rows, func(i, j int) int { return slices.Compare(b.of(i), b.of(j)) })
	}
}
