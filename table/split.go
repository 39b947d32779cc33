package table

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Split deals the numbers 0 to n−1 into those to train on and a fraction to hold out, each in rising order.
// If labels is not nil, each label is held out in that proportion, and keeps at least one row to train on.
func Split(n int, fraction float64, labels []int, seed uint64) (train, held []int) {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(n)
	if labels == nil {
		labels = make([]int, n)
	}
	quotas := heldQuotas(order, labels, min(max(fraction, 0), 1))
	isHeld := make([]bool, n)
	for _, row := range order {
		if isHeld[row] = quotas[labels[row]] > 0; isHeld[row] {
			quotas[labels[row]]--
		}
	}
	for row := range n {
		if isHeld[row] {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	return train, held
}

// heldQuotas shares out the held rows among the labels by the largest remainder. Ties go to the label that comes first in order.
func heldQuotas(order, labels []int, fraction float64) map[int]int {
	var distinct []int
	sizes, quotas := map[int]int{}, map[int]int{}
	for _, row := range order {
		if sizes[labels[row]]++; sizes[labels[row]] == 1 {
			distinct = append(distinct, labels[row])
		}
	}
	left := int(math.Round(fraction * float64(len(order))))
	for _, label := range distinct {
		quotas[label] = min(int(fraction*float64(sizes[label])), sizes[label]-1)
		left -= quotas[label]
	}
	remainder := func(label int) float64 { return fraction*float64(sizes[label]) - float64(quotas[label]) }
	slices.SortStableFunc(distinct, func(a, b int) int { return cmp.Compare(remainder(b), remainder(a)) })
	for _, label := range distinct {
		if left > 0 && quotas[label] < sizes[label]-1 {
			quotas[label]++
			left--
		}
	}
	return quotas
}
