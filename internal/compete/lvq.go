package compete

import (
	"fmt"

	"github.com/gnn/gnn/graph"
)

// LVQBatch is the nodes of one step of LVQ, which takes one row or a block of rows.
type LVQBatch struct {
	W       *graph.Node // the prototypes
	Classes *graph.Node // a column with the class of each prototype
	X       *graph.Node // the rows
	// Targets has two columns: each row's class, and its weight. The weight multiplies the rate, up to a rate of 1.
	// A row of weight 0 is skipped.
	Targets *graph.Node
	Rates   *graph.Node // a column with each row's rate or, for OLVQ1, a row with each prototype's
	// A single row has Distances to each prototype, under any metric. A block of rows is measured by the Euclidean
	// one, and has a Centre, which is a row near the middle of the data.
	Distances, Centre *graph.Node
}

// LVQResult is what a step of LVQ gives. As new values of the batch's nodes, W and Rates touch only what changes.
type LVQResult struct {
	W, Rates *graph.Node
	Moves    *graph.Node // a row for each row of the batch, with the columns below
}

// The columns of [LVQResult.Moves]. A step is the fraction s in w ← w + s·(x − w).
const (
	FirstUnit  = iota // the nearest prototype
	FirstStep         // its step
	SecondUnit        // the second nearest, if the rule looks at it
	SecondStep
	Rate       // the rate that applied to the row, before its weight
	Mistake    // the row's weight if the nearest prototype was of another class, and otherwise 0
	moveLength // the distance that the prototypes move, in a block of rows
	moveCols   // the number of columns
)

// LVQ applies the rule to each row of the batch in turn. A block of rows gives the same result as its rows would
// one at a time, and is faster when there are many prototypes: see [lvqBlock].
func LVQ(b *graph.Builder, batch LVQBatch, rule LVQRule) LVQResult {
	inputs, units := graph.Dims(batch.W)
	rows, _ := graph.Dims(batch.X)
	if !batch.fits(rule) {
		failed := b.Fail(fmt.Errorf("the rule, rows, classes or rates do not fit prototypes of %v", batch.W.Shape()))
		return LVQResult{failed, failed, failed}
	}
	computeMoves := graph.Op{Name: "ComputeMoves", Settings: rule, Rows: rows, Cols: moveCols}
	var moves *graph.Node
	if rows > 1 {
		moves = blockMoves(b, batch, rule, computeMoves)
	} else {
		computeMoves.Bind32, computeMoves.Bind64 = bindRowMoves[float32](rule), bindRowMoves[float64](rule)
		nearest := b.Nearest(batch.Distances, rule.Contenders())
		moves = b.Apply(computeMoves, batch.Classes, batch.Targets, batch.Rates, nearest)
	}

	result := LVQResult{Rates: batch.Rates, Moves: moves}
	result.W = b.Apply(graph.Op{
		Name: "ApplyMoves", Rows: inputs, Cols: units, InPlace: true,
		Bind32: bindApplyMoves[float32], Bind64: bindApplyMoves[float64],
	}, batch.W, batch.X, moves)
	if rule.MaxRate > 0 {
		result.Rates = b.Apply(graph.Op{
			Name: "AdaptRates", Settings: rule, Rows: 1, Cols: units, InPlace: true,
			Bind32: bindAdaptRates[float32](rule), Bind64: bindAdaptRates[float64](rule),
		}, batch.Rates, moves)
	}
	return result
}

func (batch LVQBatch) fits(rule LVQRule) bool {
	inputs, units := graph.Dims(batch.W)
	rows, _ := graph.Dims(batch.X)
	ratesFit := hasDims(batch.Rates, rows, 1)
	if rule.MaxRate > 0 {
		ratesFit = hasDims(batch.Rates, 1, units)
	}
	isMeasured := rows == 1 && hasDims(batch.Distances, 1, units) || rows > 1 && hasDims(batch.Centre, 1, inputs)
	return ratesFit && isMeasured && units >= rule.Contenders() && hasDims(batch.Classes, units, 1) &&
		hasDims(batch.X, rows, inputs) && hasDims(batch.Targets, rows, 2)
}

// lvqInputs is the memory of the first inputs of ComputeMoves.
type lvqInputs[T graph.Float] struct {
	rule                    LVQRule
	classes, targets, rates *cells[T]
}

func newLVQInputs[T graph.Float](rule LVQRule, in []graph.Matrix) *lvqInputs[T] {
	return &lvqInputs[T]{rule: rule, classes: cellsOf[T](in[0]), targets: cellsOf[T](in[1]), rates: cellsOf[T](in[2])}
}

// bindRowMoves serves a batch of one row.
func bindRowMoves[T graph.Float](rule LVQRule) graph.Binder {
	return func(out graph.Matrix, matrices []graph.Matrix) func() {
		in, nearest, move := newLVQInputs[T](rule, matrices), graph.Row[T](matrices[3], 0), graph.Row[T](out, 0)
		return func() {
			rate := in.rates.at(0, 0)
			if rule.MaxRate > 0 {
				rate = in.rates.at(0, int(nearest[0]))
			}
			in.writeMove(move, 0, nearest, rate)
		}
	}
}

// writeMove applies the rule to row i, given its nearest prototypes in the form of [graph.Builder.Nearest].
func (in *lvqInputs[T]) writeMove(move []T, i int, nearest []T, rate T) {
	class, weight := in.targets.at(i, 0), in.targets.at(i, 1)
	clear(move)
	var contenders [2]contender
	for k := range len(nearest) / 2 {
		unit := nearest[2*k]
		move[FirstUnit+2*k] = unit
		contenders[k] = contender{squaredDistance: float64(nearest[2*k+1]), right: in.classes.at(int(unit), 0) == class}
	}
	first, second := in.rule.steps(contenders[0], contenders[1], min(float64(rate*weight), 1))
	move[FirstStep], move[SecondStep], move[Rate] = T(first), T(second), rate
	if !contenders[0].right {
		move[Mistake] = weight
	}
}

// moveColumn does w ← w + step·(x − w) on one column of w.
func (c *cells[T]) moveColumn(column int, step T, x []T) {
	if step == 0 {
		return
	}
	weights, stride := c.data[column:], c.stride
	for j, value := range x {
		weights[j*stride] += step * (value - weights[j*stride])
	}
}

func bindApplyMoves[T graph.Float](out graph.Matrix, in []graph.Matrix) func() {
	w, x, moves := cellsOf[T](out), cellsOf[T](in[1]), cellsOf[T](in[2])
	return func() {
		for i := range in[2].Rows {
			move := moves.row(i)
			w.moveColumn(int(move[FirstUnit]), move[FirstStep], x.row(i))
			w.moveColumn(int(move[SecondUnit]), move[SecondStep], x.row(i))
		}
	}
}

func bindAdaptRates[T graph.Float](rule LVQRule) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		rates, moves := graph.Row[T](out, 0), cellsOf[T](in[1])
		return func() {
			for i := range in[1].Rows {
				if move := moves.row(i); move[FirstStep] != 0 {
					rates[int(move[FirstUnit])] = T(rule.nextRate(float64(move[Rate]), float64(move[FirstStep])))
				}
			}
		}
	}
}
