package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortedOrderIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.Inf(1), 0, math.Copysign(0, -1), -math.MaxFloat64}
	for range 500 {
		values = append(values, random.NormFloat64()*math.Exp(9*random.NormFloat64()), float64(random.IntN(9)-4))
	}
	want := Sequence(len(values))
	slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	if got := SortedOrder(values); !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
}

func TestEqualValuesShareARank(t *testing.T) {
	if got, want := Ranks([]float64{5, -1, 5, 7, 2}), []int{2, 0, 2, 4, 1}; !slices.Equal(got, want) {
		t.Errorf("the ranks are %v, want %v", got, want)
	}
}

func TestASampleHasNoRepeatsAndCoversTheRange(t *testing.T) {
	for _, n := range []int{10, 5000, 1_000_000} {
		sample := slices.Sorted(slices.Values(Sample(n, 2000, rand.New(rand.NewPCG(1, 1)))))
		median := float64(sample[len(sample)/2]) / float64(n)
		if len(slices.Compact(sample)) != min(n, 2000) || !AllWithin(sample, 0, n) || median < 0.45 || median > 0.55 {
			t.Errorf("of %d: the sample has %d indices, with their median at %v", n, len(sample), median)
		}
	}
}
