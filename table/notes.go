package table

import (
	"fmt"
	"slices"
	"strings"
)

// skipped is what the reader has passed over or made good.
type skipped struct {
	empty, headers, short lineCount
	below                 []string // descriptions of the rows below the data
	remarks               int      // columns
	renamed               []string
	byPosition            bool // the header was of no use to the model
}

// lineCount counts lines, and keeps the first.
type lineCount struct{ n, first int }

func (c *lineCount) add(lines ...int) {
	if c.n == 0 && len(lines) > 0 {
		c.first = lines[0]
	}
	c.n += len(lines)
}

func (c *lineCount) String() string {
	if c.n == 1 {
		return fmt.Sprintf("line %d", c.first)
	}
	return fmt.Sprintf("line %d and %d more", c.first, c.n-1)
}

// describeLine names a line by its number and its first words.
func describeLine(line int, cells []string) string {
	text := strings.Join(strings.Fields(strings.Join(cells[:min(len(cells), 20)], " ")), " ")
	if short := fmt.Sprintf("%.30s", text); short != text {
		text = short + "…"
	}
	return fmt.Sprintf("line %d (%s)", line, quote(text))
}

// notes says in one line what was skipped, and in a line each what was assumed.
func (r *reader) notes() []string {
	var notes []string
	for _, note := range r.text.Notes {
		notes = append(notes, Printable(note))
	}
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	passed := r.passedOver()
	add(len(passed) > 0, "skipped %s", strings.Join(passed, ", "))
	add(r.skipped.short.n > 0, "took the cells that are lacking at the end of %s for missing values", &r.skipped.short)
	add(r.layout.Names == nil && r.options.Header == "", "found no header, and took the columns for %s: --header yes takes line %d for one", r.fieldNames(), r.layout.DataLine)
	add(r.skipped.byPosition, "matched the columns by position, as the model was trained on a file without a header")
	add(r.layout.Numbered, "took a row of numbers for the header: --header no takes it for data")
	add(len(r.skipped.renamed) > 0, "renamed columns whose names came twice: %s", list(r.skipped.renamed))
	add(r.decimals.assumed != "", "took the point in %s for a decimal mark: --decimal comma takes it for thousands", quote(r.decimals.assumed))
	return notes
}

func (r *reader) fieldNames() string {
	names := make([]string, len(r.fields))
	for i, f := range r.fields {
		names[i] = f.name
	}
	return list(names)
}

func (r *reader) passedOver() []string {
	const most = 3
	var above []string
	for _, record := range r.layout.Skipped {
		above = append(above, describeLine(record.Line, record.Cells))
	}
	var passed []string
	for _, rows := range [][]string{above, r.skipped.below} {
		if len(rows) > most {
			rows = append(slices.Clone(rows[:most-1]), fmt.Sprintf("the next %d", len(rows)-most+1))
		}
		passed = append(passed, rows...)
	}
	if s := &r.skipped; s.empty.n > 0 {
		passed = append(passed, fmt.Sprintf("empty rows at %s", &s.empty))
	}
	if s := &r.skipped; s.headers.n > 0 {
		passed = append(passed, fmt.Sprintf("the header again on %s", &s.headers))
	}
	if r.skipped.remarks > 0 {
		passed = append(passed, counted(r.skipped.remarks, "unnamed column")+" of remarks")
	}
	return passed
}
