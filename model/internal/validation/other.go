package validation

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/table"
)

// This file reads rows to score from a table other than the one that is trained on.

// encodeOther encodes a table of validation or test rows, without those that the training rows give away.
// They are weighted if the table has the column of weights.
func (d *Dataset) encodeOther(
	job *method.Job, resumed *method.Checkpoint, flag string, t *table.Table,
) (method.Examples, error) {
	weightColumn := d.Asked.RowWeights
	if t.Find(weightColumn) == nil {
		weightColumn = ""
	}
	rows, weights, err := ScorableRows(job.Preparation, t, weightColumn)
	if err != nil {
		return method.Examples{}, err
	}
	once, _ := d.overlaps.LoadOrStore(t, sync.OnceValues(func() (overlap, error) {
		return d.findOverlap(job.Preparation, resumed, t, rows)
	}))
	found, err := once.(func() (overlap, error))()
	name := filepath.Base(t.Name) // warnings go into reports, which name no folders
	switch {
	case err != nil:
		return method.Examples{}, err
	case len(found.newRows) == 0 && flag == "test":
		return method.Examples{}, fmt.Errorf("all the rows of %s %s: give --test other rows, or a fraction such as 0.2",
			name, found.reason)
	case len(found.newRows) == 0:
		job.Warnf("all the rows of %s %s, so their scores say nothing about new rows", name, found.reason)
	case len(found.newRows) < len(rows):
		job.Warnf("%d of the %d rows of %s %s, so they were left out of the %s rows; --group none keeps them",
			len(rows)-len(found.newRows), len(rows), name, found.reason, flag)
		rows = found.newRows
	}
	return encodeWeighted(job.Preparation, t, rows, weights, job.Runtime())
}

// validatesOnTrainingRows reports whether there is a table of validation rows, and none of them is new.
// The table must have been encoded.
func (d *Dataset) validatesOnTrainingRows() bool {
	once, isEncoded := d.overlaps.Load(d.Asked.ValidationTable)
	if !isEncoded {
		return false
	}
	found, _ := once.(func() (overlap, error))() // an error has ended the run by now
	return len(found.newRows) == 0
}

// overlap says which rows of another table are unlike any training row, and what is wrong with the rest.
type overlap struct {
	newRows []int
	reason  string // follows "the rows"
}

// findOverlap applies to two tables the rule of every split: a group, or the copies of a row, stay on one side.
func (d *Dataset) findOverlap(
	p *table.Preparation, resumed *method.Checkpoint, other *table.Table, rows []int,
) (overlap, error) {
	if other == d.Table {
		return overlap{reason: "are the training rows themselves"}, nil
	}
	isGrouped := namesColumn(d.Table, d.Asked.Group)
	if d.Asked.Group == noColumn && !isGrouped {
		return overlap{newRows: rows}, nil
	}
	other, err := p.Match(other)
	if err != nil {
		return overlap{}, err
	}
	both := slices.Concat(d.Rows, d.numberOn(rows))
	var groups []int
	found := overlap{newRows: rows, reason: "are copies of training rows"}
	if isGrouped && other.Find(d.Asked.Group) != nil {
		column := d.Table.Find(d.Asked.Group)
		hashes := fingerprints(d.continuedIn(other, []*table.Column{column}), both)
		groups = newTally(hashes).number(hashes)
		found.reason = fmt.Sprintf("share their %q with training rows", column.Name)
	} else if copies := findCopies(d.continuedIn(other, d.inputs), d.continuedIn(other, d.targets), both); copies != nil {
		groups = copies.groups
	}
	if groups != nil {
		trained := countEach(groups[:len(d.Rows)], len(both))
		found.newRows = rowsWhere(rows, func(i int) bool { return trained[groups[len(d.Rows)+i]] == 0 })
	}
	if resumed != nil && resumed.Seen != nil {
		found.newRows = d.withoutRecorded(resumed.Seen, other, found.newRows)
	}
	return found, nil
}

// withoutRecorded leaves out the rows of another table that a resumed model has trained on.
func (d *Dataset) withoutRecorded(seen *resample.Record, other *table.Table, rows []int) []int {
	hashes := fingerprints(d.continuedIn(other, d.recordedColumns()), d.numberOn(rows))
	unseen := rowsWhere(rows, func(i int) bool { return seen.Use(hashes[i]) != resample.Trained })
	if float64(len(rows)-len(unseen)) <= 1+maxMistakenFraction*float64(len(rows)) {
		return rows
	}
	return unseen
}

// numberOn numbers the rows of another table on from the dataset's own, as a [hashedColumn] takes them.
func (d *Dataset) numberOn(rows []int) []int {
	numbers := make([]int, len(rows))
	for i, row := range rows {
		numbers[i] = d.Table.Rows() + row
	}
	return numbers
}

// rowsWhere returns each rows[i] for which keep(i) is true.
func rowsWhere(rows []int, keep func(i int) bool) []int {
	var kept []int
	for i, row := range rows {
		if keep(i) {
			kept = append(kept, row)
		}
	}
	return kept
}

// continuedIn joins each column to the one of its name in another table. It leaves out any that the table lacks.
func (d *Dataset) continuedIn(other *table.Table, columns []*table.Column) []hashedColumn {
	var joined []hashedColumn
	for _, column := range columns {
		if continued := other.Find(column.Name); continued != nil {
			joined = append(joined, hashedColumn{column, continued, d.Asked.Threads})
		}
	}
	return joined
}

// EncodeScorable encodes the rows of a table that have every target. The column of weights may be "".
func EncodeScorable(
	p *table.Preparation, t *table.Table, weightColumn string, runtime graph.Runtime,
) (method.Examples, error) {
	rows, weights, err := ScorableRows(p, t, weightColumn)
	if err != nil {
		return method.Examples{}, err
	}
	return encodeWeighted(p, t, rows, weights, runtime)
}

// encodeWeighted takes a weight for each row of the table, or nil.
func encodeWeighted(
	p *table.Preparation, t *table.Table, rows []int, weights []float64, runtime graph.Runtime,
) (method.Examples, error) {
	e, err := method.Encode(p, t, rows, runtime)
	e.Weights = stats.Gather(weights, rows)
	return e, err
}

// ScorableRows returns the rows of a table that have every target, and the weights that weighRows gives, if any.
func ScorableRows(
	p *table.Preparation, t *table.Table, weightColumn string,
) (rows []int, weights []float64, err error) {
	t, err = p.Match(t)
	if err != nil {
		return nil, nil, err
	}
	var schema table.Schema
	for _, target := range p.Targets {
		column, err := t.Column(target.Name)
		if err != nil {
			return nil, nil, err
		}
		schema.Targets = append(schema.Targets, column.Name)
	}
	rows = t.Labelled(schema)
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s has no rows that can be scored", t.Name)
	}
	if weightColumn == "" {
		return rows, nil, nil
	}
	return weighRows(t, weightColumn, rows)
}
