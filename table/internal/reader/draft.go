package reader

import (
	"fmt"
	"slices"

	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/delimited"
)

// draft is a table with an unnamed column for each cell of a row, and perhaps with rows that are not data.
type draft struct {
	*Table
	whole  bool        // it is the whole file, not a chunk of a stream
	ragged []raggedRow // not checked yet, as they may be notes below the table
	empty  []int       // the lines of empty rows, likewise
}

func (r *reader) newDraft() *draft {
	t := &Table{Columns: make([]*Column, r.layout.Width)}
	for j := range t.Columns {
		t.Columns[j] = &Column{Cells: &cells.Vector{}, Workbook: r.text.Workbook}
		if r.isTyped() {
			t.Columns[j].Mark, t.Columns[j].MarkShown = '.', true
		}
	}
	return &draft{Table: t}
}

func (r *reader) add(d *draft, b *batch) error {
	if b.err != nil {
		return b.err
	}
	for _, jump := range b.lines {
		d.Lines.add(d.Rows()+jump.row, jump.line)
	}
	for j, chunk := range b.chunks {
		d.Columns[j].Cells.Append(chunk)
	}
	r.skipped.headers.add(b.headers...)
	d.ragged, d.empty = b.ragged, b.empty
	if b.last {
		return nil
	}
	return r.checkRows(d, 0)
}

// checkRows refuses or notes the ragged rows, and notes the empty ones. It stops after lastLine, unless that is 0.
func (r *reader) checkRows(d *draft, lastLine int) error {
	isBelow := func(line int) bool { return lastLine > 0 && line > lastLine }
	for _, row := range d.ragged {
		if isBelow(row.line) {
			break
		}
		if row.cells >= r.layout.Width || r.separator == delimited.Spaces {
			return r.raggedError(row)
		}
		if r.layout.Names == nil || row.cells < delimited.Extent(r.layout.Names) { // a header may end in a separator
			r.skipped.short.add(row.line)
		}
	}
	r.skipped.empty.add(slices.DeleteFunc(d.empty, isBelow)...)
	d.ragged, d.empty = nil, nil
	return nil
}

func (r *reader) raggedError(row raggedRow) error {
	advice := "put quotes around a cell that holds the separator, or name the right one with --separator"
	if r.separator == delimited.Spaces {
		advice = "write NA for a missing value, and put quotes around a text with spaces"
	}
	return fmt.Errorf("line %d has %s and the table has %s: %s",
		row.line, phrase.Count(row.cells, "cell"), phrase.Count(r.layout.Width, "column"), advice)
}

// finish makes a table of a draft. last says whether the draft ends the file.
func (r *reader) finish(d *draft, last bool) (*Table, error) {
	if !r.isTyped() {
		r.decimals.finish(d.Columns, r.parser.marks)
	}
	if r.options.Missing != nil {
		for _, c := range d.Columns {
			c.markMissing(r.options.Missing)
		}
	}
	switch {
	case r.isTyped():
	case !last:
		d.addTo(r.earlier)
	default:
		if err := r.dropNonData(d); err != nil {
			return nil, err
		}
	}
	if r.fields == nil {
		if err := r.chooseFields(d); err != nil {
			return nil, err
		}
	}
	t := d.Table
	t.Columns = r.namedColumns(d)
	t.Headerless = r.layout.Names == nil && r.model == nil
	threads := r.options.Threads
	parallel.For(len(r.fields), threads, func(i int) { r.fields[i].settleKind(t.Columns[i], threads) })
	if r.isTyped() {
		t.Targets, t.Naming = r.declaredTargets(), r.text.Typed.Naming
	}
	t.Notes = r.notes()
	return t, nil
}

// dropNonData drops the notes and totals at the end of the file and, from a whole file, the subtotals.
func (r *reader) dropNonData(d *draft) error {
	r.skipped.below = d.cutFooter(r.earlier, r.model != nil)
	lastLine := 1
	if d.Rows() > 0 {
		lastLine = d.Lines.Of(d.Rows() - 1)
	}
	if err := r.checkRows(d, lastLine); err != nil {
		return err
	}
	if d.whole {
		r.skipped.subtotals.add(d.dropSubtotals(r.options.Threads)...)
	}
	return nil
}
