package graph

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/ops"
)

// The ops in this file move elements about. The compiler has kernels for them, so their binders, which serve only the
// tape machine, are the plainest loops.

// Gather returns the listed columns of x. A column may be listed any number of times, and −1 gives a column of zeros.
// Slices, padding, permutations and the patches of a convolution are all gathers. It is fastest when the list has
// long runs of adjacent columns, so keep the channels of a pixel together.
func (b *Builder) Gather(x *Node, columns []int) *Node {
	rows, cols := Dims(x)
	if err := checkColumns(columns, cols); err != nil {
		return b.Fail(err)
	}
	columns = slices.Clone(columns)
	bind := eachRow(func(out, in Matrix, i int) {
		for j, column := range columns {
			if column >= 0 {
				out.Set(i, j, in.At(i, column))
			}
		}
	})
	return b.Apply(Op{
		Name: string(ops.Gather), Settings: digestOf(columns), Rows: rows, Cols: len(columns), Bind32: bind, Bind64: bind,
		expand: func(g *ir.Graph, in []*ir.Node) *ir.Node { return g.Gather(in[0], columns) },
		Gradient: func(b *Builder, _ []*Node, _, grad *Node) []*Node {
			return []*Node{b.Scatter(grad, columns, cols)}
		},
	}, x)
}

// Scatter returns a matrix of cols columns, in which column j of x is added to column columns[j], or is left out if
// that is −1. It is the gradient of [Builder.Gather] with the same list.
func (b *Builder) Scatter(x *Node, columns []int, cols int) *Node {
	rows, given := Dims(x)
	if len(columns) != given {
		return b.Fail(fmt.Errorf("a list of %d columns cannot scatter a matrix of %d", len(columns), given))
	}
	if err := checkColumns(columns, cols); err != nil {
		return b.Fail(err)
	}
	columns = slices.Clone(columns)
	bind := eachRow(func(out, in Matrix, i int) {
		for j, column := range columns {
			if column >= 0 {
				out.Set(i, column, out.At(i, column)+in.At(i, j))
			}
		}
	})
	return b.Apply(Op{
		Name: string(ops.Scatter), Settings: digestOf(columns), Rows: rows, Cols: cols, Bind32: bind, Bind64: bind,
		expand: func(g *ir.Graph, in []*ir.Node) *ir.Node { return g.Scatter(in[0], columns, cols) },
		Gradient: func(b *Builder, _ []*Node, _, grad *Node) []*Node {
			return []*Node{b.Gather(grad, columns)}
		},
	}, x)
}

// digestOf stands for a list among an op's settings. To print the list of a convolution would take far longer.
func digestOf(columns []int) [sha256.Size]byte {
	const intBytes = int(unsafe.Sizeof(0))
	return sha256.Sum256(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(columns))), len(columns)*intBytes))
}

func checkColumns(columns []int, cols int) error {
	for _, column := range columns {
		if column < -1 || column >= cols {
			return fmt.Errorf("a matrix of %d columns has no column %d", cols, column)
		}
	}
	return nil
}

// eachRow returns the binder that clears the result, and then calls do for each row with the first input.
func eachRow(do func(out, in Matrix, i int)) Binder {
	return func(out Matrix, in []Matrix) func() {
		return func() {
			out.Fill(0)
			for i := range out.Rows {
				do(out, in[0], i)
			}
		}
	}
}

// Column returns column j of x.
func (b *Builder) Column(x *Node, j int) *Node { return b.Columns(x, j, 1) }

// Columns returns count columns of x, from column first on.
func (b *Builder) Columns(x *Node, first, count int) *Node {
	_, cols := Dims(x)
	if first < 0 || count < 1 || count > cols-first {
		return b.Fail(fmt.Errorf("a matrix of %d columns has no %d from column %d on", cols, count, first))
	}
	return b.Gather(x, ir.Range(first, count))
}

