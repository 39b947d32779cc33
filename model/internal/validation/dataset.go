// Package validation trains a method on a table in a way that gives honest scores. It decides which rows depend on
// one another, holds rows out accordingly, and fits the preparation to the others alone.
package validation

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/table"
)

// Dataset is a table on which one network or many are to be trained. The roles of its columns and its task are
// decided once, on the whole table. Its methods are safe to call from many goroutines.
type Dataset struct {
	method.Problem       // whose Rows leave out the test rows
	TestRows       []int // of the table, if the options ask for a fraction
	Unsupervised   bool
	Reconstructs   bool // the models are autoencoders, and so unsupervised

	// withDates is the schema for a method that learns from dates: see [table.Recipe.DateCycles].
	withDates       table.Schema
	inputs, targets []*table.Column
	weights         []float64 // for each row of the table; nil if all count alike
	position        []int     // of each usable row of the table in the design; nil if all are usable
	design          func() design
	overlaps        sync.Map // from a table of validation or test rows to a func() (overlap, error)
}

// Open checks the settings, and decides what the columns are for, for methods like the given one.
func Open(t *table.Table, like method.Method, options method.Options) (*Dataset, error) {
	if t == nil {
		return nil, errors.New("there is no table to train on")
	}
	like, err := Checked(like)
	if err != nil {
		return nil, err
	}
	if err := checkOptions(t, &options); err != nil {
		return nil, err
	}
	const minRowsToSplit = 4 // a preset's 15% of fewer rows rounds to none
	chooser, chooses := like.(method.SplitChooser)
	if chooses && t.Rows() >= minRowsToSplit {
		options = chooser.ChooseSplit(options)
	}
	d := &Dataset{Problem: method.Problem{Asked: options, Table: t, Log: &method.Log{OnWarning: options.Warn}}}
	if err := d.assignColumns(like); err != nil {
		return nil, err
	}
	if err := d.chooseRows(); err != nil {
		return nil, err
	}
	if err := d.checkMetric(); err != nil {
		return nil, err
	}
	for _, outlier := range table.Outliers(d.Table, d.Schema) {
		d.Warnf("%s", outlier)
	}
	return d, d.setAsideTestRows()
}

// Checked returns a copy of the method with its settings checked and their aliases replaced.
func Checked(m method.Method) (method.Method, error) {
	value := reflect.ValueOf(m)
	if value.Kind() != reflect.Pointer || value.IsNil() || value.Elem().Kind() != reflect.Struct {
		return nil, settings.Errorf("the method must be a pointer to its settings, such as &model.MLP{}")
	}
	m = method.Clone(m)
	return m, settings.Check(m)
}

func checkOptions(t *table.Table, options *method.Options) error {
	if err := settings.Check(options); err != nil {
		return err
	}
	if err := options.Tracing.Check(); err != nil {
		return err
	}
	if options.ValidationTable != nil && options.Validation != nil {
		return settings.Errorf("validation rows come from a fraction of the table or from another table, not both")
	}
	if options.TestTable != nil && options.Test != 0 {
		return settings.Errorf("test rows come from a fraction of the table or from another table, not both")
	}
	return checkSplitting(t, *options)
}

// assignColumns keeps the columns of groups and of weights from being learned from, unless they were named for that.
func (d *Dataset) assignColumns(like method.Method) (err error) {
	roles := d.Asked.Roles()
	if namesColumn(d.Table, d.Asked.Group) && !d.hasRole(d.Asked.Group) {
		roles.ID = append(slices.Clip(roles.ID), d.Asked.Group)
	}
	if d.Asked.RowWeights != "" && !d.hasRole(d.Asked.RowWeights) {
		roles.Ignore = append(slices.Clip(roles.Ignore), d.Asked.RowWeights)
	}
	if chooser, chooses := like.(method.RoleChooser); chooses {
		if roles, err = chooser.ChooseRoles(roles); err != nil {
			return err
		}
	}
	d.Unsupervised = roles.Unsupervised
	if roles.Literal {
		d.Table = d.Table.WithoutCodes()
	}
	if reconstructor, can := like.(method.Reconstructor); can {
		d.Reconstructs = reconstructor.Reconstructs()
	}
	if d.Schema, err = d.Table.Schema(roles); err != nil {
		return err
	}
	d.withDates = d.Schema
	if slices.ContainsFunc(d.Table.Columns, func(c *table.Column) bool { return c.Kind == table.Date }) {
		roles.DateInputs = true
		if d.withDates, err = d.Table.Schema(roles); err != nil {
			return err
		}
	}
	d.Notes = slices.Concat(d.Table.Notes, d.Schema.Notes)
	if d.inputs, err = columnsNamed(d.Table, d.Schema.Inputs); err != nil {
		return err
	}
	d.targets, err = columnsNamed(d.Table, d.Schema.Targets)
	return err
}

