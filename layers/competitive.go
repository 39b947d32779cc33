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
func (c *Competitive) Position(unit int) []float64 {
	weights := c.Weights.Matrix()
	position := make([]float64, weights.Rows)
	for input := range position {
		position[input] = weights.At(input, unit)
	}
	return position
}

// Apply implements [Layer]. It gives the distance from each row to each unit; a Euclidean one is squared.
func (c *Competitive) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if c.Metric != "" && c.Metric != Euclidean && c.Metric != Manhattan {
		return b.Fail(fmt.Errorf("unknown metric %q", c.Metric))
	}
	return b.Distances(x, b.Param(c.Weights), graph.Metric{Manhattan: c.Metric == Manhattan, SkipBlanks: c.SkipBlanks})
}

// Params implements [Layer].
func (c *Competitive) Params() []*graph.Param { return []*graph.Param{c.Weights} }
