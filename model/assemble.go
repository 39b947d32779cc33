package model

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/model/internal/validation"
	"github.com/gnn/gnn/table"
)

// Assemble makes a model of a trained network: it calibrates the probabilities, sizes the intervals and records the
// scores. It is the last step of [Train], and is exported for package selection.
func Assemble(ctx context.Context, run *validation.Run) (*Model, error) {
	m, err := newModel(ctx, run)
	if err != nil {
		return nil, err
	}
	var seen *resample.Record
	tasks := []func(){func() { err = m.assess(run) }, func() { seen = run.Seen() }}
	parallel.For(len(tasks), run.Job.Threads, func(i int) { tasks[i]() })
	if err != nil {
		return nil, err
	}
	m.Seen = seen
	m.Training.Notes, m.Training.Warnings = run.Job.Notes, run.Job.Warnings
	return m, nil
}

// assess calibrates and scores the model.
func (m *Model) assess(run *validation.Run) error {
	unseen, err := m.unseenRows(run)
	if err != nil {
		return err
	}
	if err := m.calibrate(run, unseen); err != nil {
		return err
	}
	if err := m.recordScores(run); err != nil {
		return err
	}
	if unseen != nil {
		run.Data.WarnOfSplit(run.Job.Log)
		if err := m.recordUnseen(run, unseen); err != nil {
			return err
		}
	}
	m.warnOfScores(run.Job.Log)
	return nil
}

// newModel returns the run's network as a model that is not yet calibrated or scored.
func newModel(ctx context.Context, run *validation.Run) (m *Model, err error) {
	job := run.Job
	m = &Model{
		Method: run.Settings, Options: storedOptions(run), Preparation: job.Preparation, Network: run.Network,
		Baseline: job.Train.Baseline(job.Preparation),
		Training: Training{
			Result: run.Result, Trace: run.Trace,
			Data: job.Table.Name, Duration: run.Duration, Analysis: run.ValidationTime,
			Rows: len(job.Train.Rows), Ignored: job.Schema.Ignored,
			TrainRows: job.Train.Rows, HeldRows: job.Held.Rows, TestRows: run.Test.Rows, splits: splitsOf(run),
		},
	}
	if job.ValidationTable == nil {
		m.Training.Rows += len(job.Held.Rows)
	}
	if run.Analyse != nil {
		start := time.Now()
		m.Method, err = run.Analyse(ctx, job)
		m.Training.Analysis += time.Since(start)
	}
	return m, err
}

// storedOptions returns the options that train and cross-validate the same model again.
func storedOptions(run *validation.Run) Options {
	options := run.Job.Options
	options.ValidationTable, options.TestTable, options.Progress, options.Warn = nil, nil, nil, nil
	options.Tracing = Tracing{}
	switch {
	case run.OutOfFold == nil:
	case run.SearchEstimate != nil && !run.Plan.CrossValidates:
		options.Folds = cmp.Or(options.Folds, method.DefaultFolds)
	case options.Folds == 0:
		options.Validation = run.Data.Asked.Validation // a given fraction would turn cross-validation off
	}
	if run.SearchEstimate != nil {
		options.Repeats = 0
	}
	return options
}

// splitsOf keeps only lists of rows, so that a model does not hold on to its table.
func splitsOf(run *validation.Run) func() []Split {
	count := run.Data.Table.Rows()
	parts := map[string][]int{"train": run.Job.Train.Rows, "test": run.Data.TestRows}
	if run.Job.ValidationTable == nil {
		parts["validation"] = run.Job.Held.Rows
	}
	var heldRows, folds []int
	if run.OutOfFold != nil {
		heldRows, folds = run.OutOfFold.Rows, run.OutOfFold.Folds
	}
	return func() []Split {
		splits := slices.Repeat([]Split{{Part: "unused"}}, count)
		for part, rows := range parts {
			for _, row := range rows {
				splits[row].Part = part
			}
		}
		for i, row := range heldRows {
			splits[row].Fold = folds[i] + 1
		}
		return splits
	}
}

// unseenRows are rows that were predicted by a network that did not train on them.
type unseenRows struct {
	metrics.Outcomes
	table     *table.Table
	rows      []int
	design    resample.Design
	units     []int
	splitting validation.Splitting
}

