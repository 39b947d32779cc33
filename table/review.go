package table

import (
	"fmt"
	"math"
	"slices"
)

// Review collects what a user should know about the rows given for prediction. Its zero value is ready, and it does not grow with the rows.
type Review struct {
	preparation *Preparation
	odd         []sighting // for each input: unseen categories, or values far outside the training range
	blanks      []int      // for each input
	blankRows   sighting
}

// sighting counts the cases of something, and keeps the first.
type sighting struct {
	count, line int
	text        string
}

// Review adds the rows of t to r. Call it for each chunk of a stream, and then [Review.Warnings].
func (p *Preparation) Review(t *Table, r *Review) error {
	raw, err := p.Raw(t)
	if err != nil {
		return err
	}
	if r.preparation != p {
		*r = Review{preparation: p, odd: make([]sighting, len(p.Inputs)), blanks: make([]int, len(p.Inputs))}
	}
	rows, values, blanksInRow := sequence(t.Rows()), make([]float64, t.Rows()), make([]int32, t.Rows())
	for i, c := range raw.columns {
		low, high := p.Inputs[i].familiar()
		raw.gather(i, rows, values)
		for row, x := range values {
			switch {
			case x >= low && x <= high:
			case c.Missing(row):
				r.blanks[i]++
				blanksInRow[row]++
			default:
				r.odd[i].add(t, c, row)
			}
		}
	}
	for row, blanks := range blanksInRow {
		if int(blanks) == len(p.Inputs) {
			r.blankRows.add(t, raw.columns[0], row)
		}
	}
	return nil
}

func (s *sighting) add(t *Table, c *Column, row int) {
	if s.count++; s.count == 1 {
		s.line, s.text = t.Line(row), c.Text(row)
	}
}

// familiar returns the training range, widened by half of itself on each side.
func (f *Feature) familiar() (low, high float64) {
	if f.Categories != nil {
		return 0, math.Inf(1)
	}
	margin := (f.Max - f.Min) / 2
	return f.Min - margin, f.Max + margin
}

// A warning about each of many columns would hide the others.
const maxWarnings = 5

// Warnings returns a few lines on unseen categories, values far outside the training range, blanks and blank rows.
func (r *Review) Warnings() []string {
	if r.preparation == nil {
		return nil
	}
	var warnings, others []string
	for i, s := range r.odd {
		if f := &r.preparation.Inputs[i]; s.count > 0 && len(warnings) < maxWarnings {
			warnings = append(warnings, fmt.Sprintf("%s has %s (%s, first %s on line %d)", quote(f.Name), f.describeOdd(), counted(s.count, "row"), quote(s.text), s.line))
		} else if s.count > 0 {
			others = append(others, f.Name)
		}
	}
	if len(others) > 0 {
		warnings = append(warnings, "there are values unlike the training rows' in "+list(others)+" too")
	}
	warnings = append(warnings, r.preparation.describeBlanks(r.blanks))
	if s := r.blankRows; s.count > 0 {
		warnings = append(warnings, fmt.Sprintf("every input is blank in %s, first on line %d: a prediction there means nothing", counted(s.count, "row"), s.line))
	}
	return slices.DeleteFunc(warnings, func(line string) bool { return line == "" })
}

func (f *Feature) describeOdd() string {
	switch {
	case f.Categories != nil:
		return "a category that training never saw, which counts as missing"
	case f.Min == f.Max:
		return fmt.Sprintf("another value than the constant %s that it had in training, which has no effect", f.format(f.Min))
	}
	return fmt.Sprintf("a value far outside its training range of %s to %s", f.format(f.Min), f.format(f.Max))
}
