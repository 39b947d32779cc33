package model

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// job is a table made ready for one method.
type job struct {
	Options
	table  *table.Table
	schema table.Schema
	usable []int // the table's rows that can be learned from
	recipe table.Recipe

	preparation *table.Preparation
	train, held examples // held has no rows when there is no validation

	trial           bool // one of many fits, whose notes and warnings nobody reads
	notes, warnings []string
}

// examples are encoded rows.
type examples struct {
	x      graph.Matrix // in the job's precision
	y      graph.Matrix // the scaled targets of a regression, in float64
	labels []int        // the classes of a classification; −1 where a row has none that is known
	rows   []int        // where each came from in its table
}

// newJob checks the settings, decides what the columns are for and encodes the rows. It changes method.
func newJob(t *table.Table, method Method, options Options) (*job, error) {
	j, err := openJob(t, method, options)
	if err != nil {
		return nil, err
	}
	if err := method.plan(j); err != nil {
		return nil, err
	}
	return j, j.prepare()
}

// openJob checks the settings and decides what the columns are for.
func openJob(t *table.Table, method Method, options Options) (*job, error) {
	if err := settings.Check(method); err != nil {
		return nil, err
	}
	if err := settings.Check(&options); err != nil {
		return nil, err
	}
	if options.Scale != "" { // or each fit of a search would find it out
		if _, err := table.ParseScaling(options.Scale); err != nil {
			return nil, settings.Errorf("%v", err)
		}
	}
	if options.ValidationTable != nil && options.Validation != nil {
		return nil, settings.Errorf("validation rows come from a share of the table or from another table, not both")
	}
	j := &job{Options: options, table: t}
	return j, j.assignColumns(method)
}

func (j *job) assignColumns(method Method) (err error) {
	roles := j.Roles()
	if err := method.roles(&roles); err != nil {
		return err
	}
	if j.schema, err = j.table.Schema(roles); err != nil {
		return err
	}
	j.notes = slices.Concat(j.table.Notes, j.schema.Notes)
	if roles.Unsupervised {
		j.usable = count(j.table.Rows())
	} else {
		j.usable = j.table.Labelled(j.schema)
	}
	if len(j.usable) == 0 {
		return fmt.Errorf("%s has no rows to train on", j.table.Name)
	}
	if missing := j.table.Rows() - len(j.usable); missing > 0 {
		j.warn("%d of %d rows have no target and were left out", missing, j.table.Rows())
	}
	for _, outlier := range table.Outliers(j.table, j.schema) {
		j.warn("%s", outlier)
	}
	return nil
}

// prepare holds out the validation rows, and fits the preparation to the others alone.
func (j *job) prepare() error {
	scaling, err := table.ParseScaling(j.Scale)
	if err != nil {
		return settings.Errorf("%v", err)
	}
	j.recipe.Inputs, j.recipe.Targets = scaling, scaling
	trainRows, heldRows, err := j.split()
	if err != nil {
		return err
	}
	if j.preparation == nil {
		if j.preparation, err = table.Fit(j.table, j.schema, trainRows, j.recipe); err != nil {
			return err
		}
	}
	if filled := j.preparation.Filled(); filled != "" {
		j.warn("%s", filled)
	}
	if j.train, err = encode(j.preparation, j.table, trainRows, j.Runtime()); err != nil {
		return err
	}
	heldTable := j.table
	if j.ValidationTable != nil {
		heldTable = j.ValidationTable
		if heldRows, err = scorableRows(j.preparation, heldTable); err != nil {
			return err
		}
	}
	if len(heldRows) > 0 {
		j.held, err = encode(j.preparation, heldTable, heldRows, j.Runtime())
	}
	return err
}

// validates reports whether there are to be validation rows.
func (j *job) validates() bool { return j.ValidationTable != nil || orZero(j.Validation) > 0 }

func (j *job) split() (train, held []int, err error) {
	if j.Validation == nil || *j.Validation == 0 {
		return j.usable, nil, nil
	}
	var strata []int
	if j.schema.Task == table.Classify {
		target, err := j.table.Column(j.schema.Targets[0])
		if err != nil {
			return nil, nil, err
		}
		strata = target.Codes(j.usable)
	}
	train, held = table.Split(len(j.usable), *j.Validation, strata, j.Random("split").Uint64())
	if len(train) == 0 || len(held) == 0 {
		return nil, nil, fmt.Errorf("the rows of %s are too few to hold out a share of %v (it has %d): give --validation another share, or a file",
			j.table.Name, *j.Validation, len(j.usable))
	}
	return pick(j.usable, train), pick(j.usable, held), nil
}

func encode(p *table.Preparation, t *table.Table, rows []int, runtime graph.Runtime) (examples, error) {
	bytes := float64(len(rows)) * float64(p.Width()) * float64(runtime.Dtype().Size())
	if err := memory.Check(bytes, fmt.Sprintf("a table of %d rows and %d inputs", len(rows), p.Width()), "use fewer rows or columns"); err != nil {
		return examples{}, err
	}
	x, err := p.Encode(t, rows, runtime.Dtype())
	if err != nil {
		return examples{}, err
	}
	e := examples{x: graph.View(x), rows: rows}
	if len(p.Targets) == 0 {
		return e, nil
	}
	y, labels, err := p.EncodeTargets(t, rows)
	if e.labels = labels; y != nil {
		e.y = graph.View(y)
	}
	return e, err
}

// targets returns what a network's outputs should be: the scaled numbers, or 1 for each row's class and 0 elsewhere.
func (j *job) targets(e examples) graph.Matrix {
	if j.schema.Task != table.Classify {
		return e.y
	}
	oneHot := graph.NewMatrix(j.Runtime().Dtype(), len(e.labels), j.preparation.Outputs())
	for row, label := range e.labels {
		if label >= 0 {
			oneHot.Set(row, label, 1)
		}
	}
	return oneHot
}

// loop returns the loop for a schedule whose epochs have been settled.
func (j *job) loop(s Schedule) trainers.Loop {
	return trainers.Loop{Epochs: s.Epochs, Goal: s.Goal, Progress: j.Progress}
}

// shuffler returns the generator that orders the rows, or nil for the file's order.
func (j *job) shuffler(s Schedule) *rand.Rand {
	if s.Order == "file" {
		return nil
	}
	return j.Random("order")
}

// note records a choice that the user should know of, and warn something that may be wrong.
func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

func (j *job) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	j.warnings = append(j.warnings, warning)
	if j.Warn != nil {
		j.Warn(warning)
	}
}

// count returns 0, 1, … n−1.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}
