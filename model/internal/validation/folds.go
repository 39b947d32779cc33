package validation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
)

// Fold is rows of a table to train on, and others to predict. Its preparation is fitted to the former alone,
// once for all the trials that prepare rows in the same way.
type Fold struct {
	Held []int

	split    resample.Fold // of the dataset's rows
	data     *Dataset
	prepared sync.Map // from a preparationKey to a func() (encodedFold, error)
}

type preparationKey struct {
	recipe     string
	precision  method.Precision
	validation float64
}

type encodedFold struct {
	job  *method.Job
	held graph.Matrix
}

// Folds returns the folds of a cross-validation under the seed of the options. There may be fewer than count.
func (d *Dataset) Folds(count int, options method.Options) ([]*Fold, error) {
	if count > len(d.Rows) {
		return nil, fmt.Errorf("%s has %d rows, which are too few for %d folds: use fewer --folds",
			d.Table.Name, len(d.Rows), count)
	}
	var folds []*Fold
	for _, split := range d.Design(d.Rows).Folds(count, options.Random(method.CrossValidation)) {
		folds = append(folds, &Fold{Held: stats.Gather(d.Rows, split.Held), split: split, data: d})
	}
	if folds == nil {
		return nil, fmt.Errorf("the rows of %s cannot be split %s: they are too few", d.Table.Name, d.Splitting().How)
	}
	return folds, nil
}

// Train lists the rows to train on.
func (f *Fold) Train() []int { return stats.Gather(f.data.Rows, f.split.Train()) }

// SearchOptions checks a method, and returns the options under which a search trains it. The folds already hold
// rows out, so no more are held out unless the options or the method's settings ask for that.
func (d *Dataset) SearchOptions(m method.Method) (method.Options, error) {
	options := d.Asked
	plan, err := d.plan(m, d.Rows, options, &method.Log{})
	if err != nil || plan.NeedsValidation || plan.CrossValidates || options.ValidationTable != nil {
		return options, err
	}
	options.Validation = cmp.Or(options.Validation, new(0.0))
	_, err = d.plan(m, d.Rows, options, &method.Log{})
	return options, err
}

// CrossValidates reports whether training the method on all the rows also predicts them out of fold.
func (d *Dataset) CrossValidates(m method.Method) bool {
	plan, err := d.plan(m, d.Rows, d.Asked, &method.Log{})
	return err == nil && plan.CrossValidates
}

// Try trains a method on the fold with at most so many threads, and predicts the held-out rows without calibration.
func (f *Fold) Try(
	ctx context.Context, m method.Method, options method.Options, threads int,
) (*Run, metrics.Predictions, error) {
	plan, err := f.data.plan(m, f.Train(), options, &method.Log{})
	if err != nil {
		return nil, metrics.Predictions{}, err
	}
	encoded, err := f.encode(plan)
	if err != nil {
		return nil, metrics.Predictions{}, err
	}
	job := *encoded.job
	job.Options = plan.Options
	run := &Run{Data: f.data, Plan: plan, Job: job.Trial(job.Train, job.Held, threads)}
	if err := run.Fit(ctx); err != nil {
		return nil, metrics.Predictions{}, err
	}
	predicted, err := run.Job.Predictor(run.Network).All(encoded.held)
	return run, predicted, err
}

func (f *Fold) encode(plan method.Plan) (encodedFold, error) {
	key := preparationKey{fmt.Sprintf("%#v", plan.Recipe), plan.Dtype, *cmp.Or(plan.Validation, new(0.0))}
	once, _ := f.prepared.LoadOrStore(key, sync.OnceValues(func() (encodedFold, error) {
		job, err := f.data.newJob(plan, f.Train(), &method.Log{})
		if err != nil {
			return encodedFold{}, err
		}
		held, err := f.data.encode(job, f.Held)
		return encodedFold{job, held.X}, err
	}))
	return once.(func() (encodedFold, error))()
}

// Release frees the encoded rows. A later trial encodes them again.
func (f *Fold) Release() { f.prepared.Clear() }