// Rows returns count rows of x, from row first on.
func (b *Builder) Rows(x *Node, first, count int) *Node {
	rows, cols := Dims(x)
	if first < 0 || count < 1 || count > rows-first {
		return b.Fail(fmt.Errorf("a matrix of %d rows has no %d from row %d on", rows, count, first))
	}
	bind := func(out Matrix, in []Matrix) func() {
		block := in[0].Block(first, 0, count, cols)
		return func() { out.CopyFrom(block) }
	}
	return b.Apply(Op{
		Name: "rows", Settings: first, Rows: count, Cols: cols, Bind32: bind, Bind64: bind,
		Gradient: func(b *Builder, _ []*Node, _, grad *Node) []*Node {
			return []*Node{b.Transpose(b.Scatter(b.Transpose(grad), ir.Range(first, count), rows))}
		},
	}, x)
}

// Concat returns the matrices side by side. They must have the same number of rows.
func (b *Builder) Concat(parts ...*Node) *Node {
	if len(parts) == 0 {
		return b.Fail(errors.New("there is nothing to concatenate"))
	}
	rows, _ := Dims(parts[0])
	starts := []int{0} // of each part, and then the end of the last
	for i, part := range parts {
		_, cols := Dims(part)
		starts = append(starts, starts[i]+cols)
	}
	bind := func(out Matrix, in []Matrix) func() {
		return func() {
			for i, part := range in {
				out.Block(0, starts[i], part.Rows, part.Cols).CopyFrom(part)
			}
		}
	}
	return b.Apply(Op{
		Name: string(ops.Concat), Rows: rows, Cols: starts[len(parts)], RowWiseInputs: len(parts),
		Bind32: bind, Bind64: bind,
		expand: func(g *ir.Graph, in []*ir.Node) *ir.Node { return g.Concat(in...) },
		Gradient: func(b *Builder, in []*Node, _, grad *Node) []*Node {
			gradients := make([]*Node, len(in))
			for i := range in {
				gradients[i] = b.Columns(grad, starts[i], starts[i+1]-starts[i])
			}
			return gradients
		},
	}, parts...)
}

// Reshape returns the elements of x, in row-major order, as a rows×cols matrix.
//
// To apply the same weights at each position of an image or a sequence, reshape to a row for each position, multiply,
// and reshape back. The compiler then works an example at a time, and copies nothing.
func (b *Builder) Reshape(x *Node, rows, cols int) *Node {
	if rows < 1 || cols < 1 || size(x)%rows != 0 || size(x)/rows != cols {
		return b.Fail(fmt.Errorf("a matrix of %v cannot be reshaped to %d×%d", x.Shape(), rows, cols))
	}
	return b.reshapeAs(x, gorgonia.TensorType{Dims: 2, Of: b.dtype}, tensor.Shape{rows, cols})
}

// reshapeLike gives x the shape of another node of the same size, whatever its rank.
func (b *Builder) reshapeLike(x, other *Node) *Node {
	return b.reshapeAs(x, other.Type(), other.Shape())
}

// reshapeAs uses an op of our own, because gorgonia's shares memory with its input, which a machine may overwrite.
func (b *Builder) reshapeAs(x *Node, result hm.Type, shape tensor.Shape) *Node {
	if x.Type().Eq(result) && slices.Equal(x.Shape(), shape) {
		return x
	}
	bind := func(out Matrix, in []Matrix) func() {
		return func() { kernels(out.Dtype()).Reshape(out.raw(), in[0].raw(), 0) }
	}
	rows, cols := dims(shape)
	return b.applyAs(Op{
		Name: string(ops.Reshape), Rows: rows, Cols: cols, Bind32: bind, Bind64: bind,
		// Each op reshapes its arguments as it needs, so there is nothing to do.
		expand: func(_ *ir.Graph, in []*ir.Node) *ir.Node { return in[0] },
		Gradient: func(b *Builder, in []*Node, _, grad *Node) []*Node {
			return []*Node{b.reshapeLike(grad, in[0])}
		},
	}, result, shape, x)
}
