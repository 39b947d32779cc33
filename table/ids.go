package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// idName matches id, ID, patient_id, "Patient ID" and PassengerId, but not acid or GRID.
var idName = regexp.MustCompile(`(^|[ ._-])(?i:id)$|[a-z]I[dD]$`)

// whyID says why the column names its rows, or returns "" if it describes them.
func (c *Column) whyID() string {
	allowed := min(c.Len(), comparedRows) / 10 // a name that comes twice does not make categories of the rest
	switch {
	case c.Kind == Date:
		return "it holds dates"
	case c.countsRows():
		return "it counts the rows"
	case c.rowNames && c.repeats(0) == 0 && (c.Kind == Text || c.all(isWhole) && !c.all(isYear)):
		return "it holds the rows' names"
	case c.Kind == Number && idName.MatchString(c.Name) && c.all(isWhole) && c.repeats(allowed) <= allowed:
		return "it holds codes for the rows"
	case c.Kind != Text:
		return ""
	}
	switch c.repeats(allowed) {
	case 0:
		return "its values all differ"
	case allowed + 1:
		return ""
	default:
		return "nearly all its values differ"
	}
}

// A column whose values differ in this many rows could not be categories anyway, and remembering more would take much memory.
const comparedRows = 100_000

// rankAsInput orders IDs by how much a model could learn from them, the most first.
func (c *Column) rankAsInput() int {
	if c.rowNames {
		return 3
	}
	return map[Kind]int{Number: 0, Date: 1, Text: 2}[c.Kind]
}

func (c *Column) countsRows() bool {
	if c.Kind != Number || c.Len() < 3 || c.Float(0) != 0 && c.Float(0) != 1 {
		return false
	}
	for row, first := 1, c.Float(0); row < c.Len(); row++ {
		if c.Float(row) != first+float64(row) {
			return false
		}
	}
	return true
}

// all reports whether each of the column's numbers passes the test.
func (c *Column) all(test func(float64) bool) bool {
	for row := range c.Len() {
		if x := c.Float(row); !math.IsNaN(x) && !test(x) {
			return false
		}
	}
	return true
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

func isYear(x float64) bool { return x >= 1800 && x <= 2100 }

// repeats counts the rows whose text came before, and gives up at allowed+1. So does a column that is mostly blank.
func (c *Column) repeats(allowed int) int {
	seen, repeats := map[string]struct{}{}, 0
	for row := 0; row < min(c.Len(), comparedRows) && repeats <= allowed; row++ {
		if !c.Missing(row) {
			before := len(seen)
			seen[c.Text(row)] = struct{}{}
			repeats += 1 - (len(seen) - before)
		}
	}
	if len(seen) < min(3, (c.Len()+1)/2) || len(seen) == 0 {
		return allowed + 1
	}
	return repeats
}

func (c *Column) empty() bool {
	for row := range c.Len() {
		if !c.Missing(row) {
			return false
		}
	}
	return true
}

// RowName returns what a row has in those of the ID columns that the table has, or else its number.
func (t *Table) RowName(ids []string, row int) string {
	var texts []string
	for _, name := range ids {
		if column, err := t.Column(name); err == nil && !column.Missing(row) {
			texts = append(texts, column.Text(row))
		}
	}
	if texts == nil {
		return "row " + strconv.Itoa(row+1)
	}
	return strings.Join(texts, " ")
}
