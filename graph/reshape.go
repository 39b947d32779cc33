package graph

import "github.com/gnn/gnn/graph/internal/ir"

// reshape returns the elements of x, in row order, as a rows×cols matrix. It is an op of our own because
// gorgonia's shares memory with its input, which the tape machine may then overwrite.
func (b *Builder) reshape(x *Node, rows, cols int) *Node {
	height, width := Dims(x)
	if x.IsMatrix() && height == rows && width == cols {
		return x
	}
	bind := func(out Matrix, in []Matrix) func() {
		return func() { kernels(out.Dtype()).Reshape(out.raw(), in[0].raw()) }
	}
	return b.apply(op{
		name: "Reshape", rows: rows, cols: cols, bind32: bind, bind64: bind, primitive: true,
		expand: func(g *ir.Graph, in []*ir.Node) *ir.Node { return g.Reshape(in[0], rows, cols) },
		gradient: func(b *Builder, _ []*Node, _, grad *Node) []*Node {
			return []*Node{b.reshape(grad, height, width)}
		},
	}, x)
}
