package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/spell"
)

// draft is a table with a nameless column for each cell of a row, and perhaps rows at the end that are not data.
type draft struct {
	*Table
	ragged []raggedRow // not judged yet, as they may be notes below the table
	empty  []int
}

// field is a column of the file that is kept.
type field struct {
	cell     int
	name     string
	kind     Kind
	known    bool // its kind is settled
	order    spell.Order
	rowNames bool
}

func (r *reader) newDraft() *draft {
	t := &Table{Name: r.name, threads: r.options.Threads, Columns: make([]*Column, r.layout.Width)}
	for j := range t.Columns {
		t.Columns[j] = &Column{cells: &cells.Vector{}}
	}
	return &draft{Table: t}
}

func (r *reader) add(d *draft, b *batch) error {
	if b.err != nil {
		return b.err
	}
	for _, jump := range b.lines {
		d.lines.add(d.Rows()+jump.row, jump.line)
	}
	for j, chunk := range b.chunks {
		d.Columns[j].cells.Append(chunk)
	}
	r.skipped.headers.add(b.headers...)
	if d.ragged, d.empty = b.ragged, b.empty; b.last {
		return nil
	}
	return r.judgeRows(d, 0)
}

// judgeRows refuses or notes the ragged rows and notes the empty ones, as far as the line where the data ends, or all if that is 0.
func (r *reader) judgeRows(d *draft, end int) error {
	for _, row := range d.ragged {
		if end > 0 && row.line > end {
			break
		}
		if row.cells < r.layout.Width && r.separator != delimited.Spaces {
			if r.layout.Names == nil || row.cells < delimited.Extent(r.layout.Names) { // the header may end in a spare separator
				r.skipped.short.add(row.line)
			}
			continue
		}
		advice := "put quotes around a cell that holds the separator, or name the right one with --separator"
		if r.separator == delimited.Spaces {
			advice = "write NA for a missing value, and put quotes around a text with spaces"
		}
		return fmt.Errorf("line %d has %s and the table has %s: %s", row.line, counted(row.cells, "cell"), counted(r.layout.Width, "column"), advice)
	}
	r.skipped.empty.add(slices.DeleteFunc(d.empty, func(line int) bool { return end > 0 && line > end })...)
	d.ragged, d.empty = nil, nil
	return nil
}

// finish makes a table of a draft, which is the file or one chunk of it.
func (r *reader) finish(d *draft, last bool) (*Table, error) {
	r.decimals.finish(d.Columns, r.parser.marks)
	if !last {
		d.addTo(r.earlier)
	} else {
		r.skipped.below = d.cutFooter(r.earlier, r.preparation != nil)
		end := 1
		if d.Rows() > 0 {
			end = d.Line(d.Rows() - 1)
		}
		if err := r.judgeRows(d, end); err != nil {
			return nil, err
		}
	}
	if r.fields == nil {
		if err := r.chooseFields(d); err != nil {
			return nil, err
		}
	}
	t := d.Table
	t.Columns, t.headerless = r.columns(d), r.layout.Names == nil && r.preparation == nil
	t.inParallel(len(r.fields), 0, func(i int, _ []float64) {
		f, c := &r.fields[i], t.Columns[i]
		if !f.known {
			f.kind, f.known = c.detectKind(), true
		}
		c.become(f.kind, &f.order)
	})
	t.Notes = r.notes()
	return t, nil
}

func (r *reader) columns(d *draft) []*Column {
	columns := make([]*Column, len(r.fields))
	for i, f := range r.fields {
		columns[i] = d.Columns[f.cell]
		columns[i].Name, columns[i].rowNames = f.name, f.rowNames
	}
	return columns
}

// chooseFields leaves out the margins of the table, and names the other columns.
func (r *reader) chooseFields(d *draft) error {
	order := map[string]spell.Order{"dmy": spell.DayFirst, "mdy": spell.MonthFirst}[r.options.Dates]
	uses := map[string]int{}
	for _, name := range r.layout.Names {
		uses[tidyName(name)] = 0
	}
	for _, j := range r.keptCells(d) {
		f := field{cell: j, order: order}
		if j < len(r.layout.Names) {
			f.name = tidyName(r.layout.Names[j])
		}
		if f.rowNames = len(r.fields) == 0 && r.layout.Names != nil && (f.name == "" || f.name == "Unnamed: 0"); f.rowNames {
			f.name = cmp.Or(f.name, "row")
		}
		wanted := cmp.Or(f.name, "column"+strconv.Itoa(len(r.fields)+1))
		if f.name = freeName(wanted, uses); f.name != wanted {
			r.skipped.renamed = append(r.skipped.renamed, f.name)
		}
		r.fields = append(r.fields, f)
	}
	if r.preparation == nil {
		return nil
	}
	return r.adopt(&Table{Name: r.name, Columns: r.columns(d), headerless: r.layout.Names == nil})
}

// keptCells returns the positions of the columns that are part of the table.
// One without a name is not if it is empty, or holds the odd remark beside the table. Without a header, only those at the edges can go.
func (r *reader) keptCells(d *draft) []int {
	names := r.layout.Names
	kept := slices.DeleteFunc(sequence(len(d.Columns)), func(j int) bool {
		if names == nil || j < len(names) && names[j] != "" {
			return false
		}
		filled := d.Columns[j].filled()
		remarks := j >= delimited.Extent(names) && 2*filled < d.Rows()
		if remarks && filled > 0 {
			r.skipped.remarks++
		}
		return filled == 0 || remarks
	})
	for names == nil && len(kept) > 1 && d.Columns[kept[len(kept)-1]].filled() == 0 {
		kept = kept[:len(kept)-1]
	}
	for names == nil && r.text.Workbook && len(kept) > 1 && d.Columns[kept[0]].filled() == 0 {
		kept = kept[1:]
	}
	return kept
}

// filled counts the cells that have anything in them.
func (c *Column) filled() int {
	n := 0
	for row := range c.Len() {
		if word := c.cells.Word(row); word == nil || word.Text != "" {
			n++
		}
	}
	return n
}

func tidyName(name string) string { return strings.Join(strings.Fields(clean(name)), " ") }

// freeName returns the name or, if it has been used, the next of name_2, name_3… that is not among the uses.
func freeName(name string, uses map[string]int) string {
	for uses[name]++; uses[name] > 1; uses[name]++ {
		numbered := name + "_" + strconv.Itoa(uses[name])
		if _, taken := uses[numbered]; !taken {
			uses[numbered] = 1
			return numbered
		}
	}
	return name
}

// adopt gives the fields the names and kinds that the preparation has for them.
func (r *reader) adopt(t *Table) error {
	t, err := r.preparation.Match(t)
	if err != nil {
		return err
	}
	r.skipped.byPosition = r.layout.Names != nil && !slices.EqualFunc(t.Columns, r.fields, func(c *Column, f field) bool { return c.Name == f.name })
	find, fields := t.finder(), map[*Column]*field{}
	for i, c := range t.Columns {
		r.fields[i].name, fields[c] = c.Name, &r.fields[i]
	}
	for _, feature := range slices.Concat(r.preparation.Inputs, r.preparation.Targets) {
		if f := fields[find.named(feature.Name)]; f != nil {
			f.kind, f.known = feature.kind(), true
		}
	}
	return nil
}
