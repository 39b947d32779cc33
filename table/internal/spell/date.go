package spell

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gnn/gnn/internal/calendar"
)

// Order is where the day stands in a date such as 01/02/2020.
type Order int

// The orders.
const (
	UnknownOrder Order = iota
	DayFirst
	MonthFirst
)

// The names of the orders, in flags and in model files.
var orderNames = map[Order]string{DayFirst: "dmy", MonthFirst: "mdy"}

// String returns "dmy", "mdy", or "" for an order that is not known.
func (o Order) String() string { return orderNames[o] }

// ParseOrder is the inverse of [Order.String].
func ParseOrder(name string) Order { return keyOf(orderNames, name) }

const millisecondsPerDay = 24 * 60 * 60 * 1000

// Days counts the days since 1970 began.
func Days(t time.Time) float64 { return float64(t.UnixMilli()) / millisecondsPerDay }

// Time is the inverse of [Days], in UTC.
func Time(days float64) time.Time {
	return time.UnixMilli(int64(math.Round(days * millisecondsPerDay))).UTC()
}

var (
	clock = regexp.MustCompile(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?` +
		`(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?$`)
	period = regexp.MustCompile(`(?i)^(?:(\d{4})[ :/.-]?([QMW])(\d\d?)|(Q)(\d)[ /-]?(\d{4}))$`)
)

// IsDate reports whether text is a date in either order.
func IsDate(text string) bool {
	_, ok := Date(text, DayFirst)
	if !ok {
		_, ok = Date(text, MonthFirst)
	}
	return ok
}

// Date reads a day, week, month or quarter, perhaps with a time of day. The result is in UTC.
func Date(text string, order Order) (time.Time, bool) {
	if len(text) < 6 || len(text) > 48 || text[0] == '-' || !isDigit(text[0]) && !strings.ContainsAny(text, digits) {
		return time.Time{}, false
	}
	if date, ok := isoDate(text); ok {
		return date, true
	}
	text, sinceMidnight, ok := cutClock(text)
	if !ok {
		return time.Time{}, false
	}
	if strings.ContainsAny(text, "QMWqmw") {
		if m := period.FindStringSubmatch(text); m != nil {
			return startOfPeriod(atoi(m[1]+m[6]), strings.ToUpper(m[2]+m[4]), atoi(m[3]+m[5]))
		}
	}
	year, month, day := dateFields(text, order)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Add(sinceMidnight), year >= 1000 && year < 3000 && int(date.Month()) == month && date.Day() == day
}

// isoDate reads the commonest forms several times as fast. It completes them to RFC 3339, for which package time has a
// parser of its own.
func isoDate(text string) (time.Time, bool) {
	const day = len(time.DateOnly)
	whole := []byte("0000-00-00T00:00:00Z")
	switch {
	case len(text) < day || text[4] != '-' || text[7] != '-':
		return time.Time{}, false
	case len(text) == day:
		copy(whole, text)
	case len(text) == len(time.DateTime) && (text[day] == ' ' || text[day] == 'T'):
		copy(whole, text)
		whole[day] = 'T'
	default:
		whole = append(whole[:0], text...)
	}
	var date time.Time
	err := date.UnmarshalText(whole)
	return date.UTC(), err == nil
}

func cutClock(text string) (date string, sinceMidnight time.Duration, ok bool) {
	if !strings.Contains(text, ":") {
		return text, 0, true
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return text, 0, true
	}
	hour, minute, zoneMinutes := atoi(m[1]), atoi(m[2]), atoi(m[6])
	second, _ := strconv.ParseFloat(strings.Replace(m[3], ",", ".", 1), 64)
	if m[4] != "" {
		hour %= 12
	}
	if strings.EqualFold(m[4], "PM") {
		hour += 12
	}
	if strings.HasPrefix(m[5], "-") {
		zoneMinutes = -zoneMinutes
	}
	minutes := 60*(hour-atoi(m[5])) + minute - zoneMinutes
	sinceMidnight = time.Duration(minutes)*time.Minute + time.Duration(second*1e3+0.5)*time.Millisecond
	return strings.TrimSuffix(text, m[0]), sinceMidnight, hour <= 24 && minute < 60 && second < 61
}

func startOfPeriod(year int, unit string, n int) (time.Time, bool) {
	switch unit {
	case "Q":
		return time.Date(year, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC), n >= 1 && n <= 4
	case "M":
		return time.Date(year, time.Month(n), 1, 0, 0, 0, 0, time.UTC), n >= 1 && n <= 12
	}
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // it is always in ISO week 1
	return fourth.AddDate(0, 0, 7*(n-1)-(int(fourth.Weekday())+6)%7), n >= 1 && n <= 53
}

var weekday = regexp.MustCompile(`(?i)^(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?$`)

// dateFields picks the year, month and day out of text. The year is 0 if there are none.
func dateFields(text string, order Order) (year, month, day int) {
	const maxNumbers = 3
	numbers := make([]string, 0, maxNumbers)
	for token, rest := cutToken(text); token != ""; token, rest = cutToken(rest) {
		name := strings.ToLower(token)
		switch {
		case allDigits(token) && len(numbers) == maxNumbers:
			return 0, 0, 0
		case allDigits(token):
			numbers = append(numbers, token)
		case month == 0 && calendar.Month(name) > 0:
			month = calendar.Month(name)
		case !weekday.MatchString(name) && !strings.Contains(" st nd rd th de ", " "+name+" "):
			return 0, 0, 0
		}
	}
	if month == 0 {
		return numeric(text, numbers, order)
	}
	switch {
	case len(numbers) == 1:
		return fullYear(numbers[0]), month, 1
	case len(numbers) == 2 && len(numbers[0]) == 4:
		return atoi(numbers[0]), month, atoi(numbers[1])
	case len(numbers) == 2:
		return fullYear(numbers[1]), month, atoi(numbers[0])
	}
	return 0, 0, 0
}

// cutToken returns the first run of digits, or of anything else but the marks that stand between the parts of a date.
func cutToken(text string) (token, rest string) {
	isMark := func(b byte) bool { return b == ' ' || b == ',' || b == '.' || b == '/' || b == '-' }
	for text != "" && isMark(text[0]) {
		text = text[1:]
	}
	n := 0
	for n < len(text) && !isMark(text[n]) && isDigit(text[n]) == isDigit(text[0]) {
		n++
	}
	return text[:n], text[n:]
}

// numeric is dateFields for a date whose month is a number.
func numeric(text string, numbers []string, order Order) (year, month, day int) {
	monthDotYear := len(text) == 7 && text[2] == '.' // 03.2020
	switch {
	case len(numbers) == 2 && !strings.ContainsAny(text, "-/") && !monthDotYear: // a decimal number
	case len(numbers) == 2 && len(numbers[0]) == 4:
		return atoi(numbers[0]), atoi(numbers[1]), 1
	case len(numbers) == 2 && len(numbers[1]) == 4:
		return atoi(numbers[1]), atoi(numbers[0]), 1
	case len(numbers) != 3 || !strings.ContainsAny(text, "-/."):
	case len(numbers[0]) == 4:
		return atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2])
	case order == MonthFirst:
		return fullYear(numbers[2]), atoi(numbers[0]), atoi(numbers[1])
	default:
		return fullYear(numbers[2]), atoi(numbers[1]), atoi(numbers[0])
	}
	return 0, 0, 0
}

// fullYear takes a year of two digits to lie between 1930 and 2029, as spreadsheets do.
func fullYear(text string) int {
	if len(text) == 2 {
		return 1930 + (atoi(text)+70)%100
	}
	return atoi(text)
}

func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// OrderVotes gathers what a column's dates say about their order.
type OrderVotes struct {
	dayFirst, monthFirst int    // dates that can only be read that way
	example              string // the first that reads differently in the two orders

	midMonth [2]bool // in each order, whether any such date is not the first of a month
	years    [2]int  // the first and the last date's
}

// Add counts a cell.
func (v *OrderVotes) Add(text string) {
	if len(text) > 4 && allDigits(text[:4]) || v.dayFirst+v.monthFirst > 100 {
		return
	}
	a, dayFirst := Date(text, DayFirst)
	b, monthFirst := Date(text, MonthFirst)
	switch {
	case dayFirst && !monthFirst:
		v.dayFirst++
	case monthFirst && !dayFirst:
		v.monthFirst++
	case dayFirst:
		if v.example == "" && !a.Equal(b) {
			v.example = text
		}
		v.midMonth = [2]bool{v.midMonth[0] || a.Day() != 1, v.midMonth[1] || b.Day() != 1}
		v.years = [2]int{cmp.Or(v.years[0], a.Year()), a.Year()}
	}
}

// Certain reports whether the dates leave no doubt about their order. Dates with dots have the day first everywhere.
func (v *OrderVotes) Certain() bool { return v.dayFirst+v.monthFirst > 0 || v.hasDots() }

func (v *OrderVotes) hasDots() bool { return strings.Count(v.example, ".") >= 2 }

// Order returns the order that the dates have or, if they do not show it, a date that could be read either way.
// Dates over several years are taken for the firsts of months, not for days of each January.
func (v *OrderVotes) Order() (order Order, ambiguous string) {
	monthly := v.dayFirst+v.monthFirst == 0 && v.example != "" && v.years[0] != v.years[1]
	switch {
	case v.monthFirst > v.dayFirst || monthly && !v.midMonth[1]:
		return MonthFirst, ""
	case v.dayFirst > 0 || monthly && !v.midMonth[0] || v.hasDots():
		return DayFirst, ""
	}
	return UnknownOrder, v.example
}