// unseenRows returns the out-of-fold rows, or else the validation rows, or nil.
func (m *Model) unseenRows(run *validation.Run) (u *unseenRows, err error) {
	job := run.Job
	u = &unseenRows{table: job.Table}
	switch {
	case run.OutOfFold != nil:
		u.rows = run.OutOfFold.Rows
		u.Targets, u.Predicted = m.targets(), run.OutOfFold.Predicted
		u.Actual, err = run.Data.Truth(m.Preparation, u.rows, run.OutOfFold.Folds)
	case job.Held.X.Rows > 0:
		u.rows = job.Held.Rows
		u.Outcomes, err = job.Predictor(m.Network).Outcomes(job.Held, m.Baseline)
	default:
		return nil, nil
	}
	if run.OutOfFold == nil && job.ValidationTable != nil {
		u.table, u.splitting.How = job.ValidationTable, "in "+job.ValidationTable.Name
		u.design, u.units = resample.Design{Rows: len(u.rows)}, job.Random("units").Perm(len(u.rows))
	} else {
		u.design, u.units, u.splitting = job.Design(u.rows), run.Data.Units(u.rows), run.Data.Splitting()
	}
	return u, err
}

// calibrate chooses the calibration, unless it was given, and applies it to the unseen rows, which may be nil.
// Without those, a network whose own probabilities are sound is left alone.
func (m *Model) calibrate(run *validation.Run, unseen *unseenRows) error {
	switch {
	case m.Preparation.Task != table.Classify || m.IsMap() || m.Options.Calibrate != nil:
	case unseen != nil && unseen.Predicted.Probabilities != nil:
		m.Options.Calibrate = method.FitCalibration(unseen.Outcomes)
	case run.NeedsCalibration:
		own, err := run.Job.Predictor(m.Network).Outcomes(run.Job.Train, m.Baseline)
		if err != nil {
			return err
		}
		m.Options.Calibrate = method.FitCalibration(own)
	default:
		m.Options.Calibrate = method.Uncalibrated()
	}
	if unseen != nil && run.SearchEstimate == nil {
		unseen.Predicted = m.Options.Calibrate.Apply(unseen.Predicted)
	}
	return nil
}

func (m *Model) recordScores(run *validation.Run) error {
	predictor := m.newPredictor()
	score := func(e method.Examples) (*Scores, error) {
		if e.X.Rows == 0 {
			return nil, nil
		}
		outcomes, err := predictor.Outcomes(e, m.Baseline)
		if err != nil {
			return nil, err
		}
		scores, err := outcomes.Scores()
		return &scores, err
	}
	train, err := score(run.Job.Train)
	if err != nil {
		return err
	}
	m.Training.Train = *train
	if m.Training.Validation, err = score(run.Job.Held); err != nil {
		return err
	}
	m.Training.Test, err = score(run.Test)
	return err
}

// recordUnseen keeps what the unseen rows say of new ones: the score to expect, and the sizes of the errors.
func (m *Model) recordUnseen(run *validation.Run, unseen *unseenRows) error {
	if run.OutOfFold != nil {
		scores, err := unseen.Scores()
		if err != nil {
			return err
		}
		m.Training.CrossValidation, m.Training.OutOfFold = &scores, &unseen.Outcomes
	}
	if estimate := m.estimate(run, unseen); estimate.IsDefined() {
		m.Training.Expected = &Expected{Estimate: estimate, Rows: len(unseen.rows), Split: unseen.splitting}
	}
	if m.checkIntervals() != nil {
		return nil
	}
	return m.sizeIntervals(unseen)
}

func (m *Model) estimate(run *validation.Run, unseen *unseenRows) metrics.Estimate {
	if run.SearchEstimate != nil {
		return *run.SearchEstimate
	}
	metric := m.trainingMetric()
	if m.Options.Metric == "" && metric == metrics.AUC && math.IsNaN(metric.Score(unseen.Outcomes)) {
		metric = metrics.Accuracy // the unseen rows are all of one class
	}
	correction := 1.0
	if run.OutOfFold != nil {
		correction = run.Data.Correction(len(unseen.rows), slices.Max(run.OutOfFold.Folds)+1)
	}
	return metric.Estimate(unseen.Outcomes, unseen.units, correction, m.Options.Random("skill"))
}
