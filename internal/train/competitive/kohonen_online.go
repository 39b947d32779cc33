package competitive

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/train/loop"
)

// Online returns the trainer that, for each row x in turn, moves every unit w by η·h·(x − w), where h is the
// neighbourhood of the row's winner. The rows are shuffled each epoch, unless shuffle is nil.
func (k Kohonen) Online(runtime graph.Runtime, x graph.Matrix, shuffle *rand.Rand) (loop.Trainer, error) {
	if err := k.check(x); err != nil {
		return nil, err
	}
	b := runtime.Builder()
	b.Training = true
	steps := k.annealingSteps(k.Epochs*x.Rows, OnlineOrderingSteps)
	s := onlineStep{
		Kohonen: k, b: b, x: x,
		row: b.Input("x", 1, x.Cols), rate: b.Scalar("rate", 0), squaredRadius: b.Scalar("squared radius", 1),
		rateAt: k.Annealing.ratePath(k.Rate, steps, k.RateFactor, x.Rows), radiusAt: k.Annealing.path(k.Radius, steps),
	}
	compile := s.inTwoPasses
	if k.Layer.Euclidean() && k.Conscience == 0 && k.Trace == nil && compete.FindBlanks(x).Inputs == nil {
		compile = s.inOnePass
	}
	rule, err := compile(runtime, shuffle)
	if err != nil {
		return nil, err
	}
	rate, squaredRadius := rule.Machine.Matrix(s.rate), rule.Machine.Matrix(s.squaredRadius)
	rule.Before = func(step int) {
		rate.Set(0, 0, s.rateAt(step))
		squaredRadius.Set(0, 0, compete.SquaredRadius(s.radiusAt(step)))
	}
	return k.withTolerance(rule), nil
}

// onlineStep is the start of the graph that learns from one row.
type onlineStep struct {
	Kohonen
	b                        *graph.Builder
	x                        graph.Matrix
	row, rate, squaredRadius *graph.Node
	rateAt, radiusAt         func(step int) float64
}

func (s onlineStep) influence(winner *graph.Node) *graph.Node {
	return compete.Influence(s.b, compete.Grid(s.Grid), s.Neighbourhood, winner, s.rate, s.squaredRadius)
}

// inTwoPasses measures the units, and then moves them. It serves any map.
func (s onlineStep) inTwoPasses(runtime graph.Runtime, shuffle *rand.Rand) (*loop.Rule, error) {
	b, w := s.b, s.b.Param(s.Layer.Weights)
	distances := s.Layer.Apply(b, s.row)
	nearest := b.Nearest(distances, 1)
	winner := b.Column(nearest, 0)
	traced := []*graph.Node{distances}
	var biases *graph.Node
	if s.Conscience > 0 {
		winner, biases = s.winnerWithConscience(distances)
		traced = append(traced, biases)
	}
	influence := s.influence(winner)
	b.Update(w, compete.MoveUnits(b, w, s.row, influence))

	rule, err := loop.NewRule(runtime, loop.Step{
		Builder: b, Feeds: []loop.Feed{{Node: s.row, Rows: s.x}}, Params: s.Layer.Params(),
		Loss: s.Layer.WinnerDistance(b, s.row, nearest), Outputs: append(traced, winner, influence),
	}, shuffle)
	if err != nil {
		return nil, err
	}
	value := rule.Machine.Matrix
	s.Trace.followRows(rule, s.x, value(w), func(step int) TracedStep {
		return TracedStep{
			Rate: s.rateAt(step), Radius: s.radiusAt(step), Distances: readRow(value(distances), 0),
			Winners: []int{int(value(winner).At(0, 0))}, Fractions: readRow(value(influence), 0),
			Biases: readRow(value(biases), 0),
		}
	})
	return rule, nil
}

// inOnePass measures each unit against the next row as it moves it, which halves the reading of the weights.
func (s onlineStep) inOnePass(runtime graph.Runtime, shuffle *rand.Rand) (*loop.Rule, error) {
	b, inputs := s.b, s.x.Cols
	units, next := b.Input("units and distances", inputs+1, s.Layer.Units()), b.Input("next x", 1, inputs)
	nearest := b.Nearest(b.Rows(units, inputs, 1), 1)
	b.Update(units, compete.MoveAndMeasure(b, units, s.row, next, s.influence(b.Column(nearest, 0))))

	rule, err := loop.NewRule(runtime, loop.Step{
		Builder: b, Feeds: []loop.Feed{{Node: s.row, Rows: s.x}, {Node: next, Rows: s.x, Ahead: true}},
		Loss: s.Layer.WinnerDistance(b, s.row, nearest),
	}, shuffle)
	if err != nil {
		return nil, err
	}
	weights := rule.Machine.Matrix(units).Block(0, 0, inputs, s.Layer.Units())
	weights.CopyFrom(s.Layer.Weights.Matrix())
	rule.Bind(weights, s.Layer.Weights.Matrix())
	rule.Start = func() error { // a step that moves nothing measures the first row
		rule.Machine.Matrix(s.rate).Fill(0)
		return rule.Machine.Run()
	}
	return rule, nil
}

// winnerWithConscience returns the unit with the smallest distance minus bias. A unit's bias is e/c, where c is a
// running mean of how often it has won, which starts at 1/units.
func (s onlineStep) winnerWithConscience(distances *graph.Node) (winner, biases *graph.Node) {
	b, units := s.b, s.Layer.Units()
	if s.Layer.Euclidean() {
		distances = b.Sqrt(distances)
	}
	frequencies := b.Param(graph.NewParam("conscience", 1, units, slices.Repeat([]float64{1 / float64(units)}, units)...))
	biases = b.Div(b.Const(math.E), frequencies)
	winner = b.Column(b.Nearest(b.Sub(distances, biases), 1), 0)
	b.Update(frequencies, b.Add(frequencies, b.Scale(s.Conscience, b.Sub(oneHot(b, winner, units), frequencies))))
	return winner, biases
}
