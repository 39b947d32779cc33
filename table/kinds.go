package table

import (
	"fmt"
	"math"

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

// firstStray returns the first row that is neither missing nor a value, or −1.
func (c *Column) firstStray() int {
	if c.hasStray() {
		for row := range c.Len() {
			if isStray(c.cells.Word(c.source(row))) {
				return row
			}
		}
	}
	return -1
}

// detectKind takes a column for numbers unless its words are too many to be mistakes.
// Among a few numbers that repeat, a common word is a category: 2, 4, more.
func (c *Column) detectKind() {
	if c.Kind = Number; !c.hasStray() {
		return
	}
	numbers, strays, distinct := 0, 0, map[float64]bool{}
	for row := range c.Len() {
		if x := c.Float(row); !math.IsNaN(x) {
			if numbers++; len(distinct) <= fewClasses {
				distinct[x] = true
			}
		} else if !c.Missing(row) {
			strays++
		}
	}
	repeating := len(distinct) <= fewClasses && numbers >= 2*len(distinct)
	if strays > numbers || repeating && strays > max(1, numbers/20) {
		c.Kind = Text
	}
}

// readDates makes a Date column of a Text column that holds dates, all but the odd mistake.
// Whether the day or the month comes first is settled for the column as a whole, unless the order is given, and returned.
func (c *Column) readDates(order spell.Order) spell.Order {
	if c.Kind != Text || !c.mostlyDates() {
		return order
	}
	c.Kind = Date
	if order == spell.UnknownOrder {
		var votes spell.OrderVotes
		for word := range c.cells.Words() {
			votes.Add(word.Text)
		}
		var doubtful string
		if order, doubtful = votes.Order(); doubtful != "" {
			c.doubt = fmt.Errorf("%s may have the day or the month first: say which with --dates dmy or --dates mdy", quote(doubtful))
		}
	}
	for word := range c.cells.Words() {
		word.Value = math.NaN()
		if date, ok := spell.Date(word.Text, order); ok && c.doubt == nil {
			word.Value = daysOf(date)
		}
	}
	return order
}

// mostlyDates looks at the first values. A plain number among them has no place in a column of dates.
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
