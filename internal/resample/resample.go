// Package resample decides which rows are held out. Every hold-out, fold, early stop and leave-one-out in gnn comes
// from here, so that each respects the ways in which rows depend on one another.
package resample

import (
	"cmp"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// Design says how a set of rows, numbered from 0, may be split. Each list is nil or has an entry for each row.
type Design struct {
	Rows int
	// Strata are the rows' classes, numbered from 0. A split keeps their proportions.
	Strata []int
	// Groups give one number to the rows that must stay on the same side of a split, such as copies of a row.
	Groups []int
	// Times, if given, make every split train on the past and hold out the future. Strata and Groups are then unused.
	Times []float64
}

// Split is the rows to train on and the rows to hold out, each in rising order.
type Split struct {
	Train, Held []int
}

// Select returns the design of some of the rows.
func (d Design) Select(rows []int) Design {
	return Design{
		Rows:   len(rows),
		Strata: stats.Gather(d.Strata, rows),
		Groups: stats.Gather(d.Groups, rows),
		Times:  stats.Gather(d.Times, rows),
	}
}

// Independent reports whether each row may be held out by itself.
func (d Design) Independent() bool { return d.Groups == nil && d.Times == nil }

// Units numbers, from 0, the sets of rows that count as one observation: a group, a span of time or a single row.
// Leave-one-out must leave out a whole unit, and a standard error must count units and not rows.
func (d Design) Units() (units []int, count int) {
	keys := d.Groups
	switch {
	case d.Times != nil:
		// Spans of about n^⅔ rows grow long enough to outlast a dependence, and still grow in number.
		keys = d.spans(max(minSpans, int(math.Cbrt(float64(d.Rows)))))
	case d.Groups == nil:
		return stats.Sequence(d.Rows), d.Rows
	}
	numbers := map[int]int{}
	units = make([]int, d.Rows)
	for row, key := range keys {
		if _, seen := numbers[key]; !seen {
			numbers[key] = len(numbers)
		}
		units[row] = numbers[key]
	}
	return units, len(numbers)
}

// minSpans is the fewest spans of time from which a standard error means anything.
const minSpans = 8

// spans cuts the rows into spans of time of about equal size. Rows of one time stay together.
func (d Design) spans(count int) []int {
	spans := stats.Ranks(d.Times)
	for row, earlier := range spans {
		spans[row] = earlier * count / d.Rows
	}
	return spans
}

// strata returns the number of classes.
func (d Design) strata() int {
	if len(d.Strata) == 0 {
		return 1
	}
	return slices.Max(d.Strata) + 1
}

func (d Design) stratum(row int) int {
	if d.Strata == nil {
		return 0
	}
	return d.Strata[row]
}

// members lists the rows of each unit, with the units in the order of their first rows in the given order.
func (d Design) members(order []int) [][]int {
	units, count := d.Units()
	rank := make([]int, count)
	for i, row := range slices.Backward(order) {
		rank[units[row]] = i
	}
	sorted := order
	if count < d.Rows {
		sorted = slices.SortedStableFunc(slices.Values(order), func(a, b int) int {
			return cmp.Compare(rank[units[a]], rank[units[b]])
		})
	}
	members := make([][]int, 0, count)
	start := 0
	for end := 1; end <= len(sorted); end++ {
		if end == len(sorted) || units[sorted[end]] != units[sorted[start]] {
			members = append(members, sorted[start:end])
			start = end
		}
	}
	return members
}

func splitBy(held []bool) Split {
	count := 0
	for _, isHeld := range held {
		if isHeld {
			count++
		}
	}
	s := Split{Train: slices.Grow([]int(nil), len(held)-count), Held: slices.Grow([]int(nil), count)}
	for row, isHeld := range held {
		if isHeld {
			s.Held = append(s.Held, row)
		} else {
			s.Train = append(s.Train, row)
		}
	}
	return s
}
