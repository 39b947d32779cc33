package method

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Job is the encoded rows that a method trains on. Many jobs may share the same rows, so they must not be changed.
type Job struct {
	Options     // with the plan's choices
	Table       *table.Table
	Schema      table.Schema
	Preparation *table.Preparation
	Train       Examples
	Held        Examples // the validation rows; there may be none

	// Design says how some rows of the table depend on one another. Every split of the training rows must come
	// from it, as in job.Design(job.Train.Rows).Folds(5, random).
	Design func(rows []int) resample.Design
	// IsTrial says that this is one fit of many, whose notes and warnings nobody reads.
	IsTrial bool
	*Log
}

// Trial returns a job for one fit of a search, on other rows and with at most so many threads.
func (j *Job) Trial(train, held Examples, threads int) *Job {
	trial := *j
	trial.Train, trial.Held = train, held
	trial.Threads, trial.Progress = threads, nil
	trial.IsTrial, trial.Log = true, &Log{}
	return &trial
}

// Targets returns what a network's outputs should be: the scaled numbers, or 1 for each row's class and 0 elsewhere.
func (j *Job) Targets(e Examples) graph.Matrix {
	if j.Schema.Task != table.Classify {
		return e.Y
	}
	oneHot := graph.NewUnpadded(j.Runtime().Dtype(), len(e.Labels), j.Preparation.Outputs())
	for row, label := range e.Labels {
		if label >= 0 {
			oneHot.Set(row, label, 1)
		}
	}
	return oneHot
}

// Loop returns the training loop for a schedule whose epochs have been chosen.
func (j *Job) Loop(s Schedule) trainers.Loop {
	return trainers.Loop{Epochs: max(s.Epochs, 0), Goal: s.Goal, Progress: j.Progress}
}

// Shuffler returns the generator that orders the rows, or nil for the file's order.
func (j *Job) Shuffler(s Schedule) *rand.Rand {
	if s.Order == FileOrder {
		return nil
	}
	return j.Random("order")
}

// Predictor returns what predicts with a network of this job. Its probabilities are not calibrated.
func (j *Job) Predictor(network Network) *Predictor {
	return &Predictor{Network: network, Preparation: j.Preparation, Runtime: j.Runtime(), Calibration: Uncalibrated()}
}

// Score scores a network on some of the job's rows.
func (j *Job) Score(network Network, e Examples) (metrics.Scores, error) {
	outcomes, err := j.Predictor(network).Outcomes(e, j.Train.Baseline(j.Preparation))
	if err != nil {
		return metrics.Scores{}, err
	}
	return outcomes.Scores()
}

// ExplainDivergence adds what to try to an error of divergence. The rate is 0 for a trainer that has none.
func (j *Job) ExplainDivergence(err error, rate float64) error {
	_, diverged := errors.AsType[*trainers.DivergedError](err)
	smaller := min(rate/10, 0.01)
	switch {
	case !diverged:
		return err
	case rate == 0:
		return fmt.Errorf("%w: check the table for extreme values, and use --scale standard", err)
	case j.Scale == NoScale:
		return fmt.Errorf("%w: try --scale standard, or a smaller rate such as --lr %.1g", err, smaller)
	}
	return fmt.Errorf("%w: try a smaller rate, such as --lr %.1g", err, smaller)
}

// Log collects what the user should be told.
type Log struct {
	Notes, Warnings []string
	OnWarning       func(string) // may be nil
}

// Notef records a choice that the user should know of.
func (l *Log) Notef(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

// Warnf records something that may be wrong.
func (l *Log) Warnf(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	l.Warnings = append(l.Warnings, warning)
	if l.OnWarning != nil {
		l.OnWarning(warning)
	}
}

// Fork returns a log that starts with this one's entries.
func (l *Log) Fork() *Log {
	return &Log{Notes: slices.Clone(l.Notes), Warnings: slices.Clone(l.Warnings), OnWarning: l.OnWarning}
}
