package graph

import (
	"fmt"

	"github.com/gnn/gnn/graph/internal/kernel"
	"github.com/gnn/gnn/graph/internal/pool"
)

// Product is the product of two matrices of one precision, outside any graph. They may be any windows, padded or not.
// The result is the same, bit for bit, on any number of threads.
type Product struct {
	A, B                   Matrix
	TransposeA, TransposeB bool
	// Upper says that only the upper triangle of the result is wanted, as of the symmetric AᵀA, which halves the work.
	// Elements a little below the diagonal are computed too.
	Upper   bool
	Threads int // the most cores to use; 0 for all
}

// Into sets c to the product.
func (p Product) Into(c Matrix) error { return p.run(c, 1, false) }

// AddTo adds factor times the product to c.
func (p Product) AddTo(c Matrix, factor float64) error { return p.run(c, factor, true) }

func (p Product) run(c Matrix, factor float64, add bool) error {
	rows, depth := p.A.oriented(p.TransposeA)
	height, cols := p.B.oriented(p.TransposeB)
	switch {
	case depth != height || c.Rows != rows || c.Cols != cols:
		return fmt.Errorf("the product of %d×%d and %d×%d cannot go into %d×%d", rows, depth, height, cols, c.Rows, c.Cols)
	case rows*depth*cols == 0:
		if !add {
			c.Fill(0)
		}
		return nil
	case p.A.Dtype() != c.Dtype() || p.B.Dtype() != c.Dtype():
		return fmt.Errorf("the product of %v and %v cannot go into %v", p.A.Dtype(), p.B.Dtype(), c.Dtype())
	}
	set := kernels(c.Dtype())
	set.Multiply(kernel.Loose{
		C: c.raw(), A: p.A.raw(), B: p.B.raw(), TransposeA: p.TransposeA, TransposeB: p.TransposeB,
		Factor: factor, Add: add, Upper: p.Upper,
	}, pool.Threads(p.Threads))
	return nil
}

func (m Matrix) oriented(transpose bool) (rows, cols int) {
	if transpose {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}