func (d *Dataset) hasRole(name string) bool {
	wanted, _ := d.Table.Column(name) // a wrong name is reported with the other roles
	c := d.Asked.Columns
	return slices.ContainsFunc(slices.Concat(c.Target, c.Inputs, c.ID, c.Ignore), func(other string) bool {
		column, err := d.Table.Column(other)
		return err == nil && column == wanted
	})
}

func columnsNamed(t *table.Table, names []string) (columns []*table.Column, err error) {
	columns = make([]*table.Column, len(names))
	for i, name := range names {
		if columns[i], err = t.Column(name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// chooseRows finds the rows that can be learned from, and sets up their design.
func (d *Dataset) chooseRows() (err error) {
	if d.Unsupervised {
		d.Rows, err = d.rowsWithInputs()
	} else {
		d.Rows = d.Table.Labelled(d.Schema)
		if missing := d.Table.Rows() - len(d.Rows); missing > 0 && len(d.Rows) > 0 {
			d.Warnf("%d of %d rows have no target and were left out", missing, d.Table.Rows())
		}
	}
	if err != nil {
		return err
	}
	if d.Asked.RowWeights != "" {
		if d.Rows, d.weights, err = weighRows(d.Table, d.Asked.RowWeights, d.Rows); err != nil {
			return err
		}
		d.warnOfUnevenWeights()
	}
	rows := d.Rows
	if len(rows) == 0 {
		return fmt.Errorf("%s has no rows to train on", d.Table.Name)
	}
	if len(rows) < d.Table.Rows() {
		d.position = make([]int, d.Table.Rows())
		for i, row := range rows {
			d.position[row] = i
		}
	}
	given, err := d.givenDesign(rows)
	// Training that holds nothing out never pays for the search.
	d.design = sync.OnceValue(func() design { return d.completeDesign(given, rows) })
	return err
}

// warnOfUnevenWeights goes by Kish's effective sample size, (Σw)²/Σw².
func (d *Dataset) warnOfUnevenWeights() {
	weights := d.Weights(d.Rows)
	effective := floats.Sum(weights) * floats.Sum(weights) / floats.Dot(weights, weights)
	if effective < min(minRowsForFolds, float64(len(weights))/10) {
		d.Warnf("the weights in %q are so uneven that the %d rows count as about %.0f: check it for extreme values",
			d.Asked.RowWeights, len(weights), effective)
	}
}

// rowsWithInputs leaves out the rows that have no input at all, since nothing can be said of them.
func (d *Dataset) rowsWithInputs() ([]int, error) {
	all := stats.Sequence(d.Table.Rows())
	blank := slices.Clone(all)
	for _, column := range d.inputs {
		blank = slices.DeleteFunc(blank, func(row int) bool { return !column.Missing(row) })
	}
	switch len(blank) {
	case 0:
		return all, nil
	case len(all):
		return nil, fmt.Errorf("every input of %s is blank", d.Table.Name)
	case 1:
		d.Warnf("row %d (line %d) is blank in every input and was left out", blank[0]+1, d.Table.Line(blank[0]))
	default:
		d.Warnf("%d rows are blank in every input and were left out; the first is row %d (line %d)",
			len(blank), blank[0]+1, d.Table.Line(blank[0]))
	}
	return slices.DeleteFunc(all, func(row int) bool {
		_, found := slices.BinarySearch(blank, row)
		return found
	}), nil
}

// weighRows reads a column of row weights. It returns those of the rows whose weight is above 0, and a weight for
// each row of the table, scaled so that the mean over the returned rows is 1.
func weighRows(t *table.Table, name string, rows []int) (counted []int, weights []float64, err error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, nil, err
	}
	weights = column.Floats()
	for _, row := range rows {
		if column.Kind != table.Number || math.IsNaN(weights[row]) || weights[row] < 0 {
			return nil, nil, fmt.Errorf("line %d has the row weight %q in the column %q: give a number of 0 or more",
				t.Line(row), column.Text(row), column.Name)
		}
		if weights[row] > 0 {
			counted = append(counted, row)
		}
	}
	if counted == nil {
		return nil, nil, fmt.Errorf("no row of %s has a weight above 0 in the column %q", t.Name, column.Name)
	}
	// The largest weight is taken out first, so that the sum cannot overflow.
	floats.Scale(1/floats.Max(stats.Gather(weights, counted)), weights)
	floats.Scale(float64(len(counted))/floats.Sum(stats.Gather(weights, counted)), weights)
	return counted, weights, nil
}

// Kind returns what the dataset's models predict.
func (d *Dataset) Kind() metrics.Kind {
	if d.Reconstructs {
		return metrics.Reconstructions
	}
	return method.KindOf(d.Schema.Task, d.Schema.MultiLabel, d.Unsupervised)
}

func (d *Dataset) checkMetric() error {
	if d.Asked.Metric == "" {
		return nil
	}
	if err := d.Asked.Metric.Check(d.Kind()); err != nil {
		return settings.Error(err.Error())
	}
	if d.Asked.Metric != metrics.MAPE {
		return nil
	}
	for _, column := range d.targets {
		if i := slices.IndexFunc(d.Rows, func(row int) bool { return column.Float(row) == 0 }); i >= 0 {
			return fmt.Errorf("--metric mape divides by the target, and line %d has a target of 0: use --metric mae",
				d.Table.Line(d.Rows[i]))
		}
	}
	return nil
}

func (d *Dataset) setAsideTestRows() (err error) {
	if d.Asked.Test > 0 {
		d.Rows, d.TestRows, err = d.holdOut(d.Rows, "test", d.Asked.Test, d.Asked.Random("test"))
	}
	return err
}

// holdOut splits some rows of the table by the fraction that a flag gave.
func (d *Dataset) holdOut(rows []int, flag string, fraction float64, random *rand.Rand) (train, held []int, err error) {
	split := d.Design(rows).HoldOut(fraction, random)
	if len(split.Train) == 0 || len(split.Held) == 0 {
		return nil, nil, fmt.Errorf(
			"the rows of %s are too few to hold out a fraction of %v (it has %d): give --%s another fraction, or a file",
			d.Table.Name, fraction, len(rows), flag)
	}
	for _, side := range [][]int{split.Train, split.Held} {
		for i, place := range side {
			side[i] = rows[place]
		}
	}
	return split.Train, split.Held, nil
}

// Design says how some usable rows of the table depend on one another.
func (d *Dataset) Design(rows []int) resample.Design {
	if d.position != nil {
		rows = stats.Gather(d.position, rows)
	}
	return d.design().Select(rows)
}

// Splitting says how the dataset's rows are held out.
func (d *Dataset) Splitting() Splitting { return d.design().Splitting }

// Units numbers the observations that some usable rows of the table make, as [metrics.Metric.Jackknife] takes them.
func (d *Dataset) Units(rows []int) []int {
	units, count := d.Design(rows).Units()
	return stats.Gather(d.Asked.Random("units").Perm(count), units)
}

// Weights returns how much each of some usable rows counts, or nil if all count alike.
func (d *Dataset) Weights(rows []int) []float64 { return stats.Gather(d.weights, rows) }

// Truth returns what some usable rows really hold, given the fold that held out each.
// A map's trials predict no target, so it gets none.
func (d *Dataset) Truth(p *table.Preparation, rows, folds []int) (metrics.Truth, error) {
	if d.Unsupervised {
		return metrics.Truth{Rows: len(rows)}, nil
	}
	e, err := method.EncodeTargets(p, d.Table, rows)
	e.Weights = d.Weights(rows)
	truth := e.Truth()
	if d.design().Times != nil {
		truth.Periods = folds
	}
	return truth, err
}
