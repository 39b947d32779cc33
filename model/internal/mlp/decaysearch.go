package mlp

import (
	"cmp"
	"context"
	"math"

	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/trainers"
)

// withBestDecay returns the settings with the weight decay that does best on held-out rows.
func (t *training) withBestDecay(ctx context.Context, epochsAreOpen bool) (MLP, error) {
	if t.Trainer == trainers.Adam {
		return t.withBestAdamDecay(ctx)
	}
	return t.withCrossValidatedDecay(ctx, epochsAreOpen)
}

// withCrossValidatedDecay is for L-BFGS.
func (t *training) withCrossValidatedDecay(ctx context.Context, epochsAreOpen bool) (MLP, error) {
	j, chosen := t.job, t.MLP
	search := trainers.DecaySearch{Epochs: t.Epochs, Runtime: j.Runtime()}
	for _, strength := range decayStrengths {
		search.Decays = append(search.Decays, t.decayOf(strength))
	}
	for _, split := range j.Design(j.Train.Rows).Folds(decayFolds, j.Random("folds")) {
		search.Folds = append(search.Folds, trainers.Fold{Train: split.Train(), Held: split.Held})
	}
	if j.Train.X.Rows < minRowsForFolds || len(search.Folds) == 0 {
		chosen.Decay = &search.Decays[len(search.Decays)-1]
		return chosen, nil
	}
	classifies := t.network.Classes > 0
	if classifies {
		search.Epochs = min(t.Epochs, classifierEpochs)
	}
	decay, err := search.Best(ctx, t.objective(j.Train))
	if err != nil {
		return chosen, j.ExplainDivergence(err, 0)
	}
	chosen.Decay = &decay
	if classifies && epochsAreOpen && decay >= t.decayOf(convergingStrength) {
		chosen.Epochs = classifierEpochs
	}
	j.Notef("--decay %v was chosen by %d-fold cross-validation", decay, len(search.Folds))
	return chosen, nil
}

// decayOf turns a strength into a decay. A decay is a prior belief, so more rows outweigh it.
func (t *training) decayOf(strength float64) float64 {
	if !t.Loss.Traits().SumsRows {
		strength /= float64(t.job.Train.X.Rows)
	}
	return settings.Significant(1, strength)
}

// withBestAdamDecay tries a light decay beside the usual one, which keeps noise from being memorised but flattens
// a curve with many bends.
func (t *training) withBestAdamDecay(ctx context.Context) (MLP, error) {
	j, chosen := t.job, t.MLP
	train, held := j.Train, j.Held
	if held.X.Rows == 0 {
		split := j.Design(j.Train.Rows).HoldOut(usualValidation, j.Random("folds"))
		if len(split.Train) == 0 || len(split.Held) == 0 {
			return chosen, nil
		}
		train, held = j.Train.Select(split.Train), j.Train.Select(split.Held)
	}
	decays := []float64{*t.Decay, lightDecay}
	losses := []float64{math.Inf(1), math.Inf(1)}
	err := parallel.Run(ctx, len(decays), j.Threads, func(ctx context.Context, i int) error {
		trial := training{MLP: t.MLP, job: j.Trial(train, held, 1), network: t.randomNetwork(j)}
		trial.Decay, trial.Patience = &decays[i], new(0)
		result, err := trial.train(ctx, trial.objective(train))
		for _, status := range result.History {
			losses[i] = min(losses[i], status.Validation)
		}
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return chosen, err
	}
	if losses[1] < clearlyBetter*losses[0] {
		chosen.Decay = &decays[1]
	}
	j.Notef("--decay %v was chosen from %v and %v on held-out rows", *chosen.Decay, decays[0], decays[1])
	return chosen, nil
}
