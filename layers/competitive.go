package layers

import (
	"fmt"

	"github.com/gnn/gnn/graph"
)

// Metric is a way to measure the distance from a row to a unit. The zero value is Euclidean.
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	Manhattan Metric = "manhattan"
	Cosine    Metric = "cosine" // 1 − the cosine of the angle between row and unit
)

// Competitive is a layer whose units compete for each row: the nearest wins.
// Self-organising maps, LVQ and k-means are this layer under different updates.
type Competitive struct {
	Weights    *graph.Param `json:"weights"` // inputs × units
	Metric     Metric       `json:"metric,omitempty"`
	SkipBlanks bool         `json:"skip_blanks,omitempty"` // distances use only the cells that are not NaN
}

// NewCompetitive returns a layer with a unit at each row of positions.
func NewCompetitive(positions graph.Matrix) *Competitive {
	c := &Competitive{Weights: graph.NewParam("units", positions.Cols, positions.Rows)}
	weights := c.Weights.Matrix()
	for unit := range positions.Rows {
		for input := range positions.Cols {
			weights.Set(input, unit, positions.At(unit, input))
		}
	}
	return c
}

// Units returns the number of units.
func (c *Competitive) Units() int { return c.Weights.Matrix().Cols }

// Position returns a copy of one unit's weights.
func (c *Competitive) Position(unit int) []float64 { return unitWeights(c.Weights, unit) }

// Positions returns a copy of every unit's weights.
func (c *Competitive) Positions() [][]float64 {
	positions := make([][]float64, c.Units())
	for unit := range positions {
		positions[unit] = c.Position(unit)
	}
	return positions
}

// Apply implements [Layer]. It gives the distance from each row to each unit; a Euclidean one is squared.
func (c *Competitive) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	w, metric := b.Param(c.Weights), graph.Metric{Manhattan: c.Metric == Manhattan, SkipBlanks: c.SkipBlanks}
	switch c.Metric {
	case "", Euclidean, Manhattan:
		return b.Distances(x, w, metric)
	case Cosine:
		// Between vectors of length 1/√2, the squared distance is 1 − cos.
		shrink := func(v, squaredLength *graph.Node) *graph.Node {
			return b.Div(v, b.Sqrt(b.Add(b.Scale(2, squaredLength), b.Const(tiny))))
		}
		return b.Distances(shrink(x, c.squaredLengths(b, x)), shrink(w, b.ColumnSums(b.Square(w))), metric)
	}
	return b.Fail(fmt.Errorf("unknown metric %q", c.Metric))
}

// tiny keeps 0 from being divided by 0, in either precision.
const tiny = 1e-35

// squaredLengths returns each row's squared distance from the origin.
func (c *Competitive) squaredLengths(b *graph.Builder, x *graph.Node) *graph.Node {
	_, inputs := graph.Dims(x)
	return b.Distances(x, b.Constant("origin", inputs, 1, nil), graph.Metric{SkipBlanks: c.SkipBlanks})
}

// Euclidean reports whether the metric is the Euclidean one.
func (c *Competitive) Euclidean() bool { return c.Metric == "" || c.Metric == Euclidean }

// Gap returns the Euclidean distance, whatever the metric, from each row to the unit that came first in nearest,
// which is a result of [graph.Builder.Nearest] on the layer's output.
func (c *Competitive) Gap(b *graph.Builder, x, nearest *graph.Node) *graph.Node {
	if c.Euclidean() {
		return b.Sqrt(b.Column(nearest, 1))
	}
	winners := b.Lookup(b.Column(nearest, 0), b.Transpose(b.Param(c.Weights)))
	return b.Sqrt(c.squaredLengths(b, b.Sub(x, winners)))
}

// Ranks returns ‖w − c‖²/2 − (x − c)·(w − c) for each row x and unit w. That orders the units as their Euclidean
// distances do, and is one product, the fastest way for many rows. The row c, near the middle of the data, keeps it
// from cancelling far from zero: it then loses about as much as the rounding of x has.
func (c *Competitive) Ranks(b *graph.Builder, x, centre *graph.Node) *graph.Node {
	opposite := b.Sub(b.Transpose(centre), b.Param(c.Weights))
	terms := b.Mul(opposite, b.Sub(b.Scale(0.5, opposite), b.Transpose(centre)))
	if c.SkipBlanks {
		return b.Add(b.MatMul(b.ZeroBlanks(x), opposite), b.MatMul(b.Present(x), terms))
	}
	return b.Add(b.MatMul(x, opposite), b.ColumnSums(terms))
}

// Winners returns the index of each row's nearest unit and the Euclidean distance to it, by way of
// [Competitive.Ranks] where the metric allows.
func (c *Competitive) Winners(b *graph.Builder, x, centre *graph.Node) (unit, gap *graph.Node) {
	if !c.Euclidean() {
		nearest := b.Nearest(c.Apply(b, x), 1)
		return b.Column(nearest, 0), c.Gap(b, x, nearest)
	}
	nearest := b.Nearest(c.Ranks(b, x, centre), 1)
	x, toFullWidth := b.Sub(x, centre), b.Const(1)
	if c.SkipBlanks {
		_, inputs := graph.Dims(x)
		x, toFullWidth = b.ZeroBlanks(x), b.Div(b.Const(float64(inputs)), b.Add(b.RowSums(b.Present(x)), b.Const(1e-20)))
	}
	squared := b.Add(b.RowSums(b.Square(x)), b.Scale(2, b.Column(nearest, 1)))
	return b.Column(nearest, 0), b.Sqrt(b.Mul(toFullWidth, b.Abs(squared)))
}

// Params implements [Layer].
func (c *Competitive) Params() []*graph.Param { return []*graph.Param{c.Weights} }
