package guess

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/gnn/gnn/table/internal/reader"
	"github.com/gnn/gnn/table/internal/spell"
)

// idName matches id, ID, patient_id, "Patient ID" and PassengerId, but not acid or GRID.
var idName = regexp.MustCompile(`(^|[ ._-])(?i:id)$|[a-z]I[dD]$`)

// referenceName matches the names of numbers that an office gives out: account, "Order No." and phone_number,
// but not "Reynolds number".
var referenceName = regexp.MustCompile(`(?i)^(?:account|acct|phone|telephone|barcode|isbn|ssn|sku)$|` +
	`(?:account|acct|card|case|client|customer|employee|invoice|member|order|patient|phone|policy|serial|student|ticket)` +
	`[ ._-]*(?:#|no\.?|nr\.?|num|number|code|key)$`)

// IsNamedID reports whether both the column's name and its numbers say that it is an ID.
func (c Column) IsNamedID() bool {
	named := idName.MatchString(c.Name) || referenceName.MatchString(c.Name)
	return named && c.Kind == reader.Number && c.AllWhole() && c.nearlyAllDiffer()
}

// WhyID says why the column names its rows, or returns "" if it describes them.
func (c Column) WhyID() string {
	switch {
	case c.Kind == reader.Date:
		return "it holds dates"
	case c.Kind == reader.Number && c.countsRows():
		return "it counts the rows"
	case c.RowNames && c.valuesDiffer(0) && (c.Kind == reader.Text || c.AllWhole() && !c.all(isYear)):
		return "it holds the rows' names"
	case c.IsNamedID(), c.Kind == reader.Number && c.writtenAsCodes() && c.AllWhole() && c.nearlyAllDiffer():
		return "it holds codes for the rows"
	case c.Kind != reader.Text:
		return ""
	case c.valuesDiffer(0):
		return "its values all differ"
	case c.nearlyAllDiffer():
		return "nearly all its values differ"
	}
	return ""
}

// CompareAsInputs orders IDs by how much a model could learn from them, the most first.
func CompareAsInputs(a, b Column) int { return cmp.Compare(a.rankAsInput(), b.rankAsInput()) }

func (c Column) rankAsInput() int {
	switch {
	case c.RowNames:
		return 3
	case c.Kind == reader.Text:
		return 2
	case c.Kind == reader.Date:
		return 1
	}
	return 0
}

// countsRows reports whether the column counts the rows, from the top or from the bottom.
func (c Column) countsRows() bool {
	n := c.Len()
	fromBottom := func(i int) float64 { return c.Float(n - 1 - i) }
	return isCounter(n, c.Float) || n >= minPatternRows && isCounter(n, fromBottom)
}

// isCounter reports whether n numbers count up from 0, from 1, or from where serial numbers start, such as 1001.
// If they are not very few they may skip some numbers, where rows were deleted.
func isCounter(n int, number func(i int) float64) bool {
	if n < 3 || !isWhole(number(0)) || number(0) < 0 {
		return false
	}
	gaps := 0
	for i := 1; i < n; i++ {
		step := number(i) - number(i-1)
		if !isWhole(step) || step < 1 {
			return false
		}
		if step > 1 {
			gaps++
		}
	}
	first, last := number(0), number(n-1)
	if n < minPatternRows {
		return gaps == 0 && first <= 1
	}
	fewGaps := float64(n-gaps) >= minCounterSteps*float64(n) && (last-first)*minCounterSteps <= float64(n)
	startsLow := first <= 1+float64(n/minPatternRows)
	return fewGaps && (startsLow || first == 1001 || first >= minSerialNumber)
}

// writtenAsCodes reports whether the column's numbers are written as no amount is:
// as digits of one length, which is very long or is reached with leading zeros.
func (c Column) writtenAsCodes() bool {
	length, padded := c.digitsOfOneLength()
	return c.Len() >= minPatternRows && (padded || length >= minCodeDigits)
}

// digitsOfOneLength returns the length of the column's first texts if they are digits of one length, and otherwise 0.
// padded says whether any of them has a leading zero.
func (c Column) digitsOfOneLength() (length int, padded bool) {
	for row := range min(c.Len(), sampledRows) {
		if c.Missing(row) {
			continue
		}
		text := c.Text(row)
		length = cmp.Or(length, len(text))
		if len(text) != length || strings.Trim(text, "0123456789") != "" || !isWhole(c.Float(row)) {
			return 0, false
		}
		padded = padded || spell.ZeroPadded(text)
	}
	return length, padded
}

// nearlyAllDiffer allows for a few repeats among the values that are there. Blanks do not count as different.
func (c Column) nearlyAllDiffer() bool {
	return c.valuesDiffer(c.countPresent(comparedRows) / rowsPerRepeatedID)
}

// valuesDiffer reports whether at most so many rows have a text that came before.
// It is false for a column with hardly any values.
func (c Column) valuesDiffer(maxRepeats int) bool {
	seen := map[string]bool{}
	repeats := 0
	for row := range min(c.Len(), comparedRows) {
		if c.Missing(row) {
			continue
		}
		text := c.Text(row)
		if seen[text] {
			repeats++
		}
		if repeats > maxRepeats {
			return false
		}
		seen[text] = true
	}
	return len(seen) > 0 && len(seen) >= min(3, (c.Len()+1)/2)
}

// LooksLikeRemarks reports whether the column is text that all differs or is mostly blank, and so makes no classes.
func (c Column) LooksLikeRemarks() bool {
	if c.Kind != reader.Text || c.Len() < minPatternRows {
		return false
	}
	return c.valuesDiffer(0) || c.Stored.HasMissing() && rowsPerRemark*c.countPresent(c.Len()) <= c.Len()
}
