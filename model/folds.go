package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

// Data is a table on which many networks are to be trained, as package selection does. The roles of its columns
// and the task are decided once, on the whole table. Its methods are safe to call from many goroutines.
type Data struct {
	Table  *table.Table
	Schema table.Schema
	Rows   []int // those that can be learned from

	opened job
}

// NewData decides what the columns are for, for methods like the given one.
func NewData(t *table.Table, like Method, options Options) (*Data, error) {
	for _, name := range []string{"resume", "weights"} {
		if err := settings.Unused(like, "cross-validation, whose folds must start afresh", name); err != nil {
			return nil, err
		}
	}
	j, err := openJob(t, CopyMethod(like), options)
	if err != nil {
		return nil, err
	}
	if _, isMap := like.(*SOM); isMap {
		err = j.leaveOutBlankRows()
	}
	return &Data{Table: t, Schema: j.schema, Rows: j.usable, opened: *j}, err
}

// plan returns a job for some of the rows, and the copy of the method that goes with it.
// No rows are held out of it, unless the options or the method's settings ask for that.
func (d *Data) plan(method Method, rows []int) (*job, Method, error) {
	j := d.opened
	j.usable, j.notes, j.warnings = slices.Clone(rows), slices.Clone(j.notes), slices.Clone(j.warnings)
	if method = CopyMethod(method); j.ValidationTable == nil && !anySet(method, "patience", "prune", "refine") {
		j.Validation = cmp.Or(j.Validation, new(0.0))
	}
	if err := settings.Check(method); err != nil {
		return nil, nil, err
	}
	return &j, method, method.plan(&j)
}

func anySet(method Method, names ...string) bool {
	return slices.ContainsFunc(settings.Fields(method), func(f settings.Field) bool { return f.IsSet() && slices.Contains(names, f.Name) })
}

// Check returns an error if the method's settings conflict with each other or with the table.
func (d *Data) Check(method Method) error {
	_, _, err := d.plan(method, d.Rows)
	return err
}

// Train fits a network to all the rows, as [Train] does. Its cross-validated scores and its intervals come from unseen.
func (d *Data) Train(ctx context.Context, method Method, unseen *Unseen) (*Model, error) {
	j, method, err := d.plan(method, d.Rows)
	if err != nil {
		return nil, err
	}
	if err := j.prepare(); err != nil {
		return nil, err
	}
	j.warnOfGiveaways()
	m, err := j.fit(ctx, method)
	if err != nil {
		return nil, err
	}
	return m, j.finish(ctx, m, unseen)
}

// Fold is rows to train on, and others to answer. Its preparation is fitted to the former alone, once for all its trials.
type Fold struct {
	Train, Held []int

	data     *Data
	prepared sync.Map // for each way to prepare the rows, a func() (*encodedFold, error)
}

type encodedFold struct {
	preparation *table.Preparation
	train, held examples
	unseen      graph.Matrix
}

// Fold returns a fold of the given rows of the table, which must be in rising order.
func (d *Data) Fold(train, held []int) *Fold { return &Fold{Train: train, Held: held, data: d} }

// Trial is a network that was trained on a fold.
type Trial struct {
	Answers Answers // for the fold's held rows
	// Draft is not analysed or scored: see [Trial.Finish].
	Draft *Model

	job *job
}

// Try trains on the fold with at most so many threads, and answers its held rows. It is interrupted as [Train] is.
func (f *Fold) Try(ctx context.Context, method Method, threads int) (*Trial, error) {
	j, method, err := f.data.plan(method, f.Train)
	if err != nil {
		return nil, err
	}
	j.Threads, j.Progress, j.Warn, j.trial = threads, nil, nil, true
	rows, err := f.encode(*j)
	if err != nil {
		return nil, err
	}
	j.preparation, j.train, j.held = rows.preparation, rows.train, rows.held
	trial := &Trial{job: j}
	if trial.Draft, err = j.fit(ctx, method); err != nil {
		return nil, err
	}
	trial.Answers, err = trial.Draft.answer(rows.unseen)
	return trial, err
}

func (f *Fold) encode(j job) (*encodedFold, error) {
	way := fmt.Sprint(j.Scale, j.Dtype, j.recipe.KeepMissing, orZero(j.Validation))
	once, _ := f.prepared.LoadOrStore(way, sync.OnceValues(func() (*encodedFold, error) {
		if err := j.prepare(); err != nil {
			return nil, err
		}
		unseen, err := j.preparation.Encode(j.table, f.Held, j.Runtime().Dtype())
		if err != nil {
			return nil, err
		}
		return &encodedFold{j.preparation, j.train, j.held, graph.View(unseen)}, nil
	}))
	return once.(func() (*encodedFold, error))()
}

// Release frees the encoded rows. A later trial encodes them again.
func (f *Fold) Release() { f.prepared.Clear() }

// Finish makes a whole model of the trial's network, for when there is no time to train on all the rows.
// It may be called once.
func (t *Trial) Finish(ctx context.Context, d *Data, unseen *Unseen) (*Model, error) {
	j, draft := t.job, t.Draft
	j.warnings, j.Warn = slices.Clone(d.opened.warnings), d.opened.Warn
	j.note("there was no time to train on all %d rows, so this is the network of one fold", len(d.Rows))
	j.warnOfGiveaways()
	m := &Model{
		Method: draft.Method, Options: draft.Options, Preparation: draft.Preparation, Network: draft.Network,
		Baseline: draft.Baseline, Training: draft.Training,
	}
	m.Options.Compute = d.opened.Compute
	return m, j.finish(ctx, m, unseen)
}
