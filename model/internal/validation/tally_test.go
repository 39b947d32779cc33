package validation

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnn/gnn/internal/resample"
)

func TestATallyAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{0, 1}, {1, 1}, {50, 3}, {5000, 4000}, {5000, 1 << 40}} {
		hashes := make([]uint64, size[0])
		counts, numbers := map[uint64]int{}, map[uint64]int{}
		var wantNumbers []int
		pairs := 0
		for i := range hashes {
			hash := resample.Mix(uint64(random.IntN(size[1]))) - resample.Mix(0) // one of them is 0
			if counts[hash] == 0 {
				numbers[hash] = len(numbers)
			}
			pairs += counts[hash]
			counts[hash]++
			hashes[i], wantNumbers = hash, append(wantNumbers, numbers[hash])
		}
		got := newTally(hashes)
		if got.distinct != len(counts) || got.pairs != float64(pairs) || !slices.Equal(got.number(hashes), wantNumbers) {
			t.Errorf("%v: %d distinct and %v pairs, want %d and %d, or the numbers differ",
				size, got.distinct, got.pairs, len(counts), pairs)
		}
		for hash, count := range counts {
			if got.repeats(hash) != (count > 1) {
				t.Fatalf("%v: a hash that comes %d times repeats: %v", size, count, got.repeats(hash))
			}
		}
	}
}
