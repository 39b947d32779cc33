package competitive

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/train/loop"
)

// Batch returns the trainer that, in each epoch, finds every row's winner and then makes each unit the mean of
// the rows, weighted by the neighbourhoods of their winners. A unit that no row reaches stays where it is.
// An epoch's loss is that of the units before it moves them. The last epoch uses the last radius and every row.
func (k Kohonen) Batch(runtime graph.Runtime, x graph.Matrix) (loop.Trainer, error) {
	if err := k.check(x); err != nil {
		return nil, err
	}
	assignment, err := newAssignment(runtime, k.Layer, x)
	if err != nil {
		return nil, err
	}
	update, err := k.newBatchUpdate(runtime, assignment)
	if err != nil {
		return nil, err
	}
	return k.withTolerance(&batchKohonen{
		Kohonen: k, assignment: assignment, update: update,
		radiusAt: k.Annealing.path(k.Radius, k.annealingSteps(k.Epochs-1, BatchOrderingSteps)),
	}), nil
}

// batchKohonen has a graph for each half of an epoch.
type batchKohonen struct {
	Kohonen
	assignment *assignment
	update     *batchUpdate
	radiusAt   func(epoch int) float64
	epoch      int
	shuffled   []int // the rows in a random order, whose start is each epoch's sample
}

// batchUpdate mixes the totals by the neighbourhood. Each run adds one term of the neighbourhood to the sums,
// and gives the means of the sums so far.
type batchUpdate struct {
	*update
	term                compete.Term[graph.Matrix]
	squaredRadius, sums graph.Matrix
}

func (k Kohonen) newBatchUpdate(runtime graph.Runtime, a *assignment) (*batchUpdate, error) {
	b := runtime.Builder()
	term := compete.Term[*graph.Node]{
		Rows: b.Input("between rows", k.Grid.Rows, k.Grid.Rows),
		Cols: b.Input("between columns", k.Grid.Cols, k.Grid.Cols),
	}
	squaredRadius, sums := b.Scalar("squared radius", 1), b.Input("sums", a.totals.Cols, a.totals.Rows)
	update, err := a.newUpdate(runtime, b, func(totals *graph.Node) *graph.Node {
		newSums := b.Add(sums, compete.GridConvolve(b, k.Neighbourhood, totals, term, squaredRadius))
		b.Update(sums, newSums)
		return newSums
	})
	if err != nil {
		return nil, err
	}
	value := update.Matrix
	return &batchUpdate{
		update: update, term: compete.Term[graph.Matrix]{Rows: value(term.Rows), Cols: value(term.Cols)},
		squaredRadius: value(squaredRadius), sums: value(sums),
	}, nil
}

// Epoch implements [loop.Trainer].
func (t *batchKohonen) Epoch(ctx context.Context) (float64, error) {
	a, update := t.assignment, t.update
	radius := t.radiusAt(t.epoch)
	loss, err := a.run(ctx, t.rowsAt(radius))
	if err != nil {
		return 0, err
	}
	update.sums.Fill(0)
	update.load(a)
	update.squaredRadius.Set(0, 0, compete.SquaredRadius(radius))
	for range compete.SeparableTerms(compete.Grid(t.Grid), t.Neighbourhood, radius, update.term) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := update.Run(); err != nil {
			return 0, err
		}
	}
	t.epoch++
	if t.Trace.wantsMore() {
		t.Trace.Steps = append(t.Trace.Steps, TracedStep{
			Epoch: t.epoch, Radius: radius, Winners: slices.Clone(a.winners),
			Before: readColumns(a.weights), After: readColumns(update.means),
		})
	}
	a.weights.CopyFrom(update.means)
	return loss, nil
}

// rowsAt returns the rows that an epoch of some radius takes.
func (t *batchKohonen) rowsAt(radius float64) []int {
	all := t.assignment.allRows
	needed := float64(t.NeighbourhoodRows) * float64(t.Grid.Units()) / (math.Pi * radius * radius)
	needed = max(needed, minSampleRows)
	if t.NeighbourhoodRows == 0 || t.epoch >= t.Epochs-1 || needed >= float64(len(all)) {
		return all
	}
	if t.shuffled == nil {
		t.shuffled = rand.New(rand.NewPCG(1, 1)).Perm(len(all))
	}
	return t.shuffled[:int(needed)]
}

// Flush implements [loop.Trainer].
func (t *batchKohonen) Flush() error { return t.assignment.flush() }
