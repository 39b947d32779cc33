package table

import (
	"math"
	"slices"
	"time"

	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/guess"
	"github.com/gnn/gnn/table/internal/outlier"
	"github.com/gnn/gnn/table/internal/reader"
	"github.com/gnn/gnn/table/internal/spell"
)

// Kind is what a column holds.
type Kind int

// The kinds of column.
const (
	Number = Kind(reader.Number)
	Text   = Kind(reader.Text)
	Date   = Kind(reader.Date)
)

// String returns "number", "text" or "date".
func (k Kind) String() string { return [...]string{Number: "number", Text: "text", Date: "date"}[k] }

// Column is a named sequence of cells. It never changes, so goroutines may share it.
type Column struct {
	Name string
	Kind Kind

	data        *reader.Column
	view        []int       // the rows of data that a selection holds; nil for all
	low, high   float64     // the range of the values in data, codes included
	codes       []float64   // the numbers that stand for a missing value
	fences      *[2]float64 // see [Format.Plausible]; nil unless gnn chose the codes
	mayHaveWild bool        // false if the values in data are known to have no wild one
	members     []*Column   // the 0/1 columns from which a one-hot column was made
}

// Numbers returns a column of the values. NaN and the infinities are missing values.
func Numbers(name string, values []float64) *Column {
	packed := make([]cells.Cell, len(values))
	var words []cells.Word
	for i, x := range values {
		if stats.IsFinite(x) {
			packed[i] = cells.Float(x)
		} else {
			packed[i] = cells.WordAt(0)
			words = []cells.Word{blankWord}
		}
	}
	return newColumn(pack(name, Number, packed, cells.NewWords(words...)))
}

var blankWord = cells.Word{Value: math.NaN(), Missing: true}

// Texts returns a column of text, even if it looks like numbers. Blanks, NA and the like are missing values.
// If the texts are dates, so is the column.
func Texts(name string, values []string) *Column {
	packed := make([]cells.Cell, len(values))
	var lexicon cells.Lexicon
	for i, text := range values {
		cell, found := lexicon.Find(text)
		if !found {
			cell = lexicon.Add(reader.WordOf(text, '.'))
		}
		packed[i] = cell
	}
	data := pack(name, Text, packed, lexicon.Take())
	if data.MostlyDates() {
		data.SetKind(reader.Date, 1)
	}
	return newColumn(data)
}

func pack(name string, kind Kind, packed []cells.Cell, words cells.Words) *reader.Column {
	data := &reader.Column{Name: name, Kind: reader.Kind(kind), Cells: &cells.Vector{}}
	data.Cells.Append(cells.Pack(packed, words))
	return data
}

func newColumn(data *reader.Column) *Column {
	c := &Column{Name: data.Name}
	c.setData(data)
	return c
}

// setData is for a column that is not shared yet.
func (c *Column) setData(data *reader.Column) {
	c.data, c.Kind = data, Kind(data.Kind)
	extremes := data.Cells.Extremes()
	c.low, c.high = math.Inf(1), math.Inf(-1)
	for _, x := range extremes {
		c.low, c.high = min(c.low, x), max(c.high, x)
	}
	c.mayHaveWild = outlier.MayHaveWild(extremes)
}

// Len returns the number of rows.
func (c *Column) Len() int {
	if c.view != nil {
		return len(c.view)
	}
	return c.data.Cells.Len()
}

// dataRow returns where a row is in the column's data.
func (c *Column) dataRow(row int) int {
	if c.view != nil {
		return c.view[row]
	}
	return row
}

// Float returns a row's number, or NaN if it is missing or no number. A date counts the days since 1970 began.
func (c *Column) Float(row int) float64 {
	x := c.written(row)
	if slices.Contains(c.codes, x) {
		return math.NaN()
	}
	return x
}

// written is Float, except that it also returns the codes for a missing value.
func (c *Column) written(row int) float64 { return c.data.Cells.Value(c.dataRow(row)) }

// Floats returns Float for each row, in a new slice.
func (c *Column) Floats() []float64 {
	values := make([]float64, c.Len())
	var rows [minTileRows]int
	for start := 0; start < len(values); start += len(rows) {
		for i := range rows {
			rows[i] = start + i
		}
		c.Gather(rows[:min(len(rows), len(values)-start)], values[start:])
	}
	return values
}

// Gather writes Float for each of the rows to dst. For rows in rising order it is several times as fast as Float.
func (c *Column) Gather(rows []int, dst []float64) {
	dst = dst[:len(rows)]
	if c.view == nil {
		c.data.Cells.Gather(rows, dst)
	} else {
		var dataRows [minTileRows]int
		for start := 0; start < len(rows); start += minTileRows {
			tile := rows[start:min(len(rows), start+minTileRows)]
			for i, row := range tile {
				dataRows[i] = c.view[row]
			}
			c.data.Cells.Gather(dataRows[:len(tile)], dst[start:])
		}
	}
	for _, code := range c.codes {
		for i, x := range dst {
			if x == code {
				dst[i] = math.NaN()
			}
		}
	}
}

// MapTexts returns f for each of the rows of c. f must depend only on a row's text, and is spared most repeats.
func MapTexts[T any](c *Column, rows []int, f func(row int) T) []T {
	dataRows := rows
	if c.view != nil {
		dataRows = stats.Gather(c.view, rows)
	}
	results := make([]T, len(rows))
	cells.Map(c.data.Cells, dataRows, results, func(i int) T { return f(rows[i]) })
	return results
}

// Text returns a row as it was written, without the spaces around it: 007 and 1.0 stay as they are.
// Only a number with an exponent or a long fraction comes back in its shortest spelling.
func (c *Column) Text(row int) string { return c.data.Cells.Text(c.dataRow(row)) }

// Missing reports whether a row is blank, NA or the like, or a code for a missing value such as −999.
func (c *Column) Missing(row int) bool {
	return c.data.Cells.Missing(c.dataRow(row)) || len(c.codes) > 0 && slices.Contains(c.codes, c.written(row))
}

// mayHaveBlanks is a quick test that spares most columns a look at each row.
func (c *Column) mayHaveBlanks() bool { return len(c.codes) > 0 || c.data.Cells.HasMissing() }

// Time returns a row of a Date column, in UTC. A month or a quarter is its first day.
func (c *Column) Time(row int) (time.Time, bool) {
	days := c.Float(row)
	_, isWord := c.data.Cells.Word(c.dataRow(row))
	if c.Kind != Date || math.IsNaN(days) || !isWord {
		return time.Time{}, false
	}
	return spell.Time(days), true
}

// firstPresent returns the first row that is not missing, or −1.
func (c *Column) firstPresent() int {
	for row := range c.Len() {
		if !c.Missing(row) {
			return row
		}
	}
	return -1
}

func (c *Column) empty() bool { return c.firstPresent() < 0 }

// evidence returns the column as package guess takes it.
func (c *Column) evidence() guess.Column {
	return guess.Column{
		Cells: c, Stored: c.data.Cells, Name: c.Name, Kind: reader.Kind(c.Kind), RowNames: c.data.RowNames,
	}
}

func evidenceOf(columns []*Column) []guess.Column {
	all := make([]guess.Column, len(columns))
	for i, c := range columns {
		all[i] = c.evidence()
	}
	return all
}
