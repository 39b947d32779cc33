// Package linalg solves dense float64 systems. Large factorisations spend their time in the kernels' GEMM,
// and leave only small diagonal blocks to gonum.
package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// Matrix is a window on float64 memory.
type Matrix = graph.Matrix

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return graph.NewMatrix(tensor.Float64, rows, cols) }

// Row returns row i of m.
func Row(m Matrix, i int) []float64 { return graph.Row[float64](m, i) }

// Rows returns the window on count rows of m, from first.
func Rows(m Matrix, first, count int) Matrix { return m.Block(first, 0, count, m.Cols) }

// Clone returns a float64 copy of m, which may be of either precision.
func Clone(m Matrix) Matrix {
	duplicate := New(m.Rows, m.Cols)
	duplicate.CopyFrom(m)
	return duplicate
}

// Transposed returns a float64 copy of mᵀ.
func Transposed(m Matrix) Matrix {
	t := New(m.Cols, m.Rows)
	Transpose(t, m)
	return t
}

// Transpose sets t to mᵀ.
func Transpose(t, m Matrix) {
	cells, row := graph.Data[float64](t), make([]float64, m.Cols)
	for i := range m.Rows {
		m.ReadRow(i, row)
		for j, value := range row {
			cells[j*t.Stride+i] = value
		}
	}
}

// SumOfSquares returns the sum of the squares of m's elements.
func SumOfSquares(m Matrix) float64 {
	total := 0.0
	for i := range m.Rows {
		total += kernel.InnerProduct(Row(m, i), Row(m, i))
	}
	return total
}

// AddToDiagonal adds value to each diagonal element of a square matrix.
func AddToDiagonal(m Matrix, value float64) {
	for i := range m.Rows {
		Row(m, i)[i] += value
	}
}

// ClearUpper zeroes the upper triangle of a square matrix. Memory below it that was never touched stays free.
func ClearUpper(m Matrix) {
	for i := range m.Rows {
		clear(Row(m, i)[i:])
	}
}

// Mirror copies the upper triangle of a square matrix into the lower.
func Mirror(m Matrix) {
	cells := graph.Data[float64](m)
	for i := range m.Rows {
		for j := range i {
			cells[i*m.Stride+j] = cells[j*m.Stride+i]
		}
	}
}

// ScaleRows multiplies each row of m by its factor. Nil factors leave m as it is.
func ScaleRows(m Matrix, factors []float64) {
	for i, factor := range factors {
		floats.Scale(factor, Row(m, i))
	}
}

// ScaleColumns multiplies each column of m by its factor. Nil factors leave m as it is.
func ScaleColumns(m Matrix, factors []float64) {
	if factors == nil {
		return
	}
	for i := range m.Rows {
		floats.Mul(Row(m, i), factors)
	}
}

// Stack returns a float64 matrix with the rows of top, followed by those of bottom.
func Stack(top, bottom Matrix) Matrix {
	both := New(top.Rows+bottom.Rows, top.Cols)
	both.CopyFrom(top)
	Rows(both, top.Rows, bottom.Rows).CopyFrom(bottom)
	return both
}

// Cores is the maximum number of cores that the products may use, or 0 for all. Results do not depend on it.
// Its methods return an error if the shapes of their operands do not fit.
type Cores int

// AddAB adds factor·ab to dst.
func (c Cores) AddAB(dst Matrix, factor float64, a, b Matrix) error {
	return Product{A: a, B: b, Threads: int(c)}.AddTo(dst, factor)
}

// AddAtB adds factor·aᵀb to dst.
func (c Cores) AddAtB(dst Matrix, factor float64, a, b Matrix) error {
	return Product{A: a, B: b, TransposeA: true, Threads: int(c)}.AddTo(dst, factor)
}

// AddABt adds factor·abᵀ to dst.
func (c Cores) AddABt(dst Matrix, factor float64, a, b Matrix) error {
	return Product{A: a, B: b, TransposeB: true, Threads: int(c)}.AddTo(dst, factor)
}

// AddUpper adds factor·aᵀb, which must be symmetric, to the upper triangle of dst, in about half the time
// of the whole product. It may change the elements below the diagonal too.
func (c Cores) AddUpper(dst Matrix, factor float64, a, b Matrix) error {
	return Product{A: a, B: b, TransposeA: true, Upper: true, Threads: int(c)}.AddTo(dst, factor)
}

// RowProducts sets the upper triangle of dst to aaᵀ, the inner products of the rows of a.
func (c Cores) RowProducts(dst, a Matrix) error {
	return Product{A: a, B: a, TransposeB: true, Upper: true, Threads: int(c)}.Into(dst)
}

// half splits n, which is above leaf, near its middle, at a whole number of the product's tiles.
func half(n int) int { return max(leaf, (n/2+leaf/2)/leaf*leaf) }

func general(m Matrix) blas64.General {
	return blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: graph.Data[float64](m)}
}
