package validation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/model/internal/timeline"
	"github.com/gnn/gnn/table"
)

// noColumn is the value of --group or --time that turns the search for copies, or for a time order, off.
const noColumn = "none"

// Splitting says in words how rows are held out, and why.
type Splitting struct {
	How string `json:"how"`           // such as "stratified by class"
	Why string `json:"why,omitempty"` // if gnn chose something other than a random split
}

// design says how the rows of a table depend on one another. Its lists have an entry for each usable row.
type design struct {
	resample.Design
	Splitting
	warning string // why the split may still overstate the score
}

// namesColumn reports whether the value of --group or --time names a column. A column may be called "none".
func namesColumn(t *table.Table, name string) bool {
	if name != noColumn {
		return name != ""
	}
	_, err := t.Column(name)
	return err == nil
}

func checkSplitting(t *table.Table, o method.Options) error {
	grouped := namesColumn(t, o.Group)
	switch {
	case o.Folds == 1:
		return settings.Errorf("--folds must be at least 2")
	case namesColumn(t, o.Time) && (grouped || o.Ordered):
		return settings.Unused(o, "--time", "group", "ordered")
	case o.Ordered && grouped:
		return settings.Unused(o, "--ordered", "group")
	}
	return nil
}

// givenDesign returns the design that the options ask for. Its How is empty if they leave that open.
func (d *Dataset) givenDesign(rows []int) (design, error) {
	given := design{Design: resample.Design{Rows: len(rows)}}
	switch {
	case d.Asked.Ordered:
		given.How = "forward in the order of the rows"
		for _, row := range rows {
			given.Times = append(given.Times, float64(row))
		}
	case namesColumn(d.Table, d.Asked.Time):
		clock, err := d.givenClock(rows)
		if err != nil {
			return given, err
		}
		given.Times, given.How = timesOf(clock, rows), forwardInTime(clock)
		if slices.Min(given.Times) == slices.Max(given.Times) {
			return given, fmt.Errorf(
				"the rows of %s all have one time, so none comes before another: name another column with --time", d.Table.Name)
		}
	case namesColumn(d.Table, d.Asked.Group):
		column, err := d.filledColumn(d.Asked.Group, "group", rows)
		if err != nil {
			return given, err
		}
		given.Groups, given.How = column.Codes(rows), fmt.Sprintf("with each group of %q kept together", column.Name)
		count, needed := slices.Max(given.Groups)+1, max(d.Asked.Folds, 2)
		if count < needed {
			return given, fmt.Errorf(
				"%d folds need as many groups, and the column %q has %d: use fewer --folds, or another --group",
				needed, column.Name, count)
		}
	}
	return given, nil
}

// givenClock reads the column that --time names, or the parts of a date that it lists.
func (d *Dataset) givenClock(rows []int) (*timeline.Clock, error) {
	names := []string{d.Asked.Time}
	if d.Table.Find(d.Asked.Time) == nil {
		names = strings.Split(d.Asked.Time, ",")
	}
	var columns []*table.Column
	for _, name := range names {
		column, err := d.filledColumn(name, "time", rows)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	if len(columns) == 1 && columns[0].Kind != table.Text {
		return timeline.NumberClock(columns[0]), d.Table.Check(columns[0])
	}
	clocks, err := timeline.Named(d.Table, columns)
	if err != nil || !clocks[0].HasDates() {
		return nil, fmt.Errorf("--time needs dates or numbers, and %q holds text: sort the table and use --ordered",
			d.Asked.Time)
	}
	return clocks[0], nil
}

func timesOf(clock *timeline.Clock, rows []int) []float64 {
	times := make([]float64, len(rows))
	for i, row := range rows {
		times[i] = clock.Position(row)
	}
	return times
}

func forwardInTime(clock *timeline.Clock) string {
	return fmt.Sprintf("forward in time by %q", clock.Name)
}

func (d *Dataset) filledColumn(name, what string, rows []int) (*table.Column, error) {
	column, err := d.Table.Column(name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(rows, column.Missing); i >= 0 {
		return nil, fmt.Errorf("line %d has no %s in the column %q: fill it in", d.Table.Line(rows[i]), what, column.Name)
	}
	return column, nil
}

// completeDesign adds the classes to a given design and, if the options leave it open, looks for a time order and
// for copies of rows.
func (d *Dataset) completeDesign(given design, rows []int) design {
	if d.Schema.Task == table.Classify && !d.Unsupervised {
		given.Strata = d.targets[0].Codes(rows)
	}
	if given.Groups != nil {
		given.warning = d.warnOfCopiesAcross(given.Groups, rows)
	}
	if given.How != "" {
		return given
	}
	if d.Asked.Time == "" && !d.Unsupervised && len(rows) >= minRowsForFolds {
		if clock, times := d.serialClock(rows); clock != nil {
			given.Times, given.How = times, forwardInTime(clock)
			given.Why = "rows close in time have similar targets, so a random split would overstate the score on later rows"
			return given
		}
	}
	if d.Asked.Group == "" {
		if found := findCopies(d.hashed(d.inputs), d.hashed(d.targets), rows); found != nil {
			given.Groups, given.How = found.groups, "with the copies of a row kept together"
			given.Why = fmt.Sprintf("%d of %d rows repeat an earlier one", found.repeats, len(rows))
			if found.differing != nil {
				given.Why += " in all but " + phrase.List(found.differing)
			}
			given.Why += ", which is more than chance explains"
			return given
		}
	}
	given.How = "at random"
	if given.Strata != nil {
		given.How = "stratified by class"
	}
	return given
}

// warnOfCopiesAcross returns a warning if the user's groups part many rows from their copies, and otherwise "".
func (d *Dataset) warnOfCopiesAcross(groups, rows []int) string {
	found := findCopies(d.hashed(d.inputs), d.hashed(d.targets), rows)
	if found == nil {
		return ""
	}
	spanning := found.spanning(groups)
	if float64(spanning) < maxSpanningFraction*float64(len(rows)) {
		return ""
	}
	return fmt.Sprintf("%d of %d rows have a copy in another group of %q, so the held-out scores may be far too good: "+
		"remove the copies, or leave out --group", spanning, len(rows), d.Asked.Group)
}

// WarnOfSplit adds to the log any reason to doubt the scores of held-out rows.
func (d *Dataset) WarnOfSplit(log *method.Log) {
	if warning := d.design().warning; warning != "" {
		log.Warnf("%s", warning)
	}
}
