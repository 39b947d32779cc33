package layers

import (
	"slices"

	"github.com/gnn/gnn/graph"
)

// Prototypes is a competitive layer whose units stand for classes: a row takes the class of the nearest.
type Prototypes struct {
	Competitive
	Classes []int `json:"classes"` // of each unit, from 0
	// Projection, if set, is the learned metric Ω of GMLVQ, inputs × rank. Distances are then ‖(x − w)Ω‖².
	Projection *graph.Param `json:"projection,omitempty"`
}

// Apply implements [Layer]. It gives the squared distance from each row to each prototype.
func (p *Prototypes) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if p.Projection == nil {
		return p.Competitive.Apply(b, x)
	}
	return b.Distances(p.project(b, x), b.MatMul(b.Transpose(b.Param(p.Projection)), b.Param(p.Weights)), graph.Metric{})
}

func (p *Prototypes) project(b *graph.Builder, x *graph.Node) *graph.Node {
	if p.Projection == nil {
		return x
	}
	return b.MatMul(x, b.Param(p.Projection))
}

// Params implements [Layer].
func (p *Prototypes) Params() []*graph.Param {
	if p.Projection == nil {
		return p.Competitive.Params()
	}
	return append(p.Competitive.Params(), p.Projection)
}

// Classify returns the class of each row, as a column.
func (p *Prototypes) Classify(b *graph.Builder, x *graph.Node) *graph.Node {
	return b.Lookup(b.Column(b.Nearest(p.Apply(b, x), 1), 0), b.Indices("classes", p.Classes))
}

// Margins returns μ = (d⁺ − d⁻)/(d⁺ + d⁻) for each row of x, whose class is in the column labels. Here d⁺ is the
// squared distance to the nearest prototype of that class and d⁻ to the nearest of any other, so μ is below 0
// when the row is classified rightly. It is differentiable in the prototypes and the projection.
func (p *Prototypes) Margins(b *graph.Builder, x, labels *graph.Node) *graph.Node {
	const excluded = 1e30
	distances := p.Apply(b, x)
	other := b.Greater(b.Abs(b.Sub(labels, b.Transpose(b.Indices("classes", p.Classes)))), b.Const(0))
	nearest := func(without *graph.Node) *graph.Node {
		unit := b.Column(b.Nearest(b.Add(distances, b.Scale(excluded, without)), 1), 0)
		return b.RowSums(b.Square(p.project(b, b.Sub(x, b.Pick(b.Param(p.Weights), unit)))))
	}
	right, wrong := nearest(other), nearest(b.Sub(b.Const(1), other))
	// A row can lie on two prototypes of different classes.
	return b.Div(b.Sub(right, wrong), b.Add(b.Add(right, wrong), b.Const(1e-15)))
}

// ClassCount returns the number of classes: one more than the highest.
func (p *Prototypes) ClassCount() int { return slices.Max(p.Classes) + 1 }
