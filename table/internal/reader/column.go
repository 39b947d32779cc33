package reader

import (
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

// Kind is what a column holds.
type Kind int

// The kinds of column, in the order of table.Kind.
const (
	Number Kind = iota
	Text
	Date
)

// Column is a column of a file.
type Column struct {
	Name     string
	Kind     Kind
	Cells    *cells.Vector
	RowNames bool // it came first and had no name, as R and pandas write their row names
	Workbook bool // it came from one

	Spelling
	MarkShown  bool   // the column's own numbers, or a flag, gave the decimal mark
	OrderShown bool   // its own dates, or a flag, gave the order of day and month
	Assumed    string // a number that was read with a decimal point for want of any evidence
	Ambiguity  error  // why its values cannot be trusted without a flag
}

// Spelling is how a column's texts stand for values.
type Spelling struct {
	Mark              byte // the decimal mark; 0 if it is not known
	Order             spell.Order
	PercentAsFraction bool     // 12% is 0.12, not 12
	Missing           []string // the texts that stand for a blank; nil for the usual ones
}

// WordOf returns a cell that is kept as text, with its value under that decimal mark.
func WordOf(text string, mark byte) cells.Word {
	if spell.Missing(text) {
		return cells.Word{Text: text, Value: math.NaN(), Missing: true}
	}
	return cells.Word{Text: clean(text), Value: spell.Number(text, mark)}
}

// clean makes text valid UTF-8, which a model file needs, and stores accents in one way.
func clean(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(strings.ToValidUTF8(text, "\uFFFD"))
		}
	}
	return text
}

// hasValue reports whether a row holds a number or a date.
func (c *Column) hasValue(row int) bool {
	return !math.IsNaN(c.Cells.Value(row)) || spell.IsDate(c.Cells.Text(row))
}

// hasText reports whether the text is among the first rows.
func (c *Column) hasText(text string, rows int) bool {
	for row := range rows {
		if c.Cells.Text(row) == text {
			return true
		}
	}
	return false
}

// allDiffer reports whether no text comes twice.
func (c *Column) allDiffer() bool {
	seen := map[string]bool{}
	for row := range c.Cells.Len() {
		text := c.Cells.Text(row)
		if seen[text] && !c.Cells.Missing(row) {
			return false
		}
		seen[text] = true
	}
	return true
}

// countFilled counts the cells that have anything in them.
func (c *Column) countFilled() int {
	n := 0
	for row := range c.Cells.Len() {
		if word, isWord := c.Cells.Word(row); !isWord || word.Text != "" {
			n++
		}
	}
	return n
}
