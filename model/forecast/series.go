package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gnn/gnn/table"
)

// series is a column's values at evenly spaced times, oldest first.
type series struct {
	name, timeName  string
	values          []float64 // NaN where there is a gap or a blank; the first and the last are known
	written         []string  // each time as the file has it; "" in a gap
	axis            axis
	first           int // the axis's step at which the values begin
	notes, warnings []string
}

// label spells the time of value i, which may lie past the end.
func (s *series) label(i int) string {
	if i < len(s.written) && s.written[i] != "" {
		return s.written[i]
	}
	return s.axis.label(s.first + i)
}

func readSeries(t *table.Table, o Options) (*series, error) {
	if t.Rows() == 0 {
		return nil, fmt.Errorf("%s has no rows", t.Name)
	}
	s := &series{}
	target, clock, err := s.chooseColumns(t, o)
	if err != nil {
		return nil, err
	}
	s.name, s.timeName = target.Name, clock.Name
	rows, err := s.inOrder(t, target, clock)
	if err != nil {
		return nil, err
	}
	if rows, err = s.withoutRepeats(t, target, clock, rows); err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(rows), target.Missing)
	if len(known) < MinValues {
		return nil, fmt.Errorf("%s has %s, and a forecast needs at least %d", target.Name, plural(len(known), "value"), MinValues)
	}
	if err := checkSize(target, known); err != nil {
		return nil, err
	}
	if s.axis, err = newAxis(t, clock, rows); err != nil {
		return nil, err
	}
	return s, s.place(target, clock, rows, len(known))
}

func checkSize(target *table.Column, rows []int) error {
	largest := 0.0
	for _, row := range rows {
		largest = max(largest, math.Abs(target.Float(row)))
	}
	if largest > largestValue || largest > 0 && largest < 1/largestValue {
		return fmt.Errorf("%s reaches %g, and a forecast takes sizes from %g to %g: change its units", target.Name, largest, 1/largestValue, largestValue)
	}
	return nil
}

// inOrder lists the rows that have a time, oldest first.
func (s *series) inOrder(t *table.Table, target, clock *table.Column) (rows []int, err error) {
	for row := range t.Rows() {
		switch {
		case !clock.Missing(row):
			rows = append(rows, row)
		case !target.Missing(row):
			return nil, fmt.Errorf("line %d has a value but no %s: fill it in, or remove the row", t.Line(row), clock.Name)
		}
	}
	earlier := func(a, b int) int { return cmp.Compare(clock.Float(a), clock.Float(b)) }
	if !slices.IsSortedFunc(rows, earlier) {
		slices.SortStableFunc(rows, earlier)
		s.notes = append(s.notes, fmt.Sprintf("the rows were put in order of %s, oldest first", clock.Name))
	}
	return rows, nil
}

// withoutRepeats keeps one row for each time. Which of two values is right is not for it to guess,
// but for the hour that comes twice when the clocks go back.
func (s *series) withoutRepeats(t *table.Table, target, clock *table.Column, rows []int) ([]int, error) {
	var kept []int
	var repeats []string
	for _, row := range rows {
		if len(kept) == 0 || clock.Float(row) != clock.Float(kept[len(kept)-1]) {
			kept = append(kept, row)
			continue
		}
		last := &kept[len(kept)-1]
		repeat := fmt.Sprintf("%s (lines %d and %d)", clock.Text(row), t.Line(*last), t.Line(row))
		switch {
		case target.Missing(*last):
			*last = row
		case !target.Missing(row) && target.Float(row) != target.Float(*last) && !clocksGoBack(clock, row):
			return nil, fmt.Errorf("%s %s is repeated with different values, %s and %s: keep one row for each time, or pass --time none to take the rows as they come",
				clock.Name, repeat, target.Text(*last), target.Text(row))
		}
		repeats = append(repeats, repeat)
	}
	s.warn("repeated times count once, with their first value", repeats)
	return kept, nil
}

