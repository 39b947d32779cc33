package forecast

import (
	"math"
	"slices"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// calendarAxis steps by months if the dates do, and otherwise by a fixed length of time.
func calendarAxis(times []time.Time, spell func(time.Time) string) (a axis, uneven int) {
	seconds := make([]float64, len(times))
	for i, at := range times {
		seconds[i] = float64(at.UnixMilli()) / 1000
	}
	usual, days := median(differences(seconds)), day.Seconds()
	months := usual / (30.44 * days)
	// Steps of exactly four weeks or thirty days are no months: they drift through the calendar.
	fixed := !slices.ContainsFunc(differences(seconds), func(change float64) bool { return math.Mod(change, usual) != 0 })
	if months > 300 || months > 0.9 && math.Abs(months-math.Round(months)) < 0.2 && !fixed || sameDayOfMonth(times) && months > 0.9 {
		return monthAxis(times, spell)
	}
	return clockAxis(times, seconds, roundStep(usual), spell)
}

func sameDayOfMonth(times []time.Time) bool {
	return !slices.ContainsFunc(times, func(at time.Time) bool { return at.Day() != times[0].Day() })
}

func monthAxis(times []time.Time, spell func(time.Time) string) (a axis, uneven int) {
	positions := make([]float64, len(times))
	for i, at := range times {
		positions[i] = float64(12*at.Year() + int(at.Month()))
	}
	months := max(1, int(median(differences(positions))))
	switch a.step = plural(months, "month"); {
	case months%12 == 0:
		a.step, a.yearly = plural(months/12, "year"), true
	case months == 3:
		a.step = "1 quarter"
	}
	if months < 12 && 12%months == 0 {
		a.periods = []int{12 / months}
	}
	if a.steps, uneven = countSteps(positions, float64(months)); uneven > 0 {
		return a, uneven
	}
	last, count, dayIn := times[len(times)-1], a.steps[len(times)-1], dayOfMonth(times)
	a.label = func(step int) string {
		month := last.AddDate(0, 0, 1-last.Day()).AddDate(0, (step-count)*months, 0)
		return spell(dayIn(month))
	}
	return a, 0
}

// dayOfMonth returns the rule that takes the first of a month to the day that the dates fall on:
// its last, its last or first working day, or else the same day as the latest date.
func dayOfMonth(times []time.Time) func(first time.Time) time.Time {
	end := func(first time.Time) time.Time { return first.AddDate(0, 1, -1) }
	numbered := func(number int) func(time.Time) time.Time {
		return func(first time.Time) time.Time { return first.AddDate(0, 0, min(number, end(first).Day())-1) }
	}
	working := func(at time.Time, direction int) time.Time {
		for isWeekend(at.Weekday()) {
			at = at.AddDate(0, 0, direction)
		}
		return at
	}
	rules := []func(time.Time) time.Time{
		end,
		numbered(times[len(times)-1].Day()),
		numbered(30),
		func(first time.Time) time.Time { return working(end(first), -1) },
		func(first time.Time) time.Time { return working(first, 1) },
	}
	hits := make([]int, len(rules))
	for i, rule := range rules {
		for _, at := range times {
			if rule(at.AddDate(0, 0, 1-at.Day())).Equal(at) {
				hits[i]++
			}
		}
	}
	return rules[slices.Index(hits, slices.Max(hits))]
}

func isWeekend(d time.Weekday) bool { return d == time.Saturday || d == time.Sunday }

var units = []struct {
	name   string
	length time.Duration
}{{"week", week}, {"day", day}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}, {"millisecond", time.Millisecond}}

// roundStep takes a logger's step of 3,599 seconds for an hour.
func roundStep(seconds float64) time.Duration {
	step := time.Duration(math.Round(seconds*1000)) * time.Millisecond
	for _, unit := range units {
		if round := step.Round(unit.length); (round - step).Abs() <= min(step/100, unit.length/20) {
			return round
		}
	}
	return step
}

func spellStep(step time.Duration) string {
	for _, unit := range units {
		if step%unit.length == 0 {
			return plural(int(step/unit.length), unit.name)
		}
	}
	return step.String()
}

func clockAxis(times []time.Time, seconds []float64, step time.Duration, spell func(time.Time) string) (a axis, uneven int) {
	a.step = spellStep(step)
	if a.steps, uneven = countSteps(seconds, step.Seconds()); uneven > 0 {
		return a, uneven
	}
	last, count := times[len(times)-1], a.steps[len(times)-1]
	timeOf := func(tick int) time.Time {
		return time.UnixMilli(last.UnixMilli() + int64(tick-count)*step.Milliseconds()).In(last.Location())
	}
	a.label = func(tick int) string { return spell(timeOf(tick)) }
	switch {
	case step < time.Minute:
		if time.Minute%step == 0 {
			a.periods = []int{int(time.Minute / step), int(time.Hour / step)}
		}
	case day%step == 0:
		a.keepOpenHours(step, timeOf)
	case step <= 4*week:
		a.periods = []int{int(math.Round(365.25 * float64(day) / float64(step)))}
	}
	return a, 0
}

// keepOpenHours takes off the axis the days of the week and the times of day that never have a row,
// such as a market's weekends and a shop's nights.
func (a *axis) keepOpenHours(step time.Duration, timeOf func(tick int) time.Time) {
	perDay := int(day / step)
	perWeek, days := 7*perDay, a.steps[len(a.steps)-1]/perDay
	weekdays, hours := map[time.Weekday]bool{}, map[int]bool{}
	for _, tick := range a.steps {
		weekdays[timeOf(tick).Weekday()], hours[tick%perDay] = true, true
	}
	// It takes a few days or weeks to tell a closure from a gap.
	openDay := func(d time.Weekday) bool { return weekdays[d] || days < 7 || days < 21 && !isWeekend(d) }
	var open []int // the ticks of the first week
	openDays := map[time.Weekday]bool{}
	for tick := range perWeek {
		if weekday := timeOf(tick).Weekday(); openDay(weekday) && (hours[tick%perDay] || days < 3) {
			open, openDays[weekday] = append(open, tick), true
		}
	}
	for i, tick := range a.steps {
		rank, _ := slices.BinarySearch(open, tick%perWeek)
		a.steps[i] = tick/perWeek*len(open) + rank
	}
	byTick := a.label
	a.label = func(step int) string { return byTick(step/len(open)*perWeek + open[step%len(open)]) }

	daily := len(open) / len(openDays)
	a.periods = []int{daily, len(open), int(math.Round(365.25 / 7 * float64(len(open))))}
	if daily == 1 {
		a.periods = a.periods[1:]
	}
	if daily < perDay {
		a.step += ", " + plural(daily, "time") + " a day"
	}
	if len(openDays) < 7 {
		a.step += ", " + plural(len(openDays), "day") + " a week"
	}
}
