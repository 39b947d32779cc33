package compete

import (
	"math"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// A block of rows is measured against every prototype in one matrix product, before any of its rows has moved one.
// By the triangle inequality, a prototype that has since drifted by δ is at most δ nearer than it was. So each row,
// in its turn, needs the present distance only to the few prototypes that this bound leaves in doubt.
//
// Those are nearly always among the row's candidates: the prototypes that were within a margin of its nearest.
// The candidates of all the rows are listed in parallel, which leaves little to do a row at a time.

const (
	maxCandidates = 15 // one place is kept for the nearest, which the sieve may miss by rounding
	// The margin is this many times the mean length of the last block's moves.
	marginInMoves = 5
)

// The columns of a row's list of candidates.
const (
	reachColumn  = iota // every prototype that is not listed was farther than this
	lengthColumn        // the row's squared length
	countColumn
	firstCandidate // each has two columns: its index, and a lower bound on its squared distance
	candidateCols  = firstCandidate + 2*maxCandidates
)

// blockMoves adds the nodes that compute the moves of a block of rows.
func blockMoves(b *graph.Builder, batch LVQBatch, rule LVQRule, op graph.Op) *graph.Node {
	rows, _ := graph.Dims(batch.X)
	centred, units := b.Sub(batch.X, batch.Centre), newUnits(b, batch.W, batch.Centre)
	scores := b.Add(b.MatMul(centred, units.Terms), units.Offsets)
	// A shorter length makes ‖x‖² + 2·score a lower bound, whatever the rounding.
	lengths := b.Scale(1-roundingMargin(b), b.RowSums(b.Square(centred)))
	margin := b.Input("margin", 1, 1)
	candidates := b.Apply(graph.Op{
		Name: "Candidates", Rows: rows, Cols: candidateCols, RowWiseInputs: 3,
		Bind32: bindCandidates[float32], Bind64: bindCandidates[float64],
	}, scores, lengths, b.Nearest(scores, rule.Contenders()), margin)

	op.Bind32, op.Bind64 = bindBlockMoves[float32](rule), bindBlockMoves[float64](rule)
	moves := b.Apply(op, batch.Classes, batch.Targets, batch.Rates, candidates, batch.W, batch.X, scores)
	b.Update(margin, b.Scale(marginInMoves/float64(rows), b.ColumnSums(b.Column(moves, moveLength))))
	return moves
}

func bindCandidates[T graph.Float](out graph.Matrix, in []graph.Matrix) func() {
	lists, scores, lengths, nearest := cellsOf[T](out), cellsOf[T](in[0]), cellsOf[T](in[1]), cellsOf[T](in[2])
	sieve, margin := kernel.NewSieve[T](scores.cols), graph.Row[T](in[3], 0)
	return func() {
		for i := range out.Rows {
			listCandidates(lists.row(i), sieve, scores.row(i), nearest.row(i), lengths.at(i, 0), margin[0])
		}
	}
}

// listCandidates narrows the margin until the candidates fit. If even the ties do not, it vouches for no reach at all.
func listCandidates[T graph.Float](list []T, sieve *kernel.Sieve[T], scores, nearest []T, length, margin T) {
	const tries = 4
	distance := sqrt(max(length+2*nearest[len(nearest)-1], 0))
	reach, others := T(0), []int(nil)
	for range tries {
		limit := distance + margin
		if within := sieve.AtMost(scores, (limit*limit-length)/2); len(within) < maxCandidates {
			reach, others = limit, within
			break
		}
		margin /= 3
	}
	first := int(nearest[0]) // is measured first, so that it rules out most of the others
	list[firstCandidate], list[firstCandidate+1] = T(first), 0
	count := 1
	for _, unit := range others {
		list[firstCandidate+2*count], list[firstCandidate+2*count+1] = T(unit), length+2*scores[unit]
		if unit != first {
			count++
		}
	}
	list[reachColumn], list[lengthColumn], list[countColumn] = reach, length, T(count)
}

func sqrt[T graph.Float](x T) T { return T(math.Sqrt(float64(x))) }

// lvqBlock computes the moves of a block of rows, as if the rows came one at a time.
type lvqBlock[T graph.Float] struct {
	*lvqInputs[T]
	candidates, x, scores *cells[T]

	copies        *cells[T] // a row for each prototype, as the rows so far have left it
	copiedRates   []T       // likewise, under OLVQ1
	negatedDrifts []T       // the length of each prototype's path, negated so that the sieve finds the long ones
	maxDrift      T
	sieve         *kernel.Sieve[T]

	// The present row, and its nearest prototypes so far in the form of [graph.Builder.Nearest].
	row, found []T
	radius     T // the distance to the last of those
}

func bindBlockMoves[T graph.Float](rule LVQRule) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		w, moves := in[4], cellsOf[T](out)
		copies := graph.NewMatrix(out.Dtype(), w.Cols, w.Rows)
		copyPrototypes := kernel.For[T]().Transpose(nil, raw[T](copies), raw[T](w))
		l := &lvqBlock[T]{
			lvqInputs:  newLVQInputs[T](rule, in),
			candidates: cellsOf[T](in[3]), x: cellsOf[T](in[5]), scores: cellsOf[T](in[6]),
			copies: cellsOf[T](copies), copiedRates: make([]T, w.Cols), sieve: kernel.NewSieve[T](w.Cols),
			negatedDrifts: graph.Row[T](graph.NewMatrix(out.Dtype(), 1, w.Cols), 0), found: make([]T, 2*rule.Contenders()),
		}
		return func() {
			copyPrototypes.Run()
			copy(l.copiedRates, l.rates.row(0))
			clear(l.negatedDrifts)
			l.maxDrift = 0
			for i := range out.Rows {
				l.findNearest(i)
				l.computeMove(moves.row(i), i)
			}
		}
	}
}

