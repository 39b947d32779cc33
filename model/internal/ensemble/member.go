package ensemble

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/trainers"
)

// member is one network of the ensemble, and how its training went.
type member struct {
	split  resample.Fold // of the job's training rows; it may hold none out
	epochs int
	random *rand.Rand

	unrestrained bool // it has no penalty on its scales, and is not stopped early

	layers layers.Sequence
	result trainers.Result
	// The losses on its fold of the starting weights and of those that it kept.
	startLoss, keptLoss float64
	snapshots           []snapshot
}

// train trains the member's layers on at most so many threads.
func (t *training) train(ctx context.Context, m *member, threads int) (err error) {
	runtime := t.job.Runtime()
	runtime.Threads = threads
	loop := trainers.Loop{Epochs: m.epochs}
	if t.progress.report != nil {
		loop.Progress = t.progress.afterEpoch
	}
	if m.split.Held != nil {
		if loop.Validate, err = t.validator(m, runtime); err != nil {
			return err
		}
		loop.StartLoss = m.startLoss
	}
	if !m.unrestrained {
		loop.Patience = *t.Patience
	}
	objective := t.trainingObjective(m)
	descent := trainers.Descent{
		Algorithm: trainers.Adam, Rate: t.Rate, Schedule: trainers.OneCycleRate, WeightDecay: *t.Decay,
		Batch: t.Batch, Shuffle: m.random, Runtime: runtime,
	}
	m.result, err = trainers.Descend(ctx, objective, descent, loop)
	t.progress.skip(m.epochs - m.result.Epochs)
	return t.job.ExplainDivergence(err, t.Rate)
}

// validator returns what scores a member on its fold after each epoch. The trainer goes on from its own copy of the
// weights, while the layers get their running average, to be scored and kept.
func (t *training) validator(m *member, runtime graph.Runtime) (func() (float64, error), error) {
	score, err := t.objective(m.layers, m.split.Held).Scorer(runtime)
	if err != nil {
		return nil, err
	}
	m.startLoss, err = score()
	m.keptLoss = math.Inf(1)
	average := newWeightAverage(m.layers.Params(), averagedEpochs*float64(m.epochs))
	epoch := 0
	return func() (float64, error) {
		epoch++
		average.update()
		if t.takesSnapshots {
			m.takeSnapshot(epoch)
		}
		loss, err := score()
		m.keptLoss = min(m.keptLoss, loss)
		return loss, err
	}, err
}

// retryIfStuck trains a member again if it has learned next to nothing. Where inputs only matter together, as in
// x·z, the loss is flat at first, and the penalty or the patience can end training before the descent begins.
func (t *training) retryIfStuck(ctx context.Context, m *member, threads int) error {
	isStuck := m.split.Held != nil && m.keptLoss > stuckLoss*m.startLoss
	if !isStuck || t.resumed != nil || t.job.Train.X.Rows > largeTable || ctx.Err() != nil {
		return nil
	}
	retry := &member{split: m.split, epochs: m.epochs, random: m.random, unrestrained: true}
	retry.layers = t.newLayers(m.random)
	t.progress.expect(retry.epochs)
	err := t.train(ctx, retry, threads)
	if err == nil && retry.keptLoss < clearlyLower*m.keptLoss {
		*m = *retry
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// objective returns the loss of some layers on a copy of some of the training rows.
func (t *training) objective(network layers.Sequence, rows []int) trainers.Objective {
	return trainers.Objective{
		Layer: network, Loss: t.Loss,
		X: t.job.Train.X.Select(rows), Targets: t.targets.Select(rows), RowWeights: stats.Gather(t.weights, rows),
	}
}

// trainingObjective returns what a member lowers: its loss on the rows outside its fold, with dropout and a penalty.
func (t *training) trainingObjective(m *member) trainers.Objective {
	var o trainers.Objective
	if rows := t.job.Train.X.Rows; len(m.split.Held) < rows/minFoldsToMask {
		// To weigh a small fold by 0 costs little time, and spares each member a copy of a large table.
		o = trainers.Objective{X: t.job.Train.X, Targets: t.targets, RowWeights: make([]float64, rows)}
		for _, row := range m.split.Train() {
			o.RowWeights[row] = 1
		}
		if t.weights != nil {
			floats.Mul(o.RowWeights, t.weights)
		}
	} else {
		o = t.objective(m.layers, m.split.Train())
	}
	o.Layer = withDropout(m.layers, *t.Dropout, m.random)
	o.Loss = t.Loss
	if !m.unrestrained {
		o.Loss = sparseLoss{Loss: t.Loss, scale: scaleOf(m.layers), strength: sparsityFor(t.job.Train.X.Rows)}
	}
	return o
}

// withDropout returns the layers with dropout after each hidden one.
func withDropout(network layers.Sequence, rate float64, random *rand.Rand) layers.Sequence {
	var stack layers.Sequence
	for i, layer := range network {
		stack = append(stack, layer)
		if _, isDense := layer.(*layers.Dense); isDense && i < len(network)-1 {
			stack = append(stack, layers.Dropout{Rate: rate, Seed: random.Uint64()})
		}
	}
	return stack
}

// sparseLoss multiplies a loss by 1 + strength·Σ|factor|, over the factors of the inputs. As in the lasso, an input
// that lowers the loss too little is switched off. As a product, the penalty suits a loss of any size.
type sparseLoss struct {
	trainers.Loss
	scale    *layers.Scale
	strength float64
}

// Terms implements [trainers.Loss].
func (l sparseLoss) Terms(b *graph.Builder, layer layers.Layer, x, targets *graph.Node) *graph.Node {
	penalty := b.Scale(l.strength, b.Sum(b.Abs(l.scale.Factors(b))))
	return b.Mul(l.Loss.Terms(b, layer, x, targets), b.Add(b.Const(1), penalty))
}

// weightAverage is an exponential moving average of weights over the epochs. It evens out the noise of the steps,
// so an epoch at a high learning rate can be judged, and kept, as if the rate had already fallen.
type weightAverage struct {
	params []*graph.Param
	means  [][]float64
	decay  float64
	count  float64 // of the epochs, the older of which count less
}

// newWeightAverage returns an average whose memory is about so many epochs.
func newWeightAverage(params []*graph.Param, epochs float64) *weightAverage {
	a := &weightAverage{decay: math.Exp(-1 / epochs)}
	for _, p := range params {
		if !p.Frozen {
			a.params, a.means = append(a.params, p), append(a.means, make([]float64, len(p.Data())))
		}
	}
	return a
}

// update takes in the present weights, and replaces them by the average.
func (a *weightAverage) update() {
	a.count = a.decay*a.count + 1
	for i, p := range a.params {
		floats.Scale(1-1/a.count, a.means[i])
		floats.AddScaled(a.means[i], 1/a.count, p.Data())
		copy(p.Data(), a.means[i])
	}
}
