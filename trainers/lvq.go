package trainers

import (
	"fmt"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// LVQ trains the prototypes of classes, a row at a time (Kohonen, 1990).
// An epoch's loss is the mean squared error of one-hot outputs: 2/classes times the share of rows that were wrong.
type LVQ struct {
	Layer  *layers.Prototypes
	Rule   graph.LVQRule
	Rate   Span // falls linearly over the epochs
	Epochs int
	// Optimised makes the rule OLVQ1. Each prototype has its own rate, which starts at Rate.From,
	// falls when it wins a row of its class, and rises again, no further than that, when it wins another's.
	Optimised bool
}

// Trainer returns the trainer for rows x of the classes in labels. The rows are shuffled each epoch,
// unless shuffle is nil.
func (l LVQ) Trainer(runtime graph.Runtime, x graph.Matrix, labels []int, shuffle *rand.Rand) (*Rule, error) {
	units := l.Layer.Units()
	if len(l.Layer.Classes) != units {
		return nil, fmt.Errorf("%d prototypes have %d classes among them, not one each", units, len(l.Layer.Classes))
	}
	b := runtime.Builder()
	b.Training = true
	w := b.Param(l.Layer.Weights)
	c := graph.Contest{X: b.Input("x", 1, x.Cols), Label: b.Input("label", 1, 1), Classes: b.Indices("classes", l.Layer.Classes)}
	c.Nearest = b.Nearest(l.Layer.Apply(b, c.X), l.Rule.Contenders())

	rate := b.Input("rate", 1, 1)
	if l.Optimised {
		rate = b.Input("rates", 1, units)
		b.Update(rate, b.OptimisedRates(rate, w, c, l.Rate.From))
	}
	b.Update(w, b.LVQ(w, rate, c, l.Rule))

	miss := b.Abs(b.Sub(b.Lookup(b.Column(c.Nearest, 0), c.Classes), c.Label))
	loss := b.Scale(2/float64(l.Layer.ClassCount()), b.Greater(miss, b.Const(0)))
	feeds := []Feed{{c.X, x}, {c.Label, graph.IndexColumn(labels)}}
	rule, err := NewRule(runtime, Step{Builder: b, Feeds: feeds, Params: l.Layer.Competitive.Params(), Loss: loss}, shuffle)
	if err != nil {
		return nil, err
	}
	rateNow, steps := rule.Machine.Matrix(rate), l.Epochs*x.Rows
	if rateNow.Fill(l.Rate.From); !l.Optimised {
		rule.Before = func(step int) { rateNow.Set(0, 0, LinearDecay.At(l.Rate, step, steps)) }
	}
	return rule, nil
}
