package ensemble

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/trainers"
)

// training is the rows that the members learn from, and settings with every choice filled in.
type training struct {
	Settings
	job      *method.Job
	resumed  *Network // or nil
	targets  graph.Matrix
	weights  []float64 // of the rows; nil if all count alike
	progress progress

	takesSnapshots bool // for the out-of-fold predictions
}

func (p *plan) fit(ctx context.Context, j *method.Job) (method.Fitted, error) {
	t := &training{Settings: p.withDefaults(j.Train.X.Rows), job: j, weights: j.Train.Weights}
	t.progress.report = j.Progress
	t.takesSnapshots = p.crossValidates && j.Train.X.Rows < maxSnapshotRows
	if p.Balance {
		t.weights = j.Train.BalancedWeights()
	}
	if p.Resumed != nil {
		t.resumed = p.Resumed.Network.(*Network)
	}
	if err := t.checkSize(); err != nil {
		return method.Fitted{}, err
	}
	t.targets = j.Targets(j.Train)
	design := j.Design(j.Train.Rows)
	folds := max(t.Members, method.FoldsFor(design.Rows))
	if p.crossValidates {
		folds = cmp.Or(j.Folds, folds)
	}
	members := t.newMembers(design, folds)
	kept, err := t.trainAll(ctx, members)
	if err != nil {
		return method.Fitted{}, err
	}
	fitted := method.Fitted{Settings: p.AsMethod(t.Settings), Result: kept[0].result, NeedsCalibration: p.Balance}
	heldOut := members[0].split.Held != nil
	if p.crossValidates && heldOut && ctx.Err() == nil {
		if fitted.OutOfFold, err = t.outOfFold(members); err != nil {
			return method.Fitted{}, err
		}
	}
	if design.Times != nil && heldOut && ctx.Err() == nil {
		if kept, err = t.retrainOnAllRows(ctx, members); err != nil {
			return method.Fitted{}, err
		}
	}
	if ctx.Err() != nil {
		fitted.Result.Stop = trainers.StopInterrupted
	}
	fitted.Network = t.network(kept)
	return fitted, nil
}

// newMembers gives each member a fold. If the members outnumber the folds, several share one.
func (t *training) newMembers(design resample.Design, folds int) []*member {
	var splits []resample.Fold
	if design.Rows >= minRowsToHoldOut {
		splits = design.Folds(folds, t.job.Random(method.CrossValidation))
	}
	if splits == nil {
		splits = []resample.Fold{design.Whole()}
	}
	members := make([]*member, t.Members)
	for i := range members {
		members[i] = &member{split: splits[i%len(splits)], epochs: t.Epochs, random: t.random("member", i)}
	}
	return members
}

// random returns a generator that one member has to itself, so that the order of the work cannot change the result.
func (t *training) random(purpose string, member int) *rand.Rand {
	return rand.New(rand.NewPCG(t.job.Random(purpose).Uint64(), uint64(member)))
}

// trainAll trains the members, one to a core. If the context ends, it returns those that have trained at all.
func (t *training) trainAll(ctx context.Context, members []*member) ([]*member, error) {
	t.progress.expect(len(members) * members[0].epochs)
	threads := max(1, parallel.Cores(t.job.Threads)/len(members))
	errs := make([]error, len(members))
	parallel.For(len(members), t.job.Threads, func(i int) {
		errs[i] = t.startAndTrain(ctx, members[i], i, threads)
	})
	var trained []*member
	for i, err := range errs {
		if err == nil {
			trained = append(trained, members[i])
		} else if !errors.Is(err, ctx.Err()) {
			return nil, err
		}
	}
	if trained == nil {
		return nil, ctx.Err()
	}
	return trained, nil
}

// startAndTrain gives the member of that index its starting weights, and trains it.
func (t *training) startAndTrain(ctx context.Context, m *member, index, threads int) (err error) {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case t.resumed == nil:
		m.layers = t.newLayers(m.random)
	default:
		m.layers, err = t.resumed.Members[index%len(t.resumed.Members)].Clone()
	}
	if err != nil {
		return err
	}
	if err := t.train(ctx, m, threads); err != nil {
		return err
	}
	return t.retryIfStuck(ctx, m, threads)
}

// retrainOnAllRows replaces members that were validated forward in time, none of which has learned from the latest
// rows. The new ones train for the median of the best epochs. If the context ends, the old ones stay.
func (t *training) retrainOnAllRows(ctx context.Context, validated []*member) ([]*member, error) {
	all := resample.Design{Rows: t.job.Train.X.Rows}.Whole()
	members := make([]*member, len(validated))
	for i := range members {
		members[i] = &member{split: all, epochs: medianBestEpoch(validated), random: t.random("retrained member", i)}
		members[i].unrestrained = validated[i].unrestrained
	}
	members, err := t.trainAll(ctx, members)
	if ctx.Err() != nil {
		return validated, nil
	}
	return members, err
}

func (t *training) network(members []*member) *Network {
	n := &Network{Classes: len(t.job.Preparation.Classes())}
	for _, m := range members {
		n.Members = append(n.Members, m.layers)
		n.Epochs = append(n.Epochs, cmp.Or(m.result.Best, m.result.Epochs))
	}
	return n
}
