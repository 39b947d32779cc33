package trainers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// Objective is what the gradient trainers lower: a layer's loss on some rows.
type Objective struct {
	Layer      layers.Layer
	Loss       Loss
	X, Targets graph.Matrix // a row for each example, in either precision
	RowWeights []float64    // what each row's loss counts for; nil for 1
	// ByHand takes the derivatives from the delta rule, and not from gorgonia.Grad. See [HandDerived].
	ByHand bool
}

func (o Objective) check() error {
	switch {
	case o.Layer == nil || o.Loss == nil:
		return errors.New("an objective needs a layer and a loss")
	case o.X.Rows == 0:
		return errors.New("there are no rows to train on")
	case o.Targets.Rows != o.X.Rows:
		return fmt.Errorf("there are %d rows and %d targets", o.X.Rows, o.Targets.Rows)
	case o.RowWeights != nil && len(o.RowWeights) != o.X.Rows:
		return fmt.Errorf("there are %d rows and %d row weights", o.X.Rows, len(o.RowWeights))
	case slices.ContainsFunc(o.Layer.Params(), func(p *graph.Param) bool { return p == nil || p.Value == nil }):
		return errors.New("a layer has no weights")
	case len(o.params()) == 0:
		return errors.New("the layer has no weights to train")
	}
	return nil
}

// params lists the weights that training changes, each once.
func (o Objective) params() []*graph.Param {
	var params []*graph.Param
	for _, p := range o.Layer.Params() {
		if !p.Frozen && !slices.Contains(params, p) {
			params = append(params, p)
		}
	}
	return params
}

// rowShare is what one of so many rows counts for in their loss.
func (o Objective) rowShare(rows int) float64 {
	if o.Loss == HalfSSE {
		return 1
	}
	return 1 / float64(rows)
}

func (o Objective) rowWeight(row int) float64 {
	if o.RowWeights == nil {
		return 1
	}
	return o.RowWeights[row]
}

// batchNodes are the inputs of a graph of the objective.
type batchNodes struct {
	x, targets *graph.Node
	factor     *graph.Node // what each row's loss counts for: a column, or one number for all
}

func (o Objective) batch(b *graph.Builder, rows int) batchNodes {
	return batchNodes{x: b.Input("x", rows, o.X.Cols), targets: b.Input("targets", rows, o.Targets.Cols)}
}

// cost adds the batch's loss, a scalar.
func (o Objective) cost(b *graph.Builder, in batchNodes) *graph.Node {
	terms := o.Loss.Terms(b, o.Layer, in.x, in.targets)
	if in.factor.IsScalar() {
		return b.Mul(in.factor, b.Sum(terms))
	}
	return b.Sum(b.Mul(terms, in.factor))
}

// gradients adds the gradient of the batch's cost for each of params.
func (o Objective) gradients(b *graph.Builder, in batchNodes, cost *graph.Node) []*graph.Node {
	if o.ByHand {
		return deltaRule(b, o.Layer, o.Loss, in).gradientsOf(b, o.params())
	}
	return b.Grad(cost, o.paramNodes(b)...)
}

func (o Objective) paramNodes(b *graph.Builder) []*graph.Node {
	var nodes []*graph.Node
	for _, p := range o.params() {
		nodes = append(nodes, b.Param(p))
	}
	return nodes
}

// Scorer returns a function that gives the loss at the layer's present weights, as [Loop.Validate] wants.
func (o Objective) Scorer(runtime graph.Runtime) (func() (float64, error), error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	s := newSurface(o, runtime, 0)
	var weights []float64
	return func() (float64, error) {
		weights = s.read(weights[:0])
		return s.loss(context.Background(), weights)
	}, nil
}

// sample returns the objective on at most so many rows, spread over the table. Its loss estimates the whole's.
func (o Objective) sample(most int) Objective {
	if o.X.Rows <= most {
		return o
	}
	rows, part := make([]int, most), o
	part.RowWeights = make([]float64, most)
	missing := float64(o.X.Rows) * o.rowShare(o.X.Rows) / (float64(most) * o.rowShare(most))
	for i := range rows {
		rows[i] = i * o.X.Rows / most
		part.RowWeights[i] = o.rowWeight(rows[i]) * missing
	}
	part.X, part.Targets = graph.NewMatrix(o.X.Dtype(), most, o.X.Cols), graph.NewMatrix(o.Targets.Dtype(), most, o.Targets.Cols)
	part.X.Gather(o.X, rows)
	part.Targets.Gather(o.Targets, rows)
	return part
}
