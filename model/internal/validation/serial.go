package validation

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/timeline"
	"github.com/gnn/gnn/table"
)

// serialClock returns the first calendar time along which the rows depend on their neighbours, with the rows' times.
// A row without a date counts as the earliest, so it is only trained on.
func (d *Dataset) serialClock(rows []int) (*timeline.Clock, []float64) {
	others := slices.DeleteFunc(slices.Clone(d.Table.Columns), func(c *table.Column) bool {
		return slices.Contains(d.targets, c)
	})
	clocks := timeline.Calendars(d.Table, others)
	if clocks == nil {
		return nil, nil
	}
	targets, keys := serialTargets(d.targets, rows, d.Schema.Task), seriesKeys(others, rows)
	for _, clock := range clocks {
		times := timesOf(clock, rows)
		dated := slices.DeleteFunc(stats.Sequence(len(rows)), func(i int) bool { return math.IsNaN(times[i]) })
		if 2*len(dated) <= len(rows) {
			continue
		}
		datedTimes, series := stats.Gather(times, dated), gatherEach(keys, dated)
		if clock.Yearly() {
			series = slices.DeleteFunc(series, func(key []int) bool { return repeatsTimes(datedTimes, key) })
		}
		if isSerial(datedTimes, gatherEach(targets, dated), series, d.Asked.Random("time")) {
			for i, time := range times {
				if math.IsNaN(time) {
					times[i] = -math.MaxFloat64
				}
			}
			return clock, times
		}
	}
	return nil, nil
}

func gatherEach[T any](lists [][]T, indices []int) [][]T {
	gathered := make([][]T, len(lists))
	for i, list := range lists {
		gathered[i] = stats.Gather(list, indices)
	}
	return gathered
}

// repeatsTimes reports whether more than a few rows have the time of an earlier row in their series.
func repeatsTimes(times []float64, series []int) bool {
	hashes := make([]uint64, len(times))
	for i, time := range times {
		hashes[i] = resample.Mix(math.Float64bits(time) + resample.Mix(uint64(series[i])))
	}
	return float64(len(times)-newTally(hashes).distinct) > maxRepeatedYears*float64(len(times))
}

// isSerial reports whether rows that are close in time have similar targets. A random split would then let a model
// look up each held-out row's neighbours, which it cannot do for the future.
//
// Neighbours are sought within the series that each key makes, as in a table of many stores.
// Rows of one time are put in random order, so the order of the file does not matter.
func isSerial(times []float64, targets [][]float64, keys [][]int, random *rand.Rand) bool {
	shuffled := random.Perm(len(times))
	order := stats.Gather(shuffled, stats.SortedOrder(stats.Gather(times, shuffled)))
	if times[order[0]] == times[order[len(order)-1]] {
		return false
	}
	targets = gatherEach(targets, order)
	for _, series := range gatherEach(keys, order) {
		for _, target := range targets {
			correlation, pairs := serialCorrelation(target, series)
			if correlation > max(minSerialCorrelation, serialStandardErrors/math.Sqrt(float64(pairs))) {
				return true
			}
		}
	}
	return false
}

// serialCorrelation returns the correlation of each value with the one before it in its series, after taking away
// each series' mean, and the number of such pairs.
func serialCorrelation(values []float64, series []int) (correlation float64, pairs int) {
	count := slices.Max(series) + 1
	means, sizes := make([]float64, count), make([]float64, count)
	for i, s := range series {
		sizes[s]++
		means[s] += values[i]
	}
	floats.Div(means, sizes)
	previous := slices.Repeat([]float64{math.NaN()}, count)
	var sumX, sumY, sumXX, sumYY, sumXY float64 // the deviations are centred, so these do not cancel
	for i, s := range series {
		x, y := previous[s], values[i]-means[s]
		previous[s] = y
		if !math.IsNaN(x) {
			pairs++
			sumX, sumY = sumX+x, sumY+y
			sumXX, sumYY, sumXY = sumXX+x*x, sumYY+y*y, sumXY+x*y
		}
	}
	if pairs < 2 {
		return 0, pairs
	}
	n := float64(pairs)
	return (sumXY - sumX*sumY/n) / math.Sqrt((sumXX-sumX*sumX/n)*(sumYY-sumY*sumY/n)), pairs
}

// serialTargets returns the targets as numbers that a few extreme values cannot sway: the ranks of a target of
// numbers, or an indicator for each of the first few classes.
func serialTargets(columns []*table.Column, rows []int, task table.Task) [][]float64 {
	const maxSeries = 8
	var all [][]float64
	if task == table.Classify {
		classes := columns[0].Codes(rows)
		for class := range min(slices.Max(classes), maxSeries) {
			indicator := make([]float64, len(rows))
			for i, own := range classes {
				if own == class {
					indicator[i] = 1
				}
			}
			all = append(all, indicator)
		}
		return all
	}
	for _, column := range columns[:min(len(columns), maxSeries)] {
		all = append(all, ranksOf(stats.Gather(column.Floats(), rows)))
	}
	return all
}

// ranksOf returns the ranks as numbers to compute with.
func ranksOf(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for i, rank := range stats.Ranks(values) {
		ranks[i] = float64(rank)
	}
	return ranks
}

// seriesKeys returns the ways in which the rows might form series: all as one, or by a column whose values repeat.
func seriesKeys(columns []*table.Column, rows []int) [][]int {
	const minRowsPerSeries, maxKeys = 4, 16
	keys := [][]int{make([]int, len(rows))}
	// Text comes first, as it is likelier to name a series.
	byKind := func(a, b *table.Column) int { return cmp.Compare(b.Kind, a.Kind) }
	for _, column := range slices.SortedStableFunc(slices.Values(columns), byKind) {
		if len(keys) > maxKeys || column.Kind == table.Date || column.Kind == table.Number && !looksWhole(column, rows) {
			continue
		}
		if !repeatsInSample(column, rows) {
			continue
		}
		codes := column.Codes(rows)
		count := slices.Max(codes) + 1
		if count > 1 && count*minRowsPerSeries <= len(rows) && slices.Min(codes) >= 0 {
			keys = append(keys, codes)
		}
	}
	return keys
}

// repeatsInSample spares a long column of IDs from being numbered. If each value came four times, the sample of about
// 8√n rows would hold some 100 equal pairs.
func repeatsInSample(column *table.Column, rows []int) bool {
	oneIn := uint64(max(1, math.Sqrt(float64(len(rows)))/8))
	var sample []int
	for _, row := range rows {
		if resample.Mix(uint64(row))%oneIn == 0 {
			sample = append(sample, row)
		}
	}
	return slices.Max(column.Codes(sample))+1 < len(sample)
}

// looksWhole reports whether the first few rows hold whole numbers.
func looksWhole(column *table.Column, rows []int) bool {
	return !slices.ContainsFunc(rows[:min(len(rows), 20)], func(row int) bool {
		return column.Float(row) != math.Trunc(column.Float(row))
	})
}
