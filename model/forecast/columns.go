package forecast

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

// The names of columns that hold times, or parts of a date.
var (
	yearName    = regexp.MustCompile(`(?i)^(years?|yr|tahun|jahr|ann[ée]e|a[ñn]o|anno|jaar)$`)
	monthName   = regexp.MustCompile(`(?i)^(months?|mon?|bulan|monat|mois|m[eê]s|mese|maand)$`)
	quarterName = regexp.MustCompile(`(?i)^(quarter|qtr|q|triwulan|kuartal|quartal|trimestre)$`)
	dayName     = regexp.MustCompile(`(?i)^(day|hari|tag|jour|d[ií]a|giorno|dag)$`)
	weekName    = regexp.MustCompile(`(?i)^(week|wk|minggu|woche|semaine|semana)$`)
	hourName    = regexp.MustCompile(`(?i)^(hour|hr|jam|stunde|heure|hora)$`)
	timeName    = regexp.MustCompile(`(?i)^(t|time|timestamp|datetime|date|period|step|index|tanggal|datum|fecha)$`)

	timeNames = []*regexp.Regexp{timeName, monthName, quarterName, weekName, dayName, hourName}
	clockText = regexp.MustCompile(`^\d\d?:\d\d`)
)

const noTimesNote = "no column holds times, so the rows are taken as evenly spaced, oldest first"

// chooseColumns returns the values and their times. Times that only count the rows have no name.
func (s *series) chooseColumns(t *table.Table, o Options) (target, clock *table.Column, err error) {
	if o.Target != "" {
		if target, err = t.Column(o.Target); err != nil {
			return nil, nil, err
		}
	}
	parts, err := timeColumns(t, o.Time, target)
	if err != nil {
		return nil, nil, err
	}
	if target == nil {
		if target = lastNumbers(t, parts); target != nil && len(t.Columns) > len(parts)+1 {
			s.notes = append(s.notes, fmt.Sprintf("%s is forecast, as the last column of numbers; --target names another", target.Name))
		}
	}
	if len(o.Time) == 0 && parts == nil {
		s.notes = append(s.notes, noTimesNote)
	}
	switch {
	case target == nil:
		return nil, nil, fmt.Errorf("%s has no column of numbers to forecast", t.Name)
	case slices.Contains(parts, target):
		return nil, nil, settings.Errorf("%s cannot be both --target and --time", target.Name)
	case target.Kind == table.Date:
		return nil, nil, fmt.Errorf("%s holds dates: --target takes a column of numbers", target.Name)
	}
	if err := t.Check(target); err != nil {
		return nil, nil, err
	}
	clock = joinTimes(parts, t.Rows())
	if clock.Kind == table.Text {
		return nil, nil, fmt.Errorf("%s holds neither dates nor numbers, starting with %q: name another column with --time, or pass --time none to take the rows as they come", clock.Name, clock.Text(0))
	}
	return target, clock, t.Check(clock)
}

func lastNumbers(t *table.Table, except []*table.Column) *table.Column {
	for _, c := range slices.Backward(t.Columns) {
		if c.Kind == table.Number && !slices.Contains(except, c) && slices.ContainsFunc(c.Floats(), isKnown) {
			return c
		}
	}
	return nil
}

func isKnown(value float64) bool { return !math.IsNaN(value) }

// timeColumns returns the named columns, or else those that look like the time.
func timeColumns(t *table.Table, names []string, target *table.Column) (parts []*table.Column, err error) {
	if len(names) == 0 {
		return guessTime(t, target), nil
	}
	if len(names) > 3 {
		return nil, settings.Errorf("--time takes one column, or those of the year, the month or quarter, and the day")
	}
	if slices.Equal(names, []string{"none"}) {
		return nil, nil
	}
	for _, name := range names {
		c, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, c)
	}
	return parts, nil
}

