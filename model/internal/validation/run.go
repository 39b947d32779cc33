package validation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Run is one training of one network.
type Run struct {
	Data *Dataset
	Plan method.Plan
	Job  *method.Job
	method.Fitted
	Duration time.Duration // of the fit alone

	// Test holds the rows that only score, if there are any.
	Test method.Examples
	// SearchEstimate is set for the winner of a search. The out-of-fold predictions are then those of the search,
	// and are already calibrated.
	SearchEstimate *metrics.Estimate
	// ValidationTime is how long cross-validation took.
	ValidationTime time.Duration
}

// plan checks a method against some of the rows, under the given options.
func (d *Dataset) plan(m method.Method, rows []int, options method.Options, log *method.Log) (method.Plan, error) {
	m, err := Checked(m)
	if err != nil {
		return method.Plan{}, err
	}
	plan, err := m.Plan(&method.Problem{Asked: options, Table: d.Table, Schema: d.Schema, Rows: rows, Log: log})
	if err != nil {
		return plan, err
	}
	if plan.Fit == nil {
		return plan, fmt.Errorf("the plan of the method %s has no Fit", m.Name())
	}
	if d.weights != nil && !plan.UsesRowWeights {
		return plan, settings.Unused(options, "the method "+m.Name(), "row-weights")
	}
	if !plan.Traces {
		if err := settings.Unused(options.Tracing, "the method "+m.Name(), "trace"); err != nil {
			return plan, err
		}
	}
	plan.Options = plan.WithDefaults(method.StandardScale, method.Float64, 0)
	scaling, err := table.ParseScaling(string(plan.Scale))
	plan.Recipe.Targets = scaling
	if !plan.Recipe.Inputs.None {
		plan.Recipe.Inputs = scaling
	}
	return plan, err
}

// Prepare plans a method's training on all the rows, and encodes them.
func (d *Dataset) Prepare(m method.Method, options method.Options) (*Run, error) {
	log := d.Fork()
	plan, err := d.plan(m, d.Rows, options, log)
	if err != nil {
		return nil, err
	}
	job, err := d.newJob(plan, d.Rows, log)
	if err != nil {
		return nil, err
	}
	if err := plan.Calibrate.Check(len(job.Preparation.Classes())); err != nil {
		return nil, err
	}
	if filled := job.Preparation.Filled(); filled != "" {
		job.Warnf("%s", filled)
	}
	warnOfLeakage(job)
	run := &Run{Data: d, Plan: plan, Job: job}
	return run, run.encodeTestRows()
}

// encodeTestRows comes before training, so that a fault in a table of test rows costs no time.
func (r *Run) encodeTestRows() (err error) {
	if r.Data.TestRows != nil {
		r.Test, err = r.Data.encode(r.Job, r.Data.TestRows)
	} else if other := r.Data.Asked.TestTable; other != nil {
		r.Test, err = r.Data.encodeOther(r.Job, r.Plan.Resumed, "test", other)
	}
	return err
}

// newJob holds out the validation rows, and fits the preparation to the others alone.
func (d *Dataset) newJob(plan method.Plan, rows []int, log *method.Log) (*method.Job, error) {
	job := &method.Job{Options: plan.Options, Table: d.Table, Schema: d.Schema, Design: d.Design, Log: log}
	if plan.Recipe.DateCycles && plan.Resumed == nil {
		job.Schema = d.withDates
		log.Notes = slices.DeleteFunc(log.Notes, func(note string) bool {
			return slices.Contains(d.Schema.Notes, note) && !slices.Contains(d.withDates.Notes, note)
		})
	}
	train, held, err := d.splitValidation(plan, rows, log)
	if err != nil {
		return nil, err
	}
	switch {
	case plan.Resumed != nil:
		job.Preparation = plan.Resumed.Preparation
	case plan.Preparation != nil:
		job.Preparation = plan.Preparation
	default:
		job.Preparation, err = table.Fit(d.Table, job.Schema, train, plan.Recipe)
	}
	if err != nil {
		return nil, err
	}
	if job.Train, err = d.encode(job, train); err != nil {
		return nil, err
	}
	if plan.ValidationTable != nil {
		job.Held, err = d.encodeOther(job, plan.Resumed, "validation", plan.ValidationTable)
	} else if len(held) > 0 {
		job.Held, err = d.encode(job, held)
	}
	return job, err
}