// clocksGoBack reports whether a row lies in the small hours of a Sunday on which summer time may end.
func clocksGoBack(clock *table.Column, row int) bool {
	at, ok := clock.Time(row)
	return ok && at.Weekday() == 0 && at.Hour() >= 1 && at.Hour() <= 3 && slices.Contains([]int{4, 10, 11}, int(at.Month()))
}

// place puts the rows at their steps, and names what is missing.
func (s *series) place(target, clock *table.Column, rows []int, known int) error {
	from := slices.IndexFunc(rows, func(row int) bool { return !target.Missing(row) })
	to := len(rows) - 1
	for target.Missing(rows[to]) {
		to--
	}
	steps := s.axis.steps
	s.first = steps[from]
	length := steps[to] - s.first + 1
	if length > 2*known {
		at := widestGap(steps[from:to+1]) + from
		return fmt.Errorf("%s has values at only %d of %d steps of %s (the widest gap in time is from %s to %s): mend the times, or pass --time none to take the rows as they come",
			s.name, known, length, s.axis.step, clock.Text(rows[at]), clock.Text(rows[at+1]))
	}
	s.values, s.written = slices.Repeat([]float64{math.NaN()}, length), make([]string, length)
	for i := from; i <= to; i++ {
		s.values[steps[i]-s.first], s.written[steps[i]-s.first] = target.Float(rows[i]), clock.Text(rows[i])
	}
	s.warn("gaps in time keep their place, and are estimated from earlier values", s.runs(func(i int) bool { return s.written[i] == "" }))
	s.warn("blank values keep their place, and are estimated from earlier ones", s.runs(func(i int) bool { return s.written[i] != "" && math.IsNaN(s.values[i]) }))
	s.setAsideSpike()
	if from > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%s is blank before %s, so the series starts there", s.name, s.label(0)))
	}
	if to < len(rows)-1 {
		s.warnings = append(s.warnings, fmt.Sprintf("%s is blank after %s, so the forecast starts at %s", s.name, s.label(length-1), s.label(length)))
	}
	return nil
}

// setAsideSpike makes a gap of a lone value that is out of all proportion, as a slip of the decimal point is.
// Left in, it would hide the seasons and skew every fit. Spikes that recur are part of the series, and stay.
func (s *series) setAsideSpike() {
	const leastValues, times = 20, 10
	filled := carryForward(s.values)
	if len(filled) < leastValues {
		return
	}
	steps := make([]float64, len(filled)-1)
	for i := range steps {
		steps[i] = math.Abs(filled[i+1] - filled[i])
	}
	at, height := 0, 0.0
	for i := 1; i < len(steps); i++ {
		if lesser := min(steps[i-1], steps[i]); lesser > height {
			at, height = i, lesser
		}
	}
	if at == 0 {
		return
	}
	steps[at-1], steps[at] = 0, math.Abs(filled[at+1]-filled[at-1])
	if usual := slices.Max(steps); usual > 0 && height > times*usual {
		s.warnings = append(s.warnings, fmt.Sprintf("%s is %v at %s, a leap over %d times any other, so it was taken for a blank: correct it if it is a mistake",
			s.name, s.values[at], s.label(at), times))
		s.values[at] = math.NaN()
	}
}

func widestGap(steps []int) (at int) {
	for i := range len(steps) - 1 {
		if steps[i+1]-steps[i] > steps[at+1]-steps[at] {
			at = i
		}
	}
	return at
}

// runs spells each stretch of values for which holds is true.
func (s *series) runs(holds func(i int) bool) (spans []string) {
	for i := 0; i < len(s.values); i++ {
		if !holds(i) {
			continue
		}
		span := s.label(i)
		if holds(i + 1) {
			for holds(i + 1) {
				i++
			}
			span += " to " + s.label(i)
		}
		spans = append(spans, span)
	}
	return spans
}

// warn adds a warning that names the first few places, if there are any.
func (s *series) warn(what string, places []string) {
	const most = 5
	if len(places) > most {
		places = append(places[:most:most], "and "+strconv.Itoa(len(places)-most)+" more")
	}
	if len(places) > 0 {
		s.warnings = append(s.warnings, what+": "+strings.Join(places, ", "))
	}
}
