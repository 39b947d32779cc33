package loop

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
)

// Step is a graph that learns from one batch of rows: its builder's updates change the weights.
type Step struct {
	Builder *graph.Builder
	Feeds   []Feed
	Params  []*graph.Param // those that the updates change
	Loss    *graph.Node    // the batch's mean loss
	// RowFractions, a column, receives 1/n for each of the batch's n rows, and 0 for the rows that only fill up
	// a short last batch. A step of one row needs none.
	RowFractions *graph.Node
	Outputs      []*graph.Node // any others that the trainer reads
}

// Feed gives an input node successive batches of rows. The node's height is the batch size.
type Feed struct {
	Node *graph.Node
	Rows graph.Matrix
	// Ahead gives the node the batch that comes next. At the end of a pass it keeps the last.
	Ahead bool
}

// Rule is a [Trainer] that runs a [Step] on each batch in turn.
type Rule struct {
	Machine graph.Machine
	// Before, if set, is called before each step with the number of steps made so far. It sets the rates.
	Before func(step int)
	// Start, if set, is called before each pass, when the feeds that are ahead hold its first batch.
	Start func() error
	// After, if set, is called after each step with the indices of its rows. It reads the step's outputs.
	After func(rows []int)

	params    []binding[graph.Matrix]
	paramRows []binding[[]float64] // in place of params, if no precision has to be converted
	feeds     []*graph.Feeder
	ahead     []*graph.Feeder
	loss      graph.Matrix
	fractions graph.Matrix
	order     []int
	shuffle   *rand.Rand
	batch     int
	loaded    int // the rows in the machine's batch
	steps     int
}

// binding pairs memory in the machine with memory outside it.
type binding[T any] struct{ inside, outside T }

// stepsBetweenChecks spaces out the checks of the context, each of which takes a tenth as long as a small step.
const stepsBetweenChecks = 16

// NewRule compiles the step. Each epoch takes the rows in a fresh random order, or as they are if shuffle is nil.
func NewRule(runtime graph.Runtime, step Step, shuffle *rand.Rand) (*Rule, error) {
	if step.Builder == nil || step.Loss == nil {
		return nil, errors.New("a step needs a graph and a loss")
	}
	if len(step.Feeds) == 0 || step.Feeds[0].Rows.Rows == 0 {
		return nil, errors.New("there are no rows to train on")
	}
	machine, err := runtime.Machine(step.Builder, append([]*graph.Node{step.Loss}, step.Outputs...)...)
	if err != nil {
		return nil, err
	}
	r := &Rule{Machine: machine, loss: machine.Matrix(step.Loss), shuffle: shuffle}
	r.order = stats.Sequence(step.Feeds[0].Rows.Rows)
	for _, feed := range step.Feeds {
		batch := machine.Matrix(feed.Node)
		if feed.Rows.Rows != len(r.order) || feed.Rows.Cols != batch.Cols {
			return nil, errors.New("the rows do not fit the network's inputs and targets")
		}
		r.batch = batch.Rows
		if feed.Ahead {
			r.ahead = append(r.ahead, runtime.Feeder(batch, feed.Rows))
		} else {
			r.feeds = append(r.feeds, runtime.Feeder(batch, feed.Rows))
		}
	}
	for _, p := range step.Params {
		r.Bind(machine.Matrix(step.Builder.Param(p)), p.Matrix())
	}
	if step.RowFractions != nil {
		r.fractions = machine.Matrix(step.RowFractions)
	}
	return r, nil
}

// Bind notes where Flush copies a parameter. A goal needs a Flush at each step of a full batch, and in a tiny network
// finding the rows would then take a fifth of the time.
func (r *Rule) Bind(inside, outside graph.Matrix) {
	if inside.Dtype() != outside.Dtype() {
		r.params = append(r.params, binding[graph.Matrix]{inside, outside})
		return
	}
	for i := range inside.Rows {
		r.paramRows = append(r.paramRows, binding[[]float64]{graph.Row[float64](inside, i), graph.Row[float64](outside, i)})
	}
}

// Epoch implements [Trainer]. The loss is the mean over the rows, each taken before its batch's update.
func (r *Rule) Epoch(ctx context.Context) (float64, error) {
	if r.shuffle != nil && r.batch < len(r.order) {
		r.shuffle.Shuffle(len(r.order), func(i, j int) { r.order[i], r.order[j] = r.order[j], r.order[i] })
	}
	return r.Pass(ctx, r.order)
}

// Pass is an epoch on the listed rows, in that order. A batch that holds every row is loaded only once.
func (r *Rule) Pass(ctx context.Context, order []int) (float64, error) {
	for _, feed := range r.ahead {
		feed.Load(order)
	}
	if r.Start != nil {
		if err := r.Start(); err != nil {
			return 0, err
		}
	}
	total := 0.0
	for start := 0; start < len(order); start += r.batch {
		rows := order[start:min(start+r.batch, len(order))]
		if len(rows) < len(r.order) || r.loaded < len(r.order) {
			r.load(order[start:], len(rows))
		}
		if r.Before != nil {
			r.Before(r.steps)
		}
		if err := r.Machine.Run(); err != nil {
			return 0, err
		}
		if r.After != nil {
			r.After(rows)
		}
		total += r.loss.At(0, 0) * float64(len(rows))
		r.steps++
		if r.steps%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	return total / float64(len(order)), nil
}

// load gives the machine the first count rows of order.
func (r *Rule) load(order []int, count int) {
	for _, feed := range r.feeds {
		feed.Load(order)
	}
	for _, feed := range r.ahead {
		feed.Load(order[count:])
	}
	if count != r.loaded && r.fractions.Rows > 0 {
		r.fractions.Fill(0)
		r.fractions.Block(0, 0, count, 1).Fill(1 / float64(count))
	}
	r.loaded = count
}

// Flush implements [Trainer].
func (r *Rule) Flush() error {
	for _, p := range r.params {
		p.outside.CopyFrom(p.inside)
	}
	for _, row := range r.paramRows {
		copy(row.outside, row.inside)
	}
	return nil
}
