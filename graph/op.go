package graph

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph/internal/ir"
)

// op is a gorgonia.Op of our own. It is defined by a function that binds it to memory, which both
// the tape machine and the compiler call.
type op struct {
	name       string
	settings   any // printed with %v, it must tell apart all ops of this name
	rows, cols int // of the result

	// bind32 and bind64 return the function that computes out from in.
	bind32, bind64 binder
	// inPlace ops find their first input in out, and change only what they must.
	inPlace bool
	// rowWise ops compute row i of the result from row i of the first input, so they can run on blocks of rows.
	rowWise bool
	// gradient, when there is one, turns the gradient of the result into that of each input.
	gradient func(b *Builder, in []*Node, out, grad *Node) []*Node
	// fixed lists the inputs, such as indices, that have no gradient all the same.
	fixed []int
	// expand, when there is one, writes the op in simpler ones that the compiler can fuse.
	expand func(g *ir.Graph, in []*ir.Node) *ir.Node
	// primitive ops are expanded in a [Description] too.
	primitive bool

	dtype  tensor.Dtype
	inputs []hm.Type
}

type binder func(out Matrix, in []Matrix) func()

// apply adds a node that computes o.
func (b *Builder) apply(o op, in ...*Node) *Node {
	if b.err != nil {
		return in[0]
	}
	o.dtype = b.dtype
	for _, n := range in {
		o.inputs = append(o.inputs, n.Type())
	}
	return b.Check(gorgonia.ApplyOp(&o, in...))
}

func (o *op) bind(out Matrix, in []Matrix) func() {
	if o.dtype == tensor.Float32 {
		return o.bind32(out, in)
	}
	return o.bind64(out, in)
}

func (o *op) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	in := make([]Matrix, len(values))
	for i, value := range values {
		view := viewValue(value)
		in[i] = NewMatrix(o.dtype, view.Rows, view.Cols)
		in[i].CopyFrom(view)
	}
	out := in[0]
	if !o.inPlace {
		out = NewMatrix(o.dtype, o.rows, o.cols)
	}
	o.bind(out, in)()
	return out.Dense(o.dtype), nil
}

func (o *op) Type() hm.Type {
	result := gorgonia.TensorType{Dims: 2, Of: o.dtype}
	return hm.NewFnType(append(o.inputs[:len(o.inputs):len(o.inputs)], result)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return tensor.Shape{o.rows, o.cols}, nil
}

func (o *op) DiffWRT(inputs int) []bool {
	differentiable := make([]bool, inputs)
	for i := range differentiable {
		differentiable[i] = o.gradient != nil && !slices.Contains(o.fixed, i)
	}
	return differentiable
}

func (o *op) SymDiff(in gorgonia.Nodes, out, grad *Node) (gorgonia.Nodes, error) {
	if o.gradient == nil {
		return nil, fmt.Errorf("%s has no gradient", o)
	}
	b := &Builder{graph: out.Graph(), dtype: o.dtype}
	return o.gradient(b, in, out, grad), b.err
}

func (o *op) String() string {
	if o.settings == nil {
		return o.name
	}
	return fmt.Sprintf("%s(%v)", o.name, o.settings)
}

func (o *op) WriteHash(h hash.Hash) { _, _ = fmt.Fprint(h, o, o.rows, o.cols) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func (o *op) Arity() int           { return len(o.inputs) }
func (o *op) ReturnsPtr() bool     { return false }
func (o *op) CallsExtern() bool    { return false }
func (o *op) OverwritesInput() int { return -1 }
