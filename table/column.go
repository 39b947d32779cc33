package table

import (
	"math"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

// Kind is what a column holds.
type Kind int

// The kinds of column.
const (
	Number Kind = iota
	Text
	Date
)

// String returns "number", "text" or "date".
func (k Kind) String() string { return [...]string{"number", "text", "date"}[k] }

// Column is a named run of cells. It never changes, so goroutines may share it.
type Column struct {
	Name string
	Kind Kind

	cells    *cells.Vector
	view     []int // the rows of cells that a selection holds; nil for all
	rowNames bool  // it came first and had no name, as R and pandas write their row names
	doubt    error // why its values cannot be trusted without a flag
}

// Numbers returns a column of the values. NaN and the infinities are missing values.
func Numbers(name string, values []float64) *Column {
	packed := make([]cells.Cell, len(values))
	var blank []cells.Word
	for i, x := range values {
		if packed[i] = cells.Float(x); !finite(x) {
			packed[i], blank = cells.WordAt(0), []cells.Word{{Value: math.NaN(), Missing: true}}
		}
	}
	return newColumn(name, Number, cells.Pack(packed, 1, blank))
}

// Texts returns a column of text, even if it looks like numbers. Blanks, NA and the like are missing values.
// If the texts are all dates, so is the column.
func Texts(name string, values []string) *Column {
	packed := make([]cells.Cell, len(values))
	var lexicon cells.Lexicon
	for i, text := range values {
		cell, found := lexicon.Find(text)
		if !found {
			cell = lexicon.Add(wordOf(text, '.'))
		}
		packed[i] = cell
	}
	c := newColumn(name, Text, cells.Pack(packed, 1, lexicon.Words()))
	if c.mostlyDates() {
		c.become(Date, new(spell.UnknownOrder))
	}
	return c
}

func newColumn(name string, kind Kind, chunk cells.Chunk) *Column {
	c := &Column{Name: name, Kind: kind, cells: &cells.Vector{}}
	c.cells.Append(chunk)
	return c
}

func wordOf(text string, mark byte) cells.Word {
	if spell.Missing(text) {
		return cells.Word{Text: text, Value: math.NaN(), Missing: true}
	}
	return cells.Word{Text: clean(text), Value: spell.Number(text, mark)}
}

// clean makes text valid UTF-8, which a model file needs, and stores accents in one way.
func clean(text string) string { return norm.NFC.String(strings.ToValidUTF8(text, "\uFFFD")) }

// Len returns the number of rows.
func (c *Column) Len() int {
	if c.view != nil {
		return len(c.view)
	}
	return c.cells.Len()
}

func (c *Column) source(row int) int {
	if c.view != nil {
		return c.view[row]
	}
	return row
}

// Float returns a row's number, or NaN if it is missing or no number. A date counts the days since 1970 began.
func (c *Column) Float(row int) float64 { return c.cells.Value(c.source(row)) }

// Floats returns Float for each row, in a new slice.
func (c *Column) Floats() []float64 {
	values := make([]float64, c.Len())
	c.gather(sequence(c.Len()), values)
	return values
}

// gather writes Float for each of the rows to dst.
func (c *Column) gather(rows []int, dst []float64) {
	if c.view == nil {
		c.cells.Gather(rows, dst)
		return
	}
	var sources [tileRows]int
	for len(rows) > 0 {
		n := min(len(rows), tileRows)
		for i, row := range rows[:n] {
			sources[i] = c.view[row]
		}
		c.cells.Gather(sources[:n], dst)
		rows, dst = rows[n:], dst[n:]
	}
}

// Text returns a row as it was written, without the spaces around it: 007 and 1.0 stay as they are.
// Only a number with an exponent or a long fraction comes back in its shortest spelling.
func (c *Column) Text(row int) string { return c.cells.Text(c.source(row)) }

// Missing reports whether a row is blank, NA or the like.
func (c *Column) Missing(row int) bool {
	word := c.cells.Word(c.source(row))
	return word != nil && word.Missing
}

// Time returns a row of a Date column, in UTC. A month or a quarter is its first day.
func (c *Column) Time(row int) (time.Time, bool) {
	days := c.Float(row)
	if c.Kind != Date || math.IsNaN(days) || c.cells.Word(c.source(row)) == nil {
		return time.Time{}, false
	}
	return timeOf(days), true
}

const millisecondsPerDay = 24 * 60 * 60 * 1000

func timeOf(days float64) time.Time {
	return time.UnixMilli(int64(math.Round(days * millisecondsPerDay))).UTC()
}

func daysOf(t time.Time) float64 { return float64(t.UnixMilli()) / millisecondsPerDay }

func finite(x float64) bool { return !math.IsNaN(x - x) }

// sequence returns 0, 1, … n−1.
func sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}
