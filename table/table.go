package table

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Table is a set of columns of one length.
type Table struct {
	Name    string // of its file, for messages
	Columns []*Column
	Notes   []string // what the reader skipped or assumed, a line each

	lines      lineIndex
	view       []int // the rows of lines that a selection holds; nil for all
	headerless bool
	threads    int
}

// New returns a table of the columns, which must have one length and different names.
func New(columns ...*Column) (*Table, error) {
	seen := map[string]bool{}
	for _, c := range columns {
		if c.Len() != columns[0].Len() {
			return nil, fmt.Errorf("column %s has %d rows and column %s has %d", quote(c.Name), c.Len(), quote(columns[0].Name), columns[0].Len())
		}
		if seen[c.Name] {
			return nil, fmt.Errorf("two columns are named %s", quote(c.Name))
		}
		seen[c.Name] = true
	}
	return &Table{Name: "the table", Columns: columns}, nil
}

// Rows returns the number of rows.
func (t *Table) Rows() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Select returns a table of the given rows, in that order. It shares the cells, and rows keep their lines.
func (t *Table) Select(rows []int) *Table {
	views := map[*int][]int{} // by the view's first element, so that columns go on sharing theirs
	narrow := func(view []int) []int {
		var key *int
		if len(view) > 0 {
			key = &view[0]
		}
		if views[key] == nil {
			views[key] = append([]int{}, rows...)
			for i := 0; key != nil && i < len(rows); i++ {
				views[key][i] = view[rows[i]]
			}
		}
		return views[key]
	}
	selected := t.clone()
	selected.view = narrow(t.view)
	for _, c := range selected.Columns {
		c.view = narrow(c.view)
	}
	return selected
}

// clone copies the table and its columns, but not their cells.
func (t *Table) clone() *Table {
	clone := *t
	clone.Columns = make([]*Column, len(t.Columns))
	for i, c := range t.Columns {
		clone.Columns[i] = new(*c)
	}
	return &clone
}

// Line returns the line of the file, or the row of the sheet, that a row came from.
// In a table made by [New] it counts the rows from 1.
func (t *Table) Line(row int) int {
	if t.view != nil {
		row = t.view[row]
	}
	return t.lines.line(row)
}

// orAll returns rows, or all the table's rows if that is nil.
func (t *Table) orAll(rows []int) []int {
	if rows == nil {
		return sequence(t.Rows())
	}
	return rows
}

// lineIndex lists the rows that are not on the line after the previous row's.
type lineIndex []lineJump

type lineJump struct{ row, line int }

func (x lineIndex) line(row int) int {
	i, _ := slices.BinarySearchFunc(x, row+1, func(j lineJump, row int) int { return cmp.Compare(j.row, row) })
	if i == 0 {
		return row + 1
	}
	return x[i-1].line + row - x[i-1].row
}

// add records the line of the next row.
func (x *lineIndex) add(row, line int) {
	if n := len(*x); n == 0 || (*x)[n-1].line-(*x)[n-1].row != line-row {
		*x = append(*x, lineJump{row, line})
	}
}

// cores returns how many goroutines to use, given the most that the user allows or 0.
func cores(threads int) int {
	if threads > 0 {
		return min(threads, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// inParallel calls work for each of n jobs. Each goroutine has a scratch buffer of the given length.
func (t *Table) inParallel(n, scratch int, work func(job int, scratch []float64)) {
	var next atomic.Int64
	run := func() {
		buffer := make([]float64, scratch)
		for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
			work(job, buffer)
		}
	}
	var others sync.WaitGroup
	for range min(n, cores(t.threads)) - 1 {
		others.Go(run)
	}
	run()
	others.Wait()
}