func (l *lvqBlock[T]) computeMove(move []T, i int) {
	if l.rule.MaxRate > 0 {
		rate := &l.copiedRates[int(l.found[0])]
		l.writeMove(move, i, l.found, *rate)
		*rate = T(l.rule.nextRate(float64(move[Rate]), float64(move[FirstStep])))
	} else {
		l.writeMove(move, i, l.found, l.rates.at(i, 0))
	}
	for k := 0; k < len(l.found); k += 2 {
		unit, step := int(l.found[k]), move[FirstStep+k]
		if step == 0 {
			continue
		}
		weights := l.copies.row(unit)
		for j, value := range l.row[:len(weights)] {
			weights[j] += step * (value - weights[j])
		}
		length := sqrt(step * step * l.found[k+1])
		move[moveLength] += length
		l.negatedDrifts[unit] -= length
		l.maxDrift = max(l.maxDrift, -l.negatedDrifts[unit])
	}
}

// findNearest sets found to the prototypes that are now nearest to row i.
func (l *lvqBlock[T]) findNearest(i int) {
	l.row, l.radius = l.x.row(i), T(math.Inf(1))
	for k := 0; k < len(l.found); k += 2 {
		l.found[k], l.found[k+1] = 0, l.radius
	}
	list := l.candidates.row(i)
	for k := range int(list[countColumn]) {
		l.consider(int(list[firstCandidate+2*k]), list[firstCandidate+2*k+1])
	}
	// Any other prototype would have had to drift by this much.
	if needed := list[reachColumn] - l.radius; l.maxDrift >= needed {
		for _, unit := range l.sieve.AtMost(l.negatedDrifts, -needed) {
			l.consider(unit, list[lengthColumn]+2*l.scores.at(i, unit))
		}
	}
}

// consider measures a prototype, unless its squared distance at the start of the block rules it out.
func (l *lvqBlock[T]) consider(unit int, squaredAtStart T) {
	if reach := l.radius - l.negatedDrifts[unit]; squaredAtStart > reach*reach {
		return
	}
	index, squared := T(unit), kernel.SquaredDistance(l.row, l.copies.row(unit))
	for k := 0; k < len(l.found); k += 2 {
		if squared == l.found[k+1] && index == l.found[k] { // it was measured before
			break
		}
		if squared < l.found[k+1] || squared == l.found[k+1] && index < l.found[k] {
			l.found[k], index = index, l.found[k]
			l.found[k+1], squared = squared, l.found[k+1]
		}
	}
	l.radius = sqrt(l.found[len(l.found)-1])
}
