package forecast

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gnn/gnn/table"
)

// axis is the evenly spaced times that a series lies on.
type axis struct {
	steps   []int  // of each row, from 0
	step    string // its length, in words
	periods []int  // the steps in a day, a week or a year, shortest first
	yearly  bool   // a step is a year or more, so there are no seasons to look for
	label   func(step int) string
}

// newAxis finds the step between the times of the rows, which must rise.
func newAxis(t *table.Table, clock *table.Column, rows []int) (axis, error) {
	var a axis
	var uneven int
	if times, spell := datesOf(clock, rows); times != nil {
		a, uneven = calendarAxis(times, spell)
	} else {
		a, uneven = numberAxis(clock, rows)
	}
	if uneven > 0 {
		return a, fmt.Errorf("line %d: %s goes from %s to %s, where its usual step is %s: mend the times, or pass --time none to take the rows as they come",
			t.Line(rows[uneven]), clock.Name, clock.Text(rows[uneven-1]), clock.Text(rows[uneven]), a.step)
	}
	return a, nil
}

// datesOf returns the rows' dates and a way to spell others like them, or nil if they are plain numbers.
func datesOf(clock *table.Column, rows []int) ([]time.Time, func(time.Time) string) {
	times, texts := make([]time.Time, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		times[i], _ = clock.Time(row)
		texts[i] = clock.Text(row)
	}
	if clock.Kind == table.Date {
		style := learnStyle(times, texts)
		for i := range times {
			times[i] = times[i].In(style.zone)
		}
		return times, style.spell
	}
	for _, layout := range []string{"200601", "20060102", "2006.01"} {
		if parseAll(layout, texts, times) {
			return times, func(at time.Time) string { return at.Format(layout) }
		}
	}
	return nil, nil
}

// parseAll reads numbers such as 202401 as dates, if they all are.
func parseAll(layout string, texts []string, times []time.Time) bool {
	for i, text := range texts {
		var err error
		if times[i], err = time.Parse(layout, text); err != nil || times[i].Year() < 1600 || times[i].Year() > 2200 {
			return false
		}
	}
	return true
}

// countSteps numbers rising positions by whole steps. A position may be a quarter of a step out, as a logger's are.
// It also returns the first that is further out, or 0.
func countSteps(positions []float64, step float64) (steps []int, uneven int) {
	steps = make([]int, len(positions))
	for i, change := range differences(positions) {
		whole := math.Round(change / step)
		if whole < 1 || whole > math.MaxInt32 || math.Abs(change/step-whole) > 0.25 {
			return nil, i + 1
		}
		steps[i+1] = steps[i] + int(whole)
	}
	return steps, 0
}

// numberAxis serves counters, years, and years with a fraction such as R writes.
func numberAxis(clock *table.Column, rows []int) (a axis, uneven int) {
	positions, decimals := make([]float64, len(rows)), 0
	for i, row := range rows {
		positions[i] = clock.Float(row)
		_, fraction, _ := strings.Cut(strconv.FormatFloat(positions[i], 'f', -1, 64), ".")
		decimals = min(max(decimals, len(fraction)), 6)
	}
	step := median(differences(positions))
	a.step = strconv.FormatFloat(step, 'g', 6, 64)
	if a.steps, uneven = countSteps(positions, step); uneven > 0 {
		return a, uneven
	}
	first, last, count := positions[0], positions[len(rows)-1], a.steps[len(rows)-1]
	step = (last - first) / float64(count)
	a.label = func(i int) string { return strconv.FormatFloat(last+float64(i-count)*step, 'f', decimals, 64) }

	perYear := math.Round(1 / step)
	inYears := yearName.MatchString(clock.Name) || first >= 1500 && last <= 2200 && (step < 1 || !isTimeName(clock.Name))
	switch {
	case inYears && step >= 1:
		a.step, a.yearly = plural(int(math.Round(step)), "year"), true
	case inYears && math.Abs(perYear*step-1) < 0.01:
		a.step, a.periods = fmt.Sprintf("1/%.0f year", perYear), []int{int(perYear)}
	case step == 1 && monthName.MatchString(clock.Name):
		a.step, a.periods = "1 month", []int{12}
	case step == 1 && quarterName.MatchString(clock.Name):
		a.step, a.periods = "1 quarter", []int{4}
	}
	return a, 0
}

func plural(n int, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}
