package cluster

import (
	"math"
	"slices"
)

func sizes(groups []int) []float64 {
	counts := make([]float64, slices.Max(groups)+1)
	for _, group := range groups {
		counts[group]++
	}
	return counts
}

// Silhouette returns the mean over the points of (b − a)/max(a, b), where a is a point's mean distance to the
// rest of its group and b that to the nearest other group (Rousseeuw, 1987). It is near 1 for groups that lie
// well apart. A point that is alone in its group, or has no other group, counts as 0.
func Silhouette(distances [][]float64, groups []int) float64 {
	counts := sizes(groups)
	total, sums := 0.0, make([]float64, len(counts))
	for i, own := range groups {
		clear(sums)
		for j, distance := range distances[i] {
			sums[groups[j]] += distance
		}
		a, b := sums[own]/(counts[own]-1), math.Inf(1)
		for group, sum := range sums {
			if group != own && counts[group] > 0 {
				b = min(b, sum/counts[group])
			}
		}
		if counts[own] > 1 && !math.IsInf(b, 1) && a != b {
			total += (b - a) / max(a, b)
		}
	}
	return total / float64(len(groups))
}

// Compare measures how well a second grouping of some points repeats the first. Agreement is Hubert and Arabie's
// adjusted Rand index: 1 for the same groups and about 0 for unrelated ones. Overlaps has, for each group of the
// first, its largest Jaccard index with a group of the second.
func Compare(first, second []int) (agreement float64, overlaps []float64) {
	firstSizes, secondSizes, shared := sizes(first), sizes(second), map[[2]int]float64{}
	for i := range first {
		shared[[2]int{first[i], second[i]}]++
	}
	overlaps = make([]float64, len(firstSizes))
	inBoth := 0.0
	for groups, n := range shared {
		inBoth += pairs(n)
		overlaps[groups[0]] = max(overlaps[groups[0]], n/(firstSizes[groups[0]]+secondSizes[groups[1]]-n))
	}
	inFirst, inSecond := pairs(firstSizes...), pairs(secondSizes...)
	if inBoth == inFirst && inBoth == inSecond {
		return 1, overlaps
	}
	byChance := inFirst * inSecond / pairs(float64(len(first)))
	return (inBoth - byChance) / ((inFirst+inSecond)/2 - byChance), overlaps
}

// pairs counts the pairs of points within groups of these sizes.
func pairs(sizes ...float64) (count float64) {
	for _, n := range sizes {
		count += n * (n - 1) / 2
	}
	return count
}
