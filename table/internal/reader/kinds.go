package reader

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

func (c *Column) detectKind() Kind {
	switch {
	case !c.Cells.HasNonValue() || c.Cells.HasNumber() && c.wordsAreTypos():
		return Number
	case c.MostlyDates():
		return Date
	}
	return Text
}

// wordsAreTypos reports whether the words among a column's numbers are few enough to be typing errors.
// Among a few numbers that repeat, a common word is a category: 2, 4, more.
// Whole numbers are codes if the words among them are: 48144, QX 9636.
func (c *Column) wordsAreTypos() bool {
	var numbers, fractions, words, codes int
	distinct := map[float64]bool{}
	rows := c.Cells.Len()
	for row := 0; row < rows && 2*words <= rows; row++ {
		x := c.Cells.Value(row)
		switch {
		case !math.IsNaN(x):
			numbers++
			if x != math.Trunc(x) {
				fractions++
			}
			if len(distinct) <= maxFewNumbers {
				distinct[x] = true
			}
		case !c.blankAmongValues(row):
			words++
			if numbers+codes > 0 && fractions == 0 && isCode(c.Cells.Text(row)) {
				codes++
			}
		}
	}
	fewNumbers := len(distinct) <= maxFewNumbers && numbers >= 2*len(distinct)
	categories := fewNumbers && words > max(1, numbers/rowsPerTypo)
	allCodes := fractions == 0 && codes >= minCodes && 2*codes > words
	return numbers > 0 && words <= numbers && !categories && !allCodes
}

func (c *Column) blankAmongValues(row int) bool {
	return c.Cells.Missing(row) || spell.BlankAmongValues(c.Cells.Text(row))
}

// codeShape matches capitals and digits, or small letters and then digits.
var codeShape = regexp.MustCompile(`^(?:[\p{Lu}\d][\p{Lu}\d ./_-]*|\pL+[_-]?\d+)$`)

// isCode matches QX 9636, pc-429 and 85123A, but not 12 KG or a number with a slip in it, such as 1O5.
func isCode(text string) bool {
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	return digits >= minCodeDigits && codeShape.MatchString(text) && !numberWithUnit.MatchString(text)
}

var numberWithUnit = regexp.MustCompile(`^[\d. ]+(?: \D+)?$`)

// MostlyDates reports whether over two thirds of the column's first values are dates.
func (c *Column) MostlyDates() bool {
	dates, others := 0, 0
	for row := 0; row < c.Cells.Len() && dates+others < sampledDates; row++ {
		if spell.IsDate(c.Cells.Text(row)) {
			dates++
		} else if !c.Cells.Missing(row) {
			others++
		}
	}
	return dates > 2*others
}

// markMissing makes blanks of the empty cells and the listed texts, and of no others.
func (c *Column) markMissing(texts []string) {
	c.Missing = texts
	c.Cells.Reread(1, func(word cells.Word) (float64, bool) {
		if word.Text == "" || slices.Contains(texts, word.Text) {
			return math.NaN(), true
		}
		return word.Value, false
	})
}

// SetKind makes the column, whose cells must not be shared yet, one of that kind, on at most so many threads.
func (c *Column) SetKind(kind Kind, threads int) {
	c.Kind = kind
	if kind != Number {
		c.Ambiguity, c.Assumed = nil, ""
	}
	switch kind {
	case Number:
		c.Cells.Reread(threads, func(word cells.Word) (float64, bool) { return word.Value, isBlankAmongValues(word) })
	case Date:
		c.readDates(threads)
	case Text:
	}
}

func isBlankAmongValues(word cells.Word) bool {
	return word.Missing || math.IsNaN(word.Value) && spell.BlankAmongValues(word.Text)
}

// readDates settles the order of day and month for the column as a whole, unless it is known, and reads the dates.
func (c *Column) readDates(threads int) {
	if c.Order == spell.UnknownOrder {
		var votes spell.OrderVotes
		for word := range c.Cells.Words() {
			votes.Add(word.Text)
		}
		var ambiguous string
		c.Order, ambiguous = votes.Order()
		c.OrderShown = votes.Certain()
		if ambiguous != "" {
			c.Ambiguity = fmt.Errorf("%s may have the day or the month first: say which with --dates dmy or --dates mdy",
				phrase.Quote(ambiguous))
		}
	}
	c.Cells.Reread(threads, func(word cells.Word) (float64, bool) {
		date, ok := spell.Date(word.Text, c.Order)
		if ok && c.Ambiguity == nil && !word.Missing {
			return spell.Days(date), false
		}
		return math.NaN(), isBlankAmongValues(word)
	})
}