// guessTime prefers dates, then a year with its parts, then numbers named as times, then a first column that counts.
func guessTime(t *table.Table, target *table.Column) []*table.Column {
	others := slices.DeleteFunc(slices.Clone(t.Columns), func(c *table.Column) bool { return c == target })
	if i := slices.IndexFunc(others, func(c *table.Column) bool { return c.Kind == table.Date }); i >= 0 {
		return withTimeOfDay(others[i], others)
	}
	if only := lastNumbers(t, nil); len(others) == 0 || target == nil && lastNumbers(t, []*table.Column{only}) == nil {
		return nil
	}
	var date []*table.Column
	for _, names := range [][]*regexp.Regexp{{yearName}, {monthName, quarterName, weekName}, {dayName}} {
		part := named(others, names...)
		if part == nil {
			break
		}
		if date = append(date, part); !startsAgain(joinTimes(date, t.Rows())) {
			break
		}
	}
	if len(date) > 0 {
		return date
	}
	// Months or hours that start again name no time by themselves, and a counter beside them is better.
	for _, c := range []*table.Column{named(others, timeNames...), others[0]} {
		if c != nil && c.Kind == table.Number && (counts(c) || isTimeName(c.Name) && !startsAgain(c)) {
			return []*table.Column{c}
		}
	}
	return nil
}

func isTimeName(name string) bool {
	return slices.ContainsFunc(timeNames, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

// withTimeOfDay adds the column of clock times or hours, if there is one and the dates repeat.
func withTimeOfDay(dates *table.Column, others []*table.Column) []*table.Column {
	i := slices.IndexFunc(others, func(c *table.Column) bool {
		return clockText.MatchString(c.Text(0)) || hourName.MatchString(c.Name)
	})
	if i < 0 || !startsAgain(dates) {
		return []*table.Column{dates}
	}
	return []*table.Column{dates, others[i]}
}

func named(columns []*table.Column, names ...*regexp.Regexp) *table.Column {
	for _, name := range names {
		if i := slices.IndexFunc(columns, func(c *table.Column) bool { return name.MatchString(c.Name) }); i >= 0 {
			return columns[i]
		}
	}
	return nil
}

// counts reports whether a column mostly rises, or mostly falls, by one and the same amount.
func counts(c *table.Column) bool {
	changes := differences(slices.DeleteFunc(c.Floats(), math.IsNaN))
	if len(changes) == 0 || startsAgain(c) {
		return false
	}
	usual, regular := median(changes), 0
	for _, change := range changes {
		if math.Abs(change-usual) < 0.02*math.Abs(usual) {
			regular++
		}
	}
	return 10*regular >= 7*len(changes)
}

// startsAgain reports whether over a fifth of a column's times are blank or repeat earlier ones.
func startsAgain(c *table.Column) bool {
	values := slices.DeleteFunc(c.Floats(), math.IsNaN)
	slices.Sort(values)
	return 5*len(slices.Compact(values)) < 4*c.Len()
}

// joinTimes makes one column of the times.
func joinTimes(parts []*table.Column, rows int) *table.Column {
	switch {
	case len(parts) == 0:
		counter := make([]float64, rows)
		for row := range counter {
			counter[row] = float64(row + 1)
		}
		return table.Numbers("", counter)
	case len(parts) == 1:
		return parts[0]
	}
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	texts, year := make([]string, rows), ""
	for row := range texts {
		if !parts[0].Missing(row) { // spreadsheets often give the year only where it changes
			year = parts[0].Text(row)
		}
		if !parts[1].Missing(row) {
			texts[row] = joinDate(year, parts[1:], row)
		}
	}
	return table.Texts(strings.Join(names, "-"), texts)
}

func joinDate(year string, parts []*table.Column, row int) string {
	date := year
	for _, part := range parts {
		switch text := part.Text(row); {
		case clockText.MatchString(text):
			date += " " + text
		case part.Kind != table.Number:
			date += "-" + text
		case quarterName.MatchString(part.Name):
			date += "-Q" + text
		case weekName.MatchString(part.Name):
			date += fmt.Sprintf("-W%02.0f", part.Float(row))
		case hourName.MatchString(part.Name):
			date += fmt.Sprintf(" %02.0f:00", part.Float(row))
		default:
			date += fmt.Sprintf("-%02.0f", part.Float(row))
		}
	}
	return date
}

func differences(values []float64) []float64 {
	var changes []float64
	for i := 1; i < len(values); i++ {
		changes = append(changes, values[i]-values[i-1])
	}
	return changes
}

// median returns the middle value, or the lower of the two.
func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}
