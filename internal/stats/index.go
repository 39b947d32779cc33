package stats

import (
	"math"
	"math/rand/v2"
)

// Sequence returns 0, 1, … n−1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// EvenlySpaced returns at most limit of the indices from 0 to n − 1, evenly spaced.
func EvenlySpaced(n, limit int) []int {
	indices := make([]int, min(n, limit))
	for i := range indices {
		indices[i] = i * n / len(indices)
	}
	return indices
}

// Sample returns at most limit of the indices from 0 to n − 1, each once and in random order.
// A small part of very many is drawn without shuffling them all.
func Sample(n, limit int, random *rand.Rand) []int {
	const manyIndices, smallPart = 100_000, 16
	if n < manyIndices || limit > n/smallPart {
		return random.Perm(n)[:min(n, limit)]
	}
	sample, drawn := make([]int, 0, limit), make(map[int]bool, limit)
	for len(sample) < limit {
		if index := random.IntN(n); !drawn[index] {
			sample, drawn[index] = append(sample, index), true
		}
	}
	return sample
}

// Gather returns the values at the given indices. It returns nil for nil values, so that an absent list stays absent.
func Gather[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	gathered := make([]T, len(indices))
	for i, index := range indices {
		gathered[i] = values[index]
	}
	return gathered
}

// AllWithin reports whether each index is at least low and below high.
func AllWithin(indices []int, low, high int) bool {
	for _, index := range indices {
		if index < low || index >= high {
			return false
		}
	}
	return true
}

// Fraction returns part/whole, or 0 if the whole is 0.
func Fraction[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// IsFinite reports whether x is neither NaN nor infinite.
func IsFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
