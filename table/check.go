package table

import (
	"errors"
	"fmt"
	"math"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/table/internal/spell"
)

// Check returns an error unless each cell of c is missing or has a value for [Column.Float].
// The error gives the line, the column and the text.
func (t *Table) Check(c *Column) error {
	if t == nil || c == nil {
		return errors.New("the table or its column is nil")
	}
	if c.data.Ambiguity != nil {
		return fmt.Errorf("%s, column %s: %w", t.Name, phrase.Quote(c.Name), c.data.Ambiguity)
	}
	row := c.firstInvalid()
	switch {
	case row < 0:
		return nil
	case c.Kind == Date:
		return t.cellError(c, row, Date)
	}
	return t.cellError(c, row, Number)
}

// checkAs is Check, and also refuses dates where numbers are wanted and numbers where dates are.
func (t *Table) checkAs(c *Column, want Kind) error {
	if (c.Kind == Date) != (want == Date) && !c.empty() {
		return t.cellError(c, c.firstPresent(), want)
	}
	return t.Check(c)
}

// firstInvalid returns the first row that is neither missing nor a value of the column's kind, or −1.
func (c *Column) firstInvalid() int {
	if c.Kind != Date && !c.data.Cells.HasNonValue() {
		return -1
	}
	for row := range c.Len() {
		word, isWord := c.data.Cells.Word(c.dataRow(row))
		numberAmongDates := !isWord && c.Kind == Date
		if numberAmongDates || word.IsNonValue() {
			return row
		}
	}
	return -1
}

func (t *Table) cellError(c *Column, row int, want Kind) error {
	text, wanted := c.Text(row), want.String()
	advice := "correct it, leave it blank or name it in --missing"
	hasOtherMark := want == Number && math.IsNaN(c.Float(row)) && spell.IsNumber(text)
	switch {
	case want == Date && spell.IsNumber(text):
		advice = "if it is a spreadsheet's serial number, format the column as dates"
	case hasOtherMark && math.IsNaN(spell.Number(text, '.')):
		wanted = "number with a decimal point"
	case hasOtherMark:
		wanted = "number with a decimal comma"
	}
	return fmt.Errorf("%s line %d, column %s: %s is not a %s: %s",
		t.Name, t.Line(row), phrase.Quote(c.Name), phrase.Quote(text), wanted, advice)
}
