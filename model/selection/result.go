package selection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/trainers"
)

// A claim of skill takes this many standard errors, which chance gives less than one time in a hundred.
const skillErrors = 2.5

// conclude ranks the candidates, scores the choice fairly and trains the winner.
func (r *race) conclude(ctx context.Context) (result *Result, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	slices.SortFunc(r.candidates, byRank)
	winner := r.candidates[0]
	result = &Result{Metric: r.judge.metric, Folds: len(r.folds), Split: r.how, Fits: r.fits}
	for _, c := range r.candidates {
		trial := r.describe(c, winner)
		result.Trials, result.CutShort = append(result.Trials, trial), result.CutShort || trial.Status == Unfinished
	}
	switch {
	case winner.err != nil && len(r.candidates) > 1:
		return nil, fmt.Errorf("%w (all %d candidates failed)", winner.err, len(r.candidates))
	case winner.err != nil:
		return nil, winner.err
	case winner.folds > 0:
		result.Model, err = r.refit(ctx, winner, r.assess(result, winner))
	case r.halfDone != nil:
		result.Model, err = r.halfDone.Finish(ctx, r.data, nil)
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && r.Budget != 0:
		err = fmt.Errorf("no network was trained within %v: give a larger --budget", time.Duration(r.Budget))
	default:
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	result.Refitted = result.Model.Training.Rows == len(r.data.Rows)
	result.CutShort, result.Duration = result.CutShort || !result.Refitted, time.Since(r.start)
	return result, nil
}

// refit trains the winner on all the rows. If there is no time to finish that, its first fold's network must do.
func (r *race) refit(ctx context.Context, winner *candidate, unseen *model.Unseen) (*model.Model, error) {
	if ctx.Err() == nil {
		m, err := r.data.Train(ctx, winner.method, unseen)
		if err == nil && m.Training.Stop != trainers.StopInterrupted || err != nil && ctx.Err() == nil {
			return m, err
		}
	}
	if winner.first == nil { // it was dropped, and then its betters failed
		return nil, ctx.Err()
	}
	return winner.first.Finish(ctx, r.data, unseen)
}

// assess fills in the fair score, and returns the answers that it is made of.
func (r *race) assess(result *Result, winner *candidate) *model.Unseen {
	unseen := r.crossSelect(winner.folds)
	losses := r.judge.losses(unseen.Rows, &unseen.Answers)
	// Where chance has the other rows' choices do better than the winner itself, claim no more than it earned.
	if floats.Sum(losses) < floats.Sum(winner.losses) {
		unseen, losses = r.answersOf(winner), winner.losses
	}
	loss, spread := r.judge.estimate(losses)
	result.Score, result.Spread, result.HeldRows = r.judge.score(loss), spread, len(losses)
	if r.judge.metric == MapError {
		return unseen
	}
	trivial := &candidate{family: Trivial, folds: winner.folds, losses: r.judge.losses(unseen.Rows, r.judge.trivial(r.data.Rows, len(losses)))}
	gain, noise := r.judge.excess(trivial.losses, losses)
	result.Baseline, result.Skill = new(r.describe(trivial, winner)), gain > skillErrors*noise
	return unseen
}

// The held-out rows are cut into this many parts, each of which is answered by the choice of the others.
const parts = 10

// crossSelect answers each held-out row by the candidate that does best on other rows, among all that tried its fold.
// No row's score thus has a say in who answers it, not even through the dropping of candidates. It stands in for
// nested cross-validation, with the fits that have been made already.
func (r *race) crossSelect(folds int) *model.Unseen {
	unseen := &model.Unseen{}
	for f, fold := range r.folds[:folds] {
		field := slices.DeleteFunc(slices.Clone(r.candidates), func(c *candidate) bool { return c.err != nil || c.folds <= f })
		shared := len(field[len(field)-1].losses)
		slices.SortFunc(field, func(a, b *candidate) int { return a.order - b.order })
		var choices [parts]*candidate
		var lowest [parts]float64
		for _, c := range field {
			var others [parts]float64
			for i, loss := range c.losses[:shared] {
				for part := range parts {
					if r.judge.units[i]%parts != part {
						others[part] += loss
					}
				}
			}
			for part, loss := range others {
				if choices[part] == nil || loss < lowest[part] {
					choices[part], lowest[part] = c, loss
				}
			}
		}
		for i, row := range fold.Held {
			unseen.Add(row, choices[r.units[row]%parts].answers[f], i)
		}
	}
	return unseen
}

func (r *race) answersOf(c *candidate) *model.Unseen {
	unseen := &model.Unseen{}
	for f, fold := range r.folds[:c.folds] {
		for i, row := range fold.Held {
			unseen.Add(row, c.answers[f], i)
		}
	}
	return unseen
}

func (r *race) describe(c, winner *candidate) Trial {
	t := Trial{Name: c.family, Method: c.method, Flags: []string{}, Architecture: c.architecture, Weights: c.weights, FoldScores: []float64{}}
	if c.method != nil {
		t.Flags = append(t.Flags, settings.Flags(c.method)...)
	}
	switch {
	case c.err != nil:
		return Trial{Name: t.Name, Method: t.Method, Flags: t.Flags, FoldScores: t.FoldScores, Status: Failed, Error: c.err.Error()}
	case c.dropped:
		t.Status = Dropped
	case c.folds < len(r.folds):
		t.Status = Unfinished
	default:
		t.Status = Complete
	}
	if c.folds == 0 {
		return t
	}
	loss, spread := r.judge.estimate(c.losses)
	t.Score, t.Spread, t.Seconds = r.judge.score(loss), spread, c.spent.Seconds()/float64(c.folds)
	t.Behind, t.Noise = r.judge.excess(c.losses, winner.losses)
	t.WithinNoise = t.Behind <= 2*t.Noise
	losses := c.losses
	for _, fold := range r.folds[:c.folds] {
		t.FoldScores, losses = append(t.FoldScores, r.judge.score(stat.Mean(losses[:len(fold.Held)], nil))), losses[len(fold.Held):]
	}
	if r.judge.metric == MapError {
		_, t.MapScores = r.answersOf(c).MapScores()
	}
	return t
}

// bestOfEach returns the first trial of each name, with the trivial baseline in its place among them.
func bestOfEach(result *Result) (best []Trial) {
	for _, trial := range result.Trials {
		if !slices.ContainsFunc(best, func(t Trial) bool { return t.Name == trial.Name }) {
			best = append(best, trial)
		}
	}
	if result.Baseline == nil {
		return best
	}
	place := slices.IndexFunc(best, func(t Trial) bool { return len(t.FoldScores) == 0 || t.Behind > result.Baseline.Behind })
	if place < 0 {
		place = len(best)
	}
	return slices.Insert(best, place, *result.Baseline)
}
