package linalg

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gnn/gnn/graph"
)

// ErrSingular reports a system that rounding errors would swamp.
var ErrSingular = errors.New("the system of equations is singular")

// Triangular blocks of this size or less are left to gonum.
const leaf = 24

// Cholesky is the factor U of a positive definite matrix A = UᵀU.
type Cholesky struct {
	u     Matrix
	cores Cores
}

// Cholesky factors the symmetric matrix whose upper triangle is in a, in place. It returns [ErrSingular]
// unless each pivot keeps more than the share tolerance of its diagonal element.
func (c Cores) Cholesky(ctx context.Context, a Matrix, tolerance float64) (Cholesky, error) {
	floors := make([]float64, a.Rows)
	for i := range floors {
		floors[i] = tolerance * a.At(i, i)
	}
	return Cholesky{a, c}, c.factor(ctx, a, floors)
}

func (c Cores) factor(ctx context.Context, a Matrix, floors []float64) error {
	if a.Rows <= leaf {
		_, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: a.Rows, Stride: a.Stride, Data: graph.Data[float64](a)})
		for i, floor := range floors {
			ok = ok && a.At(i, i)*a.At(i, i) > floor
		}
		if !ok {
			return ErrSingular
		}
		return ctx.Err()
	}
	first, edge, rest := split(a, min(half(a.Rows), panel))
	if err := c.factor(ctx, first, floors[:first.Rows]); err != nil {
		return err
	}
	c.forward(first, edge)
	c.AddUpper(rest, -1, edge, edge)
	return c.factor(ctx, rest, floors[first.Rows:])
}

// A large factorisation advances by this many rows at a time, so that it notices the end of its context.
const panel = 16 * leaf

// split returns the blocks of an upper triangle, cut after h rows.
func split(u Matrix, h int) (first, edge, rest Matrix) {
	return u.Block(0, 0, h, h), u.Block(0, h, h, u.Rows-h), u.Block(h, h, u.Rows-h, u.Rows-h)
}

// forward replaces b with U⁻ᵀb.
func (c Cores) forward(u, b Matrix) {
	if u.Rows <= leaf {
		blas64.Trsm(blas.Left, blas.Trans, 1, triangle(u), general(b))
		return
	}
	first, edge, rest := split(u, half(u.Rows))
	top, bottom := Rows(b, 0, first.Rows), Rows(b, first.Rows, rest.Rows)
	c.forward(first, top)
	c.AddAtB(bottom, -1, edge, top)
	c.forward(rest, bottom)
}

// backward replaces b with U⁻¹b.
func (c Cores) backward(u, b Matrix) {
	if u.Rows <= leaf {
		blas64.Trsm(blas.Left, blas.NoTrans, 1, triangle(u), general(b))
		return
	}
	first, edge, rest := split(u, half(u.Rows))
	top, bottom := Rows(b, 0, first.Rows), Rows(b, first.Rows, rest.Rows)
	c.backward(rest, bottom)
	c.AddAB(top, -1, edge, bottom)
	c.backward(first, top)
}

func triangle(u Matrix) blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: u.Rows, Stride: u.Stride, Data: graph.Data[float64](u)}
}

// Forward replaces b with U⁻ᵀb.
func (f Cholesky) Forward(b Matrix) { f.cores.forward(f.u, b) }

// Solve replaces b with A⁻¹b.
func (f Cholesky) Solve(b Matrix) {
	f.cores.forward(f.u, b)
	f.cores.backward(f.u, b)
}

// inverseColumns calls visit with a few columns of U⁻ᵀ at a time, from the diagonal down: the rest are zeros.
func (f Cholesky) inverseColumns(visit func(first int, columns Matrix)) {
	const width = 8 * leaf
	n := f.u.Rows
	memory := New(n, min(width, n))
	for first := 0; first < n; first += width {
		columns := memory.Block(0, 0, n-first, min(width, n-first))
		clear(graph.Data[float64](memory))
		AddToDiagonal(Rows(columns, 0, columns.Cols), 1)
		f.cores.forward(f.u.Block(first, first, n-first, n-first), columns)
		visit(first, columns)
	}
}

// InverseDiagonal returns the diagonal of A⁻¹.
func (f Cholesky) InverseDiagonal() []float64 {
	diagonal := make([]float64, f.u.Rows)
	f.inverseColumns(func(first int, columns Matrix) {
		sums := diagonal[first:]
		for i := range columns.Rows {
			for j, value := range Row(columns, i) {
				sums[j] += value * value
			}
		}
	})
	return diagonal
}

// Inverse sets dst to A⁻¹.
func (f Cholesky) Inverse(dst Matrix) {
	n := f.u.Rows
	f.inverseColumns(func(first int, columns Matrix) {
		f.cores.backward(f.u.Block(first, first, n-first, n-first), columns)
		Transpose(dst.Block(first, first, columns.Cols, n-first), columns)
	})
	Mirror(dst)
}

// Stabilise calls solve with a lift of 0 and then, for as long as it returns [ErrSingular], with 1e−10, 1e−9
// and so on. Solve adds the lift to its diagonal, relative to the diagonal's size. The last lift is returned.
func Stabilise(solve func(lift float64) error) (lift float64, err error) {
	err = solve(0)
	for exponent := -10; errors.Is(err, ErrSingular) && exponent <= 4; exponent++ {
		lift = math.Pow10(exponent)
		err = solve(lift)
	}
	return lift, err
}
