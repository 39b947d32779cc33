// Package compete holds the graph ops of competitive learning: the search for winners, the neighbourhoods of a map's
// grid, and the updates of self-organising maps, k-means and LVQ.
//
// The weights of a layer have a row for each input and a column for each unit. A blank cell is NaN.
package compete

import (
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// raw returns m as the kernels see it.
func raw[T graph.Float](m graph.Matrix) kernel.Matrix {
	return kernel.View(graph.Data[T](m), m.Rows, m.Cols, m.Stride)
}

// cells is a matrix's memory in its own precision, for loops in which [graph.Matrix.At] would be too slow.
type cells[T graph.Float] struct {
	data         []T
	cols, stride int
}

func cellsOf[T graph.Float](m graph.Matrix) *cells[T] {
	return &cells[T]{graph.Data[T](m), m.Cols, m.Stride}
}

func (c *cells[T]) row(i int) []T { return c.data[i*c.stride:][:c.cols] }
func (c *cells[T]) at(i, j int) T { return c.data[i*c.stride+j] }

func hasDims(n *graph.Node, rows, cols int) bool {
	height, width := graph.Dims(n)
	return height == rows && width == cols
}

// isBlank reports whether the value is NaN. It is faster than math.IsNaN, for which a float32 must be converted.
func isBlank[T graph.Float](value T) bool { return value != value } //nolint:staticcheck // only NaN differs from itself

// firstBlank returns the index of the first NaN, or the length of the row if there is none.
func firstBlank[T graph.Float](row []T) int {
	for j, value := range row {
		if isBlank(value) {
			return j
		}
	}
	return len(row)
}

// roundingMargin is far more than the fraction of a squared length that rounding can take from a sum of products.
func roundingMargin(b *graph.Builder) float64 {
	if b.Dtype() == tensor.Float32 {
		return 1e-4
	}
	return 1e-11
}