func (d *Dataset) splitValidation(plan method.Plan, rows []int, log *method.Log) (train, held []int, err error) {
	if plan.Resumed != nil && d.TestRows != nil && slices.Contains(d.uses(plan.Resumed, d.TestRows), resample.Trained) {
		return nil, nil, settings.Errorf(
			"the resumed model has trained on rows that --test would hold out: give --test a file",
		)
	}
	if plan.ValidationTable != nil || !plan.Validates() {
		return rows, nil, nil
	}
	random := rand.New(rand.NewPCG(plan.Random("split").Uint64(), 0))
	if plan.Resumed == nil {
		return d.holdOut(rows, "validation", *plan.Validation, random)
	}
	split := d.Design(rows).HoldOutAgain(*plan.Validation, d.uses(plan.Resumed, rows), random)
	if len(split.Held) == 0 || len(split.Train) == 0 {
		log.Warnf("no row is held out, as the resumed model may have trained on each: give --validation a file of new rows")
		return rows, nil, nil
	}
	return stats.Gather(rows, split.Train), stats.Gather(rows, split.Held), nil
}

// uses returns what the earlier training did with each of some rows.
func (d *Dataset) uses(resumed *method.Checkpoint, rows []int) []resample.Use {
	uses := make([]resample.Use, len(rows))
	for i, fingerprint := range d.fingerprints(rows) {
		uses[i] = resumed.Seen.Use(fingerprint)
	}
	return uses
}

func (d *Dataset) fingerprints(rows []int) []uint64 {
	return fingerprints(d.hashed(d.recordedColumns()), rows)
}

// recordedColumns returns the targets and some of the inputs, by which a model's record knows its rows. Leaving inputs
// out can only make a new row pass for one that was trained on, which is safe.
func (d *Dataset) recordedColumns() []*table.Column {
	inputs := slices.SortedFunc(slices.Values(d.inputs), compareScattered)
	return slices.Concat(inputs[:min(len(inputs), maxHashedInputs)], d.targets)
}

// Seen returns the record of the rows that the run's network has trained on. It is nil if the method cannot resume,
// or if the run went on from a model that kept no record.
func (r *Run) Seen() *resample.Record {
	var before *resample.Record
	if r.Plan.Resumed != nil {
		before = r.Plan.Resumed.Seen
	}
	if !r.Plan.Resumable || r.Plan.Resumed != nil && before == nil {
		return nil
	}
	var held []int
	if r.Job.ValidationTable == nil {
		held = r.Job.Held.Rows
	}
	return before.With(r.Data.fingerprints(r.Job.Train.Rows), r.Data.fingerprints(held))
}

func (d *Dataset) encode(job *method.Job, rows []int) (method.Examples, error) {
	return encodeWeighted(job.Preparation, d.Table, rows, d.weights, job.Runtime())
}

// Fit trains the network.
func (r *Run) Fit(ctx context.Context) (err error) {
	start := time.Now()
	r.Fitted, err = r.Plan.Fit(ctx, r.Job)
	r.Duration = time.Since(start)
	switch {
	case err != nil:
		return err
	case r.Network == nil || r.Settings == nil:
		return errors.New("the method's Fit returned no network, or no settings")
	case !AllFinite(r.Network.Params()):
		return fmt.Errorf("%w: the weights are not finite",
			&trainers.DivergedError{Epoch: r.Result.Epochs, Loss: r.Result.Loss})
	}
	return r.checkOutputs()
}

// checkOutputs holds a method to its side of the contract.
func (r *Run) checkOutputs() error {
	_, isMap := r.Network.(method.Map)
	b, _, out := r.Job.Predictor(r.Network).Graph(1)
	switch task := r.Data.Schema.Task; {
	case b.Err() != nil:
		return b.Err()
	case r.Data.Reconstructs && out.ReconstructionError != nil && out.Anomaly != nil:
		return nil
	case r.Data.Unsupervised != isMap:
		return errors.New("a network must be a map if, and only if, its method needs no target")
	case isMap:
		return nil
	case task == table.Classify && (out.Class == nil || out.Probabilities == nil):
		return errors.New("the outputs of a classifier must have a Class, and Probabilities or Scores")
	case task == table.Regress && out.Values == nil:
		return errors.New("the outputs of a regression must have Values")
	}
	return nil
}

// Interrupted reports whether the context ended the fit early.
func (r *Run) Interrupted() bool { return r.Result.Stop == trainers.StopInterrupted }

// AllFinite reports whether no weight is NaN or infinite.
func AllFinite(params []*graph.Param) bool {
	isFaulty := func(weight float64) bool { return !stats.IsFinite(weight) }
	return !slices.ContainsFunc(params, func(p *graph.Param) bool { return slices.ContainsFunc(p.Data(), isFaulty) })
}
