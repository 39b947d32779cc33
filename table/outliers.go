package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

const (
	maxWild     = 3  // values at one end of a column; more than that are a group or a tail
	minOrdinary = 10 // distinct values, to know what is ordinary
	wildGap     = 5  // times the range of all the other values
)

// Outliers returns a line for each number that lies wildly outside the rest of its column, as a slipped decimal mark
// or a code such as 9999 does. It looks at the inputs and at a regression's targets, and lists only the first few.
//
// A value is wild if the gap between it and the rest is over five times their whole range.
// Columns with few distinct values are passed over, and a long tail needs a wider gap.
func Outliers(t *Table, s Schema) []string {
	names := s.Inputs
	if s.Task == Regress {
		names = slices.Concat(names, s.Targets)
	}
	columns, err := t.require(names)
	if err != nil {
		return nil
	}
	rows, found := sequence(t.Rows()), make([][]string, len(columns))
	t.inParallel(len(columns), len(rows), func(i int, values []float64) {
		if c := columns[i]; c.Kind == Number {
			c.gather(rows, values)
			wild, low, high := findWild(values)
			for _, row := range wild {
				found[i] = append(found[i], fmt.Sprintf("%s has %s in row %d (%sline %d), and its other values lie between %s and %s: is that a mistake?",
					quote(c.Name), c.describeNumber(row), row+1, t.describeRow(s, row), t.Line(row), cells.Format(low), cells.Format(high)))
			}
		}
	})
	lines := slices.Concat(found...)
	if more := len(lines) - maxWarnings; more > 1 {
		lines = append(lines[:maxWarnings], fmt.Sprintf("%d more values lie far outside their columns", more))
	}
	return lines
}

// describeNumber gives a number as it was written and, if the other decimal mark would change it, as it was read.
func (c *Column) describeNumber(row int) string {
	text := c.Text(row)
	var votes spell.MarkVotes
	if votes.Add(text); votes.Either != "" && text != cells.Format(c.Float(row)) {
		return fmt.Sprintf("%s, read as %s,", Printable(text), cells.Format(c.Float(row)))
	}
	return Printable(text)
}

// describeRow returns the row's ID and a comma, a name sooner than a number, or "" if it has none.
func (t *Table) describeRow(s Schema, row int) string {
	ids, _ := t.require(s.IDs)
	if len(ids) == 0 {
		return ""
	}
	id := ids[max(0, slices.IndexFunc(ids, func(c *Column) bool { return c.Kind == Text }))]
	return Printable(shorten(id.Text(row))) + ", "
}

// findWild returns the rows of the wild values, and the range of the others.
func findWild(values []float64) (rows []int, low, high float64) {
	least, most, n := extremes(values)
	if n <= minOrdinary {
		return nil, 0, 0
	}
	// Try each way to set a few values aside, the most first, so that one wild value cannot hide another.
	for aside := min(maxWild, max(1, n/10)); aside > 0; aside-- {
		for below := 0; below <= aside; below++ {
			above := aside - below
			low, high = least[below], most[above]
			gap := math.Inf(1)
			if below > 0 {
				gap = low - least[below-1]
			}
			if above > 0 {
				gap = min(gap, most[above-1]-high)
			}
			if gap > wildGap*(high-low) && standsApart(values, low, high, gap) {
				for row, x := range values {
					if x < low || x > high {
						rows = append(rows, row)
					}
				}
				return rows, low, high
			}
		}
	}
	return nil, 0, 0
}

// extremes returns the few least values in rising order, the few greatest in falling order, and how many are not NaN.
func extremes(values []float64) (least, most [maxWild + 1]float64, n int) {
	for i := range least {
		least[i], most[i] = math.Inf(1), math.Inf(-1)
	}
	for _, x := range values {
		if !math.IsNaN(x) {
			n++
		}
		if x < least[maxWild] {
			least[maxWild] = x
			slices.Sort(least[:])
		}
		if x > most[maxWild] {
			most[maxWild] = x
			slices.SortFunc(most[:], func(a, b float64) int { return cmp.Compare(b, a) })
		}
	}
	return least, most, n
}

// standsApart reports whether the values from low to high are varied and compact enough for a gap that wide to be no accident.
func standsApart(values []float64, low, high, gap float64) bool {
	rest := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !(x >= low && x <= high) })
	slices.Sort(rest)
	middle := rest[len(rest)*3/4] - rest[len(rest)/4]
	if middle == 0 || len(slices.Compact(rest)) < minOrdinary {
		return false
	}
	// The range of a bell curve is about three times its middle half. The longer the tail, the wider its gaps.
	return gap > wildGap*(high-low)*max(1, (high-low)/(4*middle))
}
