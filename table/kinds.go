package table

import (
	"fmt"
	"math"
	"regexp"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

func isStray(w *cells.Word) bool { return w != nil && !w.Missing && math.IsNaN(w.Value) }

func (c *Column) hasStray() bool {
	for word := range c.cells.Words() {
		if isStray(word) {
			return true
		}
	}
	return false
}

// firstStray returns the first row that is neither missing nor a value of the column's kind, or −1.
func (c *Column) firstStray() int {
	if c.Kind == Date || c.hasStray() {
		for row := range c.Len() {
			if word := c.cells.Word(c.source(row)); isStray(word) || word == nil && c.Kind == Date {
				return row
			}
		}
	}
	return -1
}

// detectKind takes a column for numbers unless its words are too many to be mistakes.
// Among a few numbers that repeat, a common word is a category: 2, 4, more.
func (c *Column) detectKind() Kind {
	if !c.hasStray() {
		return Number
	}
	numbers, strays, distinct := 0, 0, map[float64]bool{}
	for row := 0; row < c.Len() && 2*strays <= c.Len(); row++ {
		if x := c.Float(row); !math.IsNaN(x) {
			if numbers++; len(distinct) <= fewClasses {
				distinct[x] = true
			}
		} else if !c.Missing(row) && !spell.Placeholder(c.Text(row)) {
			strays++
		}
	}
	repeating := len(distinct) <= fewClasses && numbers >= 2*len(distinct)
	switch {
	case numbers > 0 && strays <= numbers && (!repeating || strays <= max(1, numbers/20)):
		return Number
	case c.mostlyDates():
		return Date
	}
	return Text
}

// mostlyDates looks at the first values.
func (c *Column) mostlyDates() bool {
	const sample = 100
	dates, others := 0, 0
	for row := 0; row < c.Len() && dates+others < sample; row++ {
		if spell.IsDate(c.Text(row)) {
			dates++
		} else if !c.Missing(row) {
			others++
		}
	}
	return dates > 2*others
}

// measurement matches a number that may have a bound, a unit or a footnote's mark: <0.5, 4.1 kg, 12*.
var measurement = regexp.MustCompile(`^[<>≤≥~]?=? ?[-+−]?\d[\d.,]* ?(?:[^\d\s.,:/-]\S{0,7})?$`)

// nearNumber returns one of the texts that keep a column of measurements from being numbers, or "" if it is no such column.
// A few that repeat, such as 1st, 2nd and 3rd, are categories.
func (c *Column) nearNumber() (example string) {
	const sample, fewest = 200, 10
	if c.Kind != Text {
		return ""
	}
	near, others := map[string]bool{}, map[string]bool{}
	for row := range min(c.Len(), sample) {
		if text := c.Text(row); !measurement.MatchString(text) {
			others[text] = true
		} else if near[text] = true; example == "" && math.IsNaN(c.Float(row)) {
			example = text
		}
	}
	if len(near) < max(fewest, 2*len(others)) {
		return ""
	}
	return example
}

// become makes the column, which must not be shared yet, one of that kind.
func (c *Column) become(kind Kind, order *spell.Order) {
	if c.Kind = kind; kind != Number {
		c.doubt = nil
	}
	if kind == Text {
		return
	}
	for word := range c.cells.Words() {
		word.Missing = word.Missing || spell.Placeholder(word.Text)
	}
	if kind == Date {
		c.readDates(order)
	}
}

// readDates settles whether the day or the month comes first for the column as a whole, unless that is known, and reads its words.
func (c *Column) readDates(order *spell.Order) {
	if *order == spell.UnknownOrder {
		var votes spell.OrderVotes
		for word := range c.cells.Words() {
			votes.Add(word.Text)
		}
		var doubtful string
		if *order, doubtful = votes.Order(); doubtful != "" {
			c.doubt = fmt.Errorf("%s may have the day or the month first: say which with --dates dmy or --dates mdy", quote(doubtful))
		}
	}
	for word := range c.cells.Words() {
		word.Value = math.NaN()
		if date, ok := spell.Date(word.Text, *order); ok && c.doubt == nil {
			word.Value = daysOf(date)
		}
	}
}
