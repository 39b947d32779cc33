package graph

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph/internal/builtin"
)

// Node is a node of a gorgonia graph.
type Node = gorgonia.Node

// Builder adds nodes to one gorgonia graph. It keeps the first error and ignores what follows it,
// so that a formula can be written as a formula and checked once, with [Builder.Err].
type Builder struct {
	// Training tells layers, such as dropout, that the graph is for training and not for prediction.
	Training bool

	graph   *gorgonia.ExprGraph
	dtype   tensor.Dtype
	params  map[*Param]*Node
	inputs  []*Node
	updates []Update
	names   map[string]int
	err     error
}

// NewBuilder starts an empty graph in float32 or float64.
func NewBuilder(dtype tensor.Dtype) *Builder {
	return builderOn(gorgonia.NewGraph(), dtype)
}

// builderOn returns a builder that adds to a graph which may have nodes already.
func builderOn(g *gorgonia.ExprGraph, dtype tensor.Dtype) *Builder {
	hashSharedConstants(dtype)
	b := &Builder{graph: g, dtype: dtype, params: map[*Param]*Node{}, names: map[string]int{}}
	if dtype != tensor.Float32 && dtype != tensor.Float64 {
		b.dtype, b.err = tensor.Float64, fmt.Errorf("a graph is float32 or float64, not %v", dtype)
	}
	return b
}

// Graph returns the gorgonia graph.
func (b *Builder) Graph() *gorgonia.ExprGraph { return b.graph }

// Dtype returns the graph's precision.
func (b *Builder) Dtype() tensor.Dtype { return b.dtype }

// Err returns the first error met.
func (b *Builder) Err() error { return b.err }

// Fail records an error and returns a stand-in for the node that could not be made.
func (b *Builder) Fail(err error) *Node {
	if b.err == nil {
		b.err = err
	}
	return gorgonia.NewMatrix(b.graph, b.dtype, gorgonia.WithShape(1, 1), gorgonia.WithName("failed"))
}

// Check adopts the result of any gorgonia function: b.Check(gorgonia.Cos(x)).
func (b *Builder) Check(n *Node, err error) *Node {
	if err != nil {
		return b.Fail(err)
	}
	return n
}

// named gives each leaf a name of its own: gorgonia merges leaves of the same name and shape.
func (b *Builder) named(name string) gorgonia.NodeConsOpt {
	b.names[name]++
	if b.names[name] > 1 {
		return b.named(fmt.Sprintf("%s#%d", name, b.names[name]))
	}
	return gorgonia.WithName(name)
}

// Input adds a rows×cols matrix, at first zero, that the caller or an update sets.
func (b *Builder) Input(name string, rows, cols int) *Node {
	if rows < 1 || cols < 1 {
		return b.Fail(fmt.Errorf("%s cannot be %d×%d", name, rows, cols))
	}
	return b.addInput(gorgonia.NewMatrix(b.graph, b.dtype, gorgonia.WithShape(rows, cols), b.named(name)))
}

// Scalar adds a number that the caller or an update sets.
func (b *Builder) Scalar(name string, initial float64) *Node {
	return b.addInput(gorgonia.NewScalar(b.graph, b.dtype, b.named(name), gorgonia.WithValue(b.number(initial))))
}

func (b *Builder) addInput(n *Node) *Node {
	b.inputs = append(b.inputs, n)
	return n
}

// Const adds a number that never changes.
func (b *Builder) Const(value float64) *Node {
	return b.graph.AddNode(gorgonia.NewConstant(b.number(value)))
}

// Constant adds a rows×cols matrix that never changes. It holds the given values in row-major order, or zeros.
func (b *Builder) Constant(name string, rows, cols int, values []float64) *Node {
	if rows < 1 || cols < 1 {
		return b.Fail(fmt.Errorf("%s cannot be %d×%d", name, rows, cols))
	}
	return b.leaf(NewParam(name, rows, cols, values...))
}

// leaf adds a leaf that starts with the values of p.
func (b *Builder) leaf(p *Param) *Node {
	value := p.Matrix().Dense(b.dtype)
	shape := gorgonia.WithShape(value.Shape()...)
	return gorgonia.NewMatrix(b.graph, b.dtype, shape, b.named(p.Name), gorgonia.WithValue(value))
}

func (b *Builder) number(value float64) any {
	if b.dtype == tensor.Float32 {
		return float32(value)
	}
	return value
}

// Param returns the node that stands for p, adding it on first use. In a graph for training, the machine's
// copy can be read and written between runs. In a graph for prediction it is a constant.
func (b *Builder) Param(p *Param) *Node {
	if p == nil || !p.isMatrix() {
		return b.Fail(errors.New("a layer has no weights"))
	}
	if b.params[p] == nil {
		b.params[p] = b.leaf(p)
		if b.Training {
			b.addInput(b.params[p])
		}
	}
	return b.params[p]
}

// Variable is Param for weights that change between the runs of a graph for prediction.
func (b *Builder) Variable(p *Param) *Node {
	n := b.Param(p)
	if !slices.Contains(b.inputs, n) {
		b.addInput(n)
	}
	return n
}

// Update makes each run end by giving target, an input or a parameter, the new value.
func (b *Builder) Update(target, value *Node) {
	update := Update{Target: target, Value: value}
	if b.err == nil {
		b.err = update.check()
	}
	b.updates = append(b.updates, update)
}

// Plan returns the plan that computes the outputs and makes the updates, or the first error met.
// It switches gorgonia's Dropout and BatchNorm to training or to prediction, as the Training field says.
func (b *Builder) Plan(outputs ...*Node) (Plan, error) {
	for _, n := range b.graph.AllNodes() {
		if b.err == nil {
			b.err = builtin.SetTraining(n, b.Training)
		}
	}
	return Plan{Inputs: b.inputs, Outputs: outputs, Updates: b.updates}, b.err
}

// Dims returns the rows and columns of a node. A scalar is 1×1.
func Dims(n *Node) (rows, cols int) { return dims(n.Shape()) }

// size returns the number of elements in a node.
func size(n *Node) int {
	rows, cols := Dims(n)
	return rows * cols
}
