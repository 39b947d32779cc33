package competitive

import (
	"fmt"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/train/loop"
	"github.com/gnn/gnn/layers"
)

// LVQ trains the prototypes of classes by one of Kohonen's rules, a row at a time (Kohonen, 1990). An epoch's loss is
// the mean squared error of one-hot outputs, which is 2/classes times the fraction of the rows that were wrong.
type LVQ struct {
	Layer *layers.Prototypes
	Rule  compete.LVQRule
	Rate  Span // falls linearly over the epochs; under OLVQ1, each prototype's starts at Rate.From
	// RateFactor, unless it is 0, multiplies the rate after each epoch instead.
	RateFactor float64
	Epochs     int
	// RowWeights multiply the rate for each row. They may be nil.
	RowWeights []float64
	// Trace, if set, records the first steps.
	Trace *Trace
}

// Trainer returns the trainer for rows x of the classes in labels. The rows are shuffled each epoch,
// unless shuffle is nil.
func (l LVQ) Trainer(runtime graph.Runtime, x graph.Matrix, labels []int, shuffle *rand.Rand) (*loop.Rule, error) {
	if err := l.check(x, labels); err != nil {
		return nil, err
	}
	b, height := runtime.Builder(), l.blockRows(x)
	b.Training = true
	targets, fractions := b.Input("targets", height, 2), b.Input("row fractions", height, 1)
	batch := l.batch(b, x, targets, fractions)
	result := compete.LVQ(b, batch, l.Rule)
	b.Update(batch.W, result.W)
	if l.Rule.MaxRate > 0 {
		b.Update(batch.Rates, result.Rates)
	}
	errorRate := b.Sum(b.Mul(fractions, b.Column(result.Moves, compete.Mistake)))
	step := loop.Step{
		Builder: b, Params: l.Layer.Competitive.Params(), RowFractions: fractions,
		Feeds: []loop.Feed{{Node: batch.X, Rows: x}, {Node: targets, Rows: l.targets(runtime, labels)}},
		Loss:  b.Scale(2/float64(l.Layer.ClassCount()), errorRate),
	}
	if l.Trace != nil {
		step.Outputs = []*graph.Node{batch.Distances, result.Moves}
	}
	rule, err := loop.NewRule(runtime, step, shuffle)
	if err != nil {
		return nil, err
	}
	value := rule.Machine.Matrix
	rule.Before = l.scheduleRates(value(batch.Rates), x.Rows)
	l.Trace.followRows(rule, x, value(batch.W), func(int) TracedStep {
		return l.describeMove(readRow(value(result.Moves), 0), readRow(value(batch.Distances), 0))
	})
	return rule, nil
}

func (l LVQ) check(x graph.Matrix, labels []int) error {
	if l.Layer == nil {
		return errNoLayer
	}
	if err := checkLayer(&l.Layer.Competitive, x); err != nil {
		return err
	}
	switch {
	case len(l.Layer.Classes) != l.Layer.Units():
		return fmt.Errorf("there are %d prototypes and %d classes for them", l.Layer.Units(), len(l.Layer.Classes))
	case len(labels) != x.Rows || l.RowWeights != nil && len(l.RowWeights) != x.Rows:
		return fmt.Errorf("each of the %d rows needs a class, and a weight if any has one", x.Rows)
	}
	return nil
}

// blockRows returns how many rows a step takes, which changes only its speed. Blocks need the plain Euclidean metric.
func (l LVQ) blockRows(x graph.Matrix) int {
	isPlain := l.Layer.Euclidean() && !l.Layer.SkipBlanks && l.Layer.Projection == nil
	if l.Layer.Units() < minUnitsForLVQBlocks || !isPlain || l.Trace != nil {
		return 1
	}
	rows := min(l.Layer.Units()/unitsPerLVQBlockRow, maxLVQBlockRows)
	return min(rows-rows%lvqBlockRowMultiple, x.Rows)
}

func (l LVQ) batch(b *graph.Builder, x graph.Matrix, targets, fractions *graph.Node) compete.LVQBatch {
	height, _ := graph.Dims(targets)
	batch := compete.LVQBatch{
		W: b.Param(l.Layer.Weights), Classes: b.Indices("classes", l.Layer.Classes),
		X: b.Input("x", height, x.Cols), Targets: targets,
	}
	if l.Rule.MaxRate > 0 {
		batch.Rates = b.Input("rates", 1, l.Layer.Units())
	} else {
		batch.Rates = b.Input("rates", height, 1)
	}
	if height == 1 {
		batch.Distances = l.Layer.Apply(b, batch.X)
		return batch
	}
	batch.Centre = b.Constant("centre", 1, x.Cols, roughCentre(x))
	batch.Targets = b.Mul(targets, b.Greater(fractions, b.Const(0))) // the padding of a short block has weight 0
	return batch
}

// targets returns a column of classes beside a column of weights.
func (l LVQ) targets(runtime graph.Runtime, labels []int) graph.Matrix {
	targets := graph.NewUnpadded(runtime.Dtype(), len(labels), 2)
	targets.Fill(1)
	for row, class := range labels {
		targets.Set(row, 0, float64(class))
	}
	for row, weight := range l.RowWeights {
		targets.Set(row, 1, weight)
	}
	return targets
}

// scheduleRates sets the first rates, and returns the function that sets those of each step, if they need one.
func (l LVQ) scheduleRates(rates graph.Matrix, rows int) func(step int) {
	rates.Fill(l.Rate.From)
	if l.Rule.MaxRate > 0 || l.Rate.From == l.Rate.To && l.RateFactor == 0 {
		return nil
	}
	rateAt := Linear.ratePath(l.Rate, l.Epochs*rows, l.RateFactor, rows)
	stepsPerEpoch := (rows + rates.Rows - 1) / rates.Rows
	return func(step int) {
		rowsDone := step/stepsPerEpoch*rows + step%stepsPerEpoch*rates.Rows
		for i := range rates.Rows {
			rates.Set(i, 0, rateAt(rowsDone+i))
		}
	}
}

func (l LVQ) describeMove(move, distances []float64) TracedStep {
	first, second := int(move[compete.FirstUnit]), int(move[compete.SecondUnit])
	step := TracedStep{
		Rate: move[compete.Rate], Distances: distances, Winners: []int{first, second}[:l.Rule.Contenders()],
		Fractions: make([]float64, len(distances)),
	}
	step.Fractions[first] += move[compete.FirstStep]
	step.Fractions[second] += move[compete.SecondStep]
	return step
}
