package resample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// HoldOut holds out about a fraction of the rows: the latest if they have times, and otherwise whole groups at random.
// Each class keeps a row to train on. Either side may be empty if the rows are too few.
func (d Design) HoldOut(fraction float64, random *rand.Rand) Split {
	held := make([]bool, d.Rows)
	if d.Times != nil {
		earlier := stats.Ranks(d.Times)
		// The last time is held out even if its rows are more than the fraction.
		cut := min(d.Rows-int(math.Round(fraction*float64(d.Rows))), slices.Max(earlier))
		for row := range held {
			held[row] = earlier[row] >= cut
		}
		return splitBy(held)
	}
	order := random.Perm(d.Rows)
	quotas, sizes := d.quotas(order, fraction)
	var members [][]int
	groups := slices.Chunk(order, 1) // a list of a million groups of one would take more memory than a narrow table
	if d.Groups != nil {
		members = d.members(order)
		groups = slices.Values(members)
	}
	open := 0 // the first class whose quota is not filled
	for rows := range groups {
		for open < len(quotas) && quotas[open] <= 0 {
			open++
		}
		if open == len(quotas) {
			break
		}
		// A group is taken if it brings its classes nearer to their quotas.
		gain, emptiesClass := 0, false
		for _, row := range rows {
			stratum := d.stratum(row)
			if quotas[stratum] > 0 {
				gain++
			} else {
				gain--
			}
			quotas[stratum]--
			sizes[stratum]--
			emptiesClass = emptiesClass || sizes[stratum] == 0
		}
		for _, row := range rows {
			if gain > 0 && !emptiesClass {
				held[row] = true
			} else {
				quotas[d.stratum(row)]++
				sizes[d.stratum(row)]++
			}
		}
	}
	if len(members) > 1 && fraction > 0 && !slices.Contains(held, true) {
		// Every group is far larger than the fraction, so the smallest must do.
		for _, row := range slices.MinFunc(members, func(a, b []int) int { return len(a) - len(b) }) {
			held[row] = true
		}
	}
	return splitBy(held)
}

// quotas divides the held rows among the classes by the largest remainder. Ties go to the class that comes first
// in the given order. It also returns the sizes of the classes.
func (d Design) quotas(order []int, fraction float64) (quotas, sizes []int) {
	var strata []int
	quotas, sizes = make([]int, d.strata()), make([]int, d.strata())
	for _, row := range order {
		stratum := d.stratum(row)
		if sizes[stratum] == 0 {
			strata = append(strata, stratum)
		}
		sizes[stratum]++
	}
	left := int(math.Round(fraction * float64(d.Rows)))
	for _, stratum := range strata {
		quotas[stratum] = min(int(fraction*float64(sizes[stratum])), sizes[stratum]-1)
		left -= quotas[stratum]
	}
	remainder := func(stratum int) float64 { return fraction*float64(sizes[stratum]) - float64(quotas[stratum]) }
	slices.SortStableFunc(strata, func(a, b int) int { return cmp.Compare(remainder(b), remainder(a)) })
	for _, stratum := range strata {
		if left > 0 && quotas[stratum] < sizes[stratum]-1 {
			quotas[stratum]++
			left--
		}
	}
	return quotas, sizes
}

// Use is what an earlier training did with a row.
type Use int

// The uses of a row.
const (
	Unused Use = iota
	Trained
	Held
)

// HoldOutAgain is [Design.HoldOut] for training that is resumed. Rows that were held out stay so, and new rows are
// split by the fraction. No row is held out that was trained on, or is in a group with one, or precedes one in time.
func (d Design) HoldOutAgain(fraction float64, uses []Use, random *rand.Rand) Split {
	held := make([]bool, d.Rows)
	var fresh []int
	for row, use := range uses {
		held[row] = use == Held
		if use == Unused {
			fresh = append(fresh, row)
		}
	}
	if len(fresh) > 0 {
		for _, i := range d.Select(fresh).HoldOut(fraction, random).Held {
			held[fresh[i]] = true
		}
	}
	latest, trainedGroups := math.Inf(-1), map[int]bool{}
	for row, isHeld := range held {
		switch {
		case isHeld:
		case d.Times != nil:
			latest = max(latest, d.Times[row])
		case d.Groups != nil:
			trainedGroups[d.Groups[row]] = true
		}
	}
	for row := range held {
		if d.Times != nil && d.Times[row] <= latest || d.Groups != nil && trainedGroups[d.Groups[row]] {
			held[row] = false
		}
	}
	return splitBy(held)
}
