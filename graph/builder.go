package graph

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Node is a node of a gorgonia graph.
type Node = gorgonia.Node

// Builder adds nodes to one gorgonia graph. It keeps the first error and ignores what follows it,
// so that a formula can be written as a formula and checked once, with [Builder.Err].
type Builder struct {
	// Training tells layers, such as dropout, that the graph is for training and not for prediction.
	Training bool

	graph          *gorgonia.ExprGraph
	dtype          tensor.Dtype
	params         map[*Param]*Node
	inputs         []*Node
	updates        []Update
	names          map[string]int
	differentiated bool
	err            error
}

// NewBuilder starts an empty graph in float32 or float64.
func NewBuilder(dtype tensor.Dtype) *Builder {
	settleConstants()
	b := &Builder{graph: gorgonia.NewGraph(), dtype: dtype, params: map[*Param]*Node{}, names: map[string]int{}}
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
	if b.names[name]++; b.names[name] > 1 {
		return b.named(fmt.Sprintf("%s#%d", name, b.names[name]))
	}
	return gorgonia.WithName(name)
}

// Input adds a rows×cols matrix, at first zero, that the caller or an update sets.
func (b *Builder) Input(name string, rows, cols int) *Node {
	if rows < 1 || cols < 1 {
		return b.Fail(fmt.Errorf("%s cannot be %d×%d", name, rows, cols))
	}
	return b.feed(gorgonia.NewMatrix(b.graph, b.dtype, gorgonia.WithShape(rows, cols), b.named(name)))
}

// Scalar adds a number that the caller or an update sets.
func (b *Builder) Scalar(name string, initial float64) *Node {
	return b.feed(gorgonia.NewScalar(b.graph, b.dtype, b.named(name), gorgonia.WithValue(b.number(initial))))
}

func (b *Builder) feed(n *Node) *Node {
	b.inputs = append(b.inputs, n)
	return n
}

// Const adds a number that never changes.
func (b *Builder) Const(value float64) *Node {
	return b.graph.AddNode(gorgonia.NewConstant(b.number(value)))
}

// Constant adds a rows×cols matrix that never changes, with the given values in row order, or zeros if there are none.
func (b *Builder) Constant(name string, rows, cols int, values []float64) *Node {
	if rows < 1 || cols < 1 {
		return b.Fail(fmt.Errorf("%s cannot be %d×%d", name, rows, cols))
	}
	return b.bound(NewParam(name, rows, cols, values...))
}

// bound adds a leaf that starts with the values of p.
func (b *Builder) bound(p *Param) *Node {
	value := p.Matrix().Dense(b.dtype)
	return gorgonia.NewMatrix(b.graph, b.dtype, gorgonia.WithShape(value.Shape()...), b.named(p.Name), gorgonia.WithValue(value))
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
	if p == nil || p.Value == nil || p.Value.Dims() != 2 || p.Value.Size() == 0 {
		return b.Fail(errors.New("a layer has no weights"))
	}
	if b.params[p] == nil {
		b.params[p] = b.bound(p)
		if b.Training {
			b.feed(b.params[p])
		}
	}
	return b.params[p]
}

// Variable is Param for weights that change between the runs of a graph for prediction.
func (b *Builder) Variable(p *Param) *Node {
	n := b.Param(p)
	if !slices.Contains(b.inputs, n) {
		b.feed(n)
	}
	return n
}

// Update makes each run end by giving target, an input or a parameter, the new value.
func (b *Builder) Update(target, value *Node) {
	if b.err == nil && !slices.Equal(target.Shape(), value.Shape()) {
		b.Fail(fmt.Errorf("%s is %v and cannot take a value of %v", target.Name(), target.Shape(), value.Shape()))
	}
	b.updates = append(b.updates, Update{Target: target, Value: value})
}

// Grad returns the gradient of a scalar cost for each of the inputs or parameters, by gorgonia.Grad.
// A graph has one Grad: a second could silently return the first one's nodes.
func (b *Builder) Grad(cost *Node, of ...*Node) []*Node {
	if b.differentiated {
		b.Fail(errors.New("a graph can be differentiated only once"))
	}
	b.differentiated = true
	if b.err == nil {
		gradients, err := gorgonia.Grad(cost, of...)
		if err == nil {
			return gradients
		}
		b.Fail(fmt.Errorf("differentiating the graph: %w", err))
	}
	return of
}

// Plan returns the plan that computes the outputs and makes the updates, or the first error met.
func (b *Builder) Plan(outputs ...*Node) (Plan, error) {
	return Plan{Inputs: b.inputs, Outputs: outputs, Updates: b.updates}, b.err
}

// Dims returns the rows and columns of a node. A scalar is 1×1.
func Dims(n *Node) (rows, cols int) { return dims(n.Shape()) }
