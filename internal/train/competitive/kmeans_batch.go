package competitive

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/train/loop"
)

// lloyd is the [loop.Trainer] of batch k-means. It is a batch map in which only the winner moves.
type lloyd struct {
	*assignment
	rows      graph.Matrix
	tolerance float64
	inertia   float64 // in the last epoch, or NaN before the first
	update    *update
}

func newLloyd(runtime graph.Runtime, a *assignment, rows graph.Matrix, tolerance float64) (*lloyd, error) {
	b := runtime.Builder()
	update, err := a.newUpdate(runtime, b, b.Transpose)
	return &lloyd{assignment: a, rows: rows, tolerance: tolerance, inertia: math.NaN(), update: update}, err
}

// Epoch implements [loop.Trainer]. When it has converged, the winners are those of the final centres.
func (l *lloyd) Epoch(ctx context.Context) (float64, error) {
	if _, err := l.run(ctx, l.allRows); err != nil {
		return 0, err
	}
	before := l.inertia
	l.inertia = floats.Sum(l.squaredDistances)
	loss := l.inertia / float64(l.rows.Rows)
	gainedLittle := l.tolerance > 0 && before-l.inertia <= l.tolerance*before
	if !math.IsNaN(before) && (!l.changed || gainedLittle) {
		return loss, loop.ErrConverged
	}
	l.update.load(l.assignment)
	if err := l.update.Run(); err != nil {
		return 0, err
	}
	l.weights.CopyFrom(l.update.means)
	l.refillEmptyClusters()
	return loss, nil
}

// refillEmptyClusters moves each centre that won no row onto one of the rows that lie farthest from their centres.
func (l *lloyd) refillEmptyClusters() {
	for unit := range l.totals.Rows {
		if l.totals.At(unit, l.rows.Cols) > 0 {
			continue
		}
		farthest := floats.MaxIdx(l.squaredDistances)
		l.squaredDistances[farthest] = 0
		for input := range l.rows.Cols {
			l.weights.Set(input, unit, l.rows.At(farthest, input))
		}
	}
}

// Flush implements [loop.Trainer].
func (l *lloyd) Flush() error { return l.flush() }
