package forecast

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gnn/gnn/table"
)

func parse(t *testing.T, text string, o Options) (*series, error) {
	t.Helper()
	data, err := table.Read(strings.NewReader(text), "series.csv", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return readSeries(data, o)
}

// file gives each time a value, which counts the rows in threes.
func file(header string, times []string) string {
	text := header + ",y\n"
	for i, at := range times {
		text += fmt.Sprintf("%s,%d\n", at, 100+3*i)
	}
	return text
}

// dates spells so many dates, but for those that skip reports.
func dates(layout, start string, count, months int, step time.Duration, skip func(time.Time) bool) (texts []string) {
	first, _ := time.Parse(time.DateOnly, start)
	for i := 0; len(texts) < count; i++ {
		if at := first.AddDate(0, i*months, 0).Add(time.Duration(i) * step); skip == nil || !skip(at) {
			texts = append(texts, `"`+at.Format(layout)+`"`)
		}
	}
	return texts
}

func TestTimesGoOnInTheFilesOwnStyle(t *testing.T) {
	weekend := func(at time.Time) bool { return isWeekend(at.Weekday()) }
	closed := func(at time.Time) bool { return weekend(at) || at.Hour() < 9 || at.Hour() > 16 }
	split := func(text string) []string { return strings.Split(text, "|") }
	for _, c := range []struct {
		header     string
		times      []string
		next, step string
		period     int
	}{
		{"t", dates("2006-01", "2020-01-01", 23, 1, 0, nil), "2021-12|2022-01", "1 month", 12},
		{"t", dates("Jan-06", "2020-01-01", 12, 1, 0, nil), "Jan-21|Feb-21", "1 month", 12},
		{"t", dates("January 2006", "2020-01-01", 8, 1, 0, nil), "September 2020|October 2020", "1 month", 12},
		{"t", dates("02.01.2006", "2020-01-15", 11, 1, 0, nil), "15.12.2020|15.01.2021", "1 month", 12},
		{"t", dates("2006M01", "2020-01-01", 12, 1, 0, nil), "2021M01|2021M02", "1 month", 12},
		{"t", dates("200601", "2020-01-01", 23, 1, 0, nil), "202112|202201", "1 month", 12},
		{"t", dates("2006-01-02", "2010-01-01", 8, 12, 0, nil), "2018-01-01|2019-01-01", "1 year", 0},
		{"t", split("2023-07-31|2023-08-31|2023-09-30|2023-10-31|2023-11-30|2023-12-31|2024-01-31"), "2024-02-29|2024-03-31", "1 month", 12},
		{"t", split("2023-09-29|2023-10-31|2023-11-30|2023-12-29|2024-01-31|2024-02-29"), "2024-03-29|2024-04-30", "1 month", 12},
		{"t", split("2022-09-30|2022-12-31|2023-03-31|2023-06-30|2023-09-30|2023-12-31"), "2024-03-31|2024-06-30", "1 quarter", 4},
		{"t", split("2020 Q2|2020 Q3|2020 Q4|2021 Q1|2021 Q2|2021 Q3"), "2021 Q4|2022 Q1", "1 quarter", 4},
		{"t", split("Q2 2020|Q3 2020|Q4 2020|Q1 2021|Q2 2021|Q3 2021"), "Q4 2021|Q1 2022", "1 quarter", 4},
		{"t", split("2020-W47|2020-W48|2020-W49|2020-W50|2020-W51|2020-W52"), "2020-W53|2021-W01", "1 week", 52},
		{"t", split("Mei 2020|Agu 2020|Nov 2020|Feb 2021|Mei 2021|Agu 2021|Nov 2021|Feb 2022"), "Mei 2022|Agu 2022", "1 quarter", 4},
		{"t", dates("1/2/2006", "2024-01-01", 31, 0, day, nil), "2/1/2024|2/2/2024", "1 day", 7},
		{"t", dates("Mon, 2 Jan 2006", "2024-02-05", 24, 0, day, nil), "Thu, 29 Feb 2024|Fri, 1 Mar 2024", "1 day", 7},
		{"t", dates("02/01/06 15:04", "2024-01-24", 23, 0, time.Hour, nil), "24/01/24 23:00|25/01/24 00:00", "1 hour", 24},
		{"t", dates("20060102", "2024-01-01", 31, 0, day, nil), "20240201|20240202", "1 day", 7},
		{"t", dates("2006-01-02", "2024-01-01", 20, 0, 4*week, nil), "2025-07-14|2025-08-11", "4 weeks", 13},
		{"t", dates("2006-01-02", "2024-01-01", 14, 0, day, weekend), "2024-01-19|2024-01-22", "1 day, 5 days a week", 5},
		{"t", dates("2006-01-02 15:04", "2024-01-01", 47, 0, time.Hour, nil), "2024-01-02 23:00|2024-01-03 00:00", "1 hour", 24},
		{"t", dates("1/2/2006 3:04 PM", "2024-01-20", 47, 0, 30*time.Minute, nil), "1/20/2024 11:30 PM|1/21/2024 12:00 AM", "30 minutes", 48},
		{"t", dates("2006-01-02 15:04", "2024-01-01", 79, 0, time.Hour, closed), "2024-01-12 16:00|2024-01-15 09:00", "1 hour, 8 times a day, 5 days a week", 8},
		{"t", split("2024-03-28T00:00:00+01:00|2024-03-29T00:00:00+01:00|2024-03-30T00:00:00+01:00|2024-03-31T00:00:00+01:00|2024-04-01T00:00:00+02:00|2024-04-02T00:00:00+02:00"),
			"2024-04-03T00:00:00+02:00|2024-04-04T00:00:00+02:00", "1 day", 7},
		{"year", split("1990|1995|2000|2005|2010|2015"), "2020|2025", "5 years", 0},
		{"time", split("1949|1949.25|1949.5|1949.75|1950|1950.25"), "1950.50|1950.75", "1/4 year", 4},
		{"month", split("1|2|3|4|5|6"), "7|8", "1 month", 12},
		{"x", split("0|0.1|0.2|0.3|0.4|0.5"), "0.6|0.7", "0.1", 0},
		{"year,month", split("2020,8|2020,9|2020,10|2020,11|2020,12|2021,1"), "2021-02|2021-03", "1 month", 12},
		{"year,month", split("2020,Aug|,Sep|,Oct|,Nov|,Dec|2021,Jan"), "2021-Feb|2021-Mar", "1 month", 12},
		{"year,quarter", split("2020,1|2020,2|2020,3|2020,4|2021,1|2021,2"), "2021-Q3|2021-Q4", "1 quarter", 4},
		{"date,time", split("2024-01-05,20:00|2024-01-05,21:00|2024-01-05,22:00|2024-01-05,23:00|2024-01-06,00:00|2024-01-06,01:00"), "2024-01-06 02:00|2024-01-06 03:00", "1 hour", 24},
		{"name", split("a|b|c|d|e|f"), "7|8", "1", 0},
	} {
		s, err := parse(t, file(c.header, c.times), Options{})
		if err != nil {
			t.Errorf("%s: %v", c.times[0], err)
			continue
		}
		n := len(c.times)
		next, period := s.label(n)+"|"+s.label(n+1), append(s.axis.periods, 0)[0]
		if next != c.next || s.axis.step != c.step || period != c.period || len(s.values) != n || s.warnings != nil {
			t.Errorf("%s: %d values go on %s by %s with period %d, and warn %q; want %s by %s with %d", c.times[0], len(s.values), next, s.axis.step, period, s.warnings, c.next, c.step, c.period)
		}
	}
}

func TestRowsInAnyOrderGiveOneSeries(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(file("month", dates("2006-01", "2020-01-01", 9, 1, 0, nil))), "\n")
	slices.Reverse(lines[1:])
	s, err := parse(t, strings.Join(lines, "\n"), Options{})
	if err != nil || !slices.IsSorted(s.values) || s.label(9) != "2020-10" || len(s.notes) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestGapsBlanksAndRepeatsAreNamedAndKeepTheirPlace(t *testing.T) {
	s, err := parse(t, "month,y\n2019-12,\n2020-01,1\n2020-02,2\n2020-05,5\n2020-06,\n2020-07,7\n2020-07,7\n2020-08,8\n2020-09,9\n2020-10,\n", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := []float64{1, 2, math.NaN(), math.NaN(), 5, math.NaN(), 7, 8, 9}; slices.Compare(s.values, want) != 0 {
		t.Errorf("values %v, want %v", s.values, want)
	}
	told := strings.Join(append(s.notes, s.warnings...), "\n")
	for _, want := range []string{"2020-03 to 2020-04", "earlier ones: 2020-06", "2020-07 (lines 7 and 8)", "blank before 2020-01", "forecast starts at 2020-10"} {
		if !strings.Contains(told, want) {
			t.Errorf("no %q in:\n%s", want, told)
		}
	}
}

func TestTheHourThatComesTwiceInAutumnIsNoError(t *testing.T) {
	times := dates("2006-01-02 15:04", "2024-10-27", 8, 0, time.Hour, nil)
	s, err := parse(t, file("t", slices.Insert(times, 2, times[2])), Options{})
	if err != nil || len(s.values) != 8 || len(s.warnings) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestDoubtfulSeriesAreRefusedWithTheCause(t *testing.T) {
	for times, want := range map[string]string{
		"2020-01 2020-02 2020-02 2020-03 2020-04 2020-05 2020-06": "2020-02 (lines 3 and 4) is repeated with different values, 103 and 106",
		"2020-01 2020-02 2020-03 2020-04 2020-05 2202-06":         "from 2020-05 to 2202-06",
		"1 2 3 4.5 5.5 6.5":       "line 5: t goes from 3 to 4.5",
		"1 2 3 NA 5 6 7":          "line 5 has a value but no t",
		"1 2 3":                   "3 values, and a forecast needs at least 6",
		"1 2 3 4 5 6 7 8 nine 10": "nine",
	} {
		text := file("t", strings.Fields(times))
		if _, err := parse(t, text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", times, err, want)
		}
		if _, err := parse(t, text, Options{Time: []string{"none"}}); err != nil && len(times) > 5 {
			t.Errorf("%s with --time none: %v", times, err)
		}
	}
}
