package competitive

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/internal/train/loop"
	"github.com/gnn/gnn/layers"
)

// assignment is the first half of an epoch of batch k-means or of a batch map. It finds each row's winner, and sums
// the rows that each unit wins. The rows come a block at a time, so memory does not grow with rows × units.
type assignment struct {
	layer   *layers.Competitive
	block   *compete.Block
	machine graph.Machine
	search  *productSearch // nil if the winners are found from the distances themselves
	weights graph.Matrix   // the machine's copy of the units
	centre  graph.Matrix   // is subtracted from the rows and the units, so that data far from zero lose no precision
	// totals has a row for each unit: the sum of its rows, and then their number.
	// Between the two comes the number of cells that they have in each input that has blanks.
	totals graph.Matrix

	allRows          []int     // within a block, those with the same blanks are together
	winners          []int     // for each row
	squaredDistances []float64 // from each row to its winner
	earlierWinners   []int
	changed          bool // some row has another winner than in the pass before
}

func newAssignment(runtime graph.Runtime, layer *layers.Competitive, x graph.Matrix) (a *assignment, err error) {
	height := loop.BlockRows(x.Rows, min(max(blockCells/x.Cols, minBlockRows), maxBlockRows))
	a = &assignment{
		layer: layer, block: compete.NewBlock(runtime, x, height), allRows: stats.Sequence(x.Rows),
		earlierWinners: make([]int, x.Rows), changed: true,
	}
	for rows := range slices.Chunk(a.allRows, height) {
		a.block.Group(rows)
	}
	a.winners, a.squaredDistances = a.block.Winners, a.block.SquaredDistances
	if len(a.block.Inputs) > 0 && !layer.SkipBlanks {
		return nil, errors.New("the rows have blank cells, and the layer does not skip them")
	}
	b := runtime.Builder()
	b.Training = true
	w, centre := b.Param(layer.Weights), b.Input("centre", 1, x.Cols)

	var winner, squared *graph.Node
	if layer.Euclidean() && len(layer.Weights.Data()) >= minWeightsForProduct {
		if a.search, err = newProductSearch(runtime, layer, x, a.block); err != nil {
			return nil, err
		}
		winner, squared = a.search.winners(b, centre)
	} else {
		winner, squared = measureWinners(b, layer, a.block.Rows(b))
	}
	totals := b.Input("totals", layer.Units(), x.Cols+len(a.block.Inputs)+1)
	b.Update(totals, a.block.Assign(b, totals, winner, squared, centre))

	if a.machine, err = runtime.Machine(b); err != nil {
		return nil, err
	}
	value := a.machine.Matrix
	a.weights, a.centre, a.totals = value(w), value(centre), value(totals)
	return a, nil
}

// run makes one pass over the listed rows, and returns the mean distance from a row to its winner.
func (a *assignment) run(ctx context.Context, rows []int) (float64, error) {
	if a.search != nil && a.search.Sketches != nil {
		a.centre.WriteRow(0, a.search.Sketches.Centre)
	} else if a.changed { // otherwise the centre stays, so that the same winners give the same sums to the last bit
		a.moveCentre()
	}
	if a.search != nil {
		if err := a.search.load(a.machine, a.weights, a.centre); err != nil {
			return 0, err
		}
	}
	a.totals.Fill(0)
	copy(a.earlierWinners, a.winners)
	for done := 0; done < len(rows); {
		if done > 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		done += a.block.Choose(rows[done:])
		if err := a.machine.Run(); err != nil {
			return 0, err
		}
	}
	a.changed = !slices.Equal(a.winners, a.earlierWinners)
	a.countPresentCells()
	sum := 0.0
	for _, row := range rows {
		sum += math.Sqrt(a.squaredDistances[row])
	}
	return sum / float64(len(rows)), nil
}

// countPresentCells replaces the totals' counts of blank cells by counts of the others.
func (a *assignment) countPresentCells() {
	last := a.totals.Cols - 1
	for unit := range a.totals.Rows {
		for col := a.weights.Rows; col < last; col++ {
			a.totals.Set(unit, col, a.totals.At(unit, last)-a.totals.At(unit, col))
		}
	}
}

// flush writes the units into the layer.
func (a *assignment) flush() error {
	a.layer.Weights.Matrix().CopyFrom(a.weights)
	return nil
}

// moveCentre puts the centre at the mean of the units. Early in training a map is drawn close together around that
// point, so no other keeps the differences between its units as precise.
func (a *assignment) moveCentre() {
	weights := make([]float64, a.weights.Cols)
	for input := range a.weights.Rows {
		a.weights.ReadRow(input, weights)
		a.centre.Set(0, input, stat.Mean(weights, nil))
	}
}

// update is the second half of an epoch, which makes each unit the mean of its rows.
type update struct {
	graph.Machine
	weights, centre, totals graph.Matrix // its inputs
	means                   graph.Matrix
}

// newUpdate builds the update with b. Given the totals, weigh returns them transposed, and perhaps mixed.
// A unit whose count is then 0 stays where it is.
func (a *assignment) newUpdate(runtime graph.Runtime, b *graph.Builder, weigh func(totals *graph.Node) *graph.Node,
) (*update, error) {
	inputs := a.weights.Rows
	w, centreRow := b.Input("units", inputs, a.weights.Cols), b.Input("centre", 1, inputs)
	totals := b.Input("totals", a.totals.Rows, a.totals.Cols)

	weighted, centre := weigh(totals), b.Transpose(centreRow)
	sums, counts := b.Rows(weighted, 0, inputs), a.counts(b, weighted)
	isEmpty := b.Sub(b.Const(1), b.Greater(counts, b.Const(0)))
	means := b.Add(centre, b.Div(b.Add(sums, b.Mul(isEmpty, b.Sub(w, centre))), b.Add(counts, isEmpty)))

	machine, err := runtime.Machine(b, means)
	if err != nil {
		return nil, err
	}
	value := machine.Matrix
	return &update{machine, value(w), value(centreRow), value(totals), value(means)}, nil
}

// counts returns the counts among the transposed totals: a row for each input, or one for all if none has blanks.
func (a *assignment) counts(b *graph.Builder, totals *graph.Node) *graph.Node {
	inputs, last := a.weights.Rows, a.totals.Cols-1
	if len(a.block.Inputs) == 0 {
		return b.Rows(totals, last, 1)
	}
	rows := slices.Repeat([]int{last}, inputs)
	for k, input := range a.block.Inputs {
		rows[input] = inputs + k
	}
	return b.Lookup(b.Indices("counts", rows), totals)
}

// load gives the update the results of the last pass.
func (u *update) load(a *assignment) {
	u.weights.CopyFrom(a.weights)
	u.centre.CopyFrom(a.centre)
	u.totals.CopyFrom(a.totals)
}
