package report

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// sampleIndices returns up to limit of the indices below n, in ascending order. They are the same on every run.
func sampleIndices(n, limit int) []int {
	if n <= limit {
		return stats.Sequence(n)
	}
	const seed = 1
	return slices.Sorted(slices.Values(stats.Sample(n, limit, rand.New(rand.NewPCG(seed, 0)))))
}

// topIndices returns up to limit of the indices below n: those with the highest scores, the highest first.
func topIndices(n, limit int, score func(i int) float64) []int {
	order, scores := stats.Sequence(n), make([]float64, n)
	for i := range scores {
		scores[i] = score(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order[:min(n, limit)]
}

// topIndicesInOrder is topIndices in ascending order of index.
func topIndicesInOrder(n, limit int, score func(i int) float64) []int {
	return slices.Sorted(slices.Values(topIndices(n, limit, score)))
}

// union returns the indices that are in either list, in ascending order.
func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