// Promote makes a fold's run ready to become a model, for when there is no time to train on all the rows.
func (r *Run) Promote() error {
	r.Job.Log, r.Job.IsTrial = r.Data.Fork(), false
	r.Job.Compute = r.Data.Asked.Compute
	r.Job.Notef("there was no time to train on all %d rows, so this is the network of one fold", len(r.Data.Rows))
	warnOfLeakage(r.Job)
	return r.encodeTestRows()
}

// wantsCrossValidation reports whether the run still lacks enough unseen rows for its score, its probabilities and
// its intervals. A --validation that the user gave, 0 included, is taken to be all that is wanted.
func (r *Run) wantsCrossValidation() bool {
	asked, held := r.Data.Asked, r.Job.Held.X.Rows
	switch {
	case r.OutOfFold != nil || r.Interrupted():
		return false
	case asked.Folds > 0:
		return true
	case r.Data.Unsupervised || r.Plan.Resumed != nil:
		return false
	case r.Plan.OverfitsValidation || r.Data.validatesOnTrainingRows():
		return true
	case asked.Validation != nil || asked.ValidationTable != nil:
		return false
	}
	return held < enoughHeldRows
}

// CheckFolds refuses, before any training, folds that were asked for and cannot be made.
func (r *Run) CheckFolds() error {
	asked := r.Data.Asked
	if asked.Folds == 0 {
		return nil
	}
	if r.Plan.Resumed != nil {
		return settings.Unused(asked, "--resume, whose model has seen every fold", "folds")
	}
	_, err := r.Data.Folds(asked.Folds, asked)
	return err
}

// CrossValidate sets the run's out-of-fold predictions, if it needs any. Each fold repeats the whole of training from
// the user's settings, with the preparation and any search, or the choices made on all the rows would leak into it.
// A fold that fails or is interrupted leaves the run without: its own network is no worse for that.
func (r *Run) CrossValidate(ctx context.Context, m method.Method) {
	d := r.Data
	if !r.wantsCrossValidation() {
		return
	}
	if d.Asked.Folds == 0 && len(d.Rows) < minRowsForFolds {
		r.Job.Notef("%d rows are too few to score on unseen ones, so the training scores may be far too good", len(d.Rows))
		return
	}
	start := time.Now()
	outOfFold, err := d.crossValidate(ctx, m, r.Job.Validation)
	r.OutOfFold, r.ValidationTime = outOfFold, time.Since(start)
	if err != nil && ctx.Err() == nil {
		r.Job.Warnf("there is no cross-validated score, as a fold failed: %v", err)
	}
}

func (d *Dataset) crossValidate(ctx context.Context, m method.Method, validation *float64) (*method.OutOfFold, error) {
	options := d.Asked
	options.Validation = validation
	folds, err := d.Folds(cmp.Or(options.Folds, method.DefaultFolds), options)
	if err != nil {
		return nil, err
	}
	if options.Folds == 0 {
		held := 0
		folds = slices.DeleteFunc(folds, func(f *Fold) bool {
			held += len(f.Held)
			return held-len(f.Held) >= enoughHeldRows
		})
	}
	predictions := make([]metrics.Predictions, len(folds))
	threads := max(1, parallel.Cores(options.Threads)/len(folds))
	err = parallel.Run(ctx, len(folds), options.Threads, func(ctx context.Context, i int) error {
		defer folds[i].Release()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		run, predicted, err := folds[i].Try(ctx, m, options, threads)
		if err == nil && run.Interrupted() {
			return context.Canceled
		}
		predictions[i] = predicted
		return err
	})
	if err != nil {
		return nil, err
	}
	all := &method.OutOfFold{}
	for i, fold := range folds {
		all.Add(i, fold.Held, predictions[i])
	}
	return all, nil
}

// Correction returns the factor on the standard error of a score over so many rows, held out in so many folds.
// The folds share training rows, so their errors are not independent. It is √(1 + folds·n₂/n₁) for n₂ held-out rows
// and n₁ training rows in a fold (Nadeau and Bengio, 2003), which is 1.5 for five folds.
func (d *Dataset) Correction(heldRows, folds int) float64 {
	trainRows := len(d.Rows) - heldRows/folds
	return math.Sqrt(1 + float64(heldRows)/float64(max(trainRows, 1)))
}
