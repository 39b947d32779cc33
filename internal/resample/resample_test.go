package resample

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnn/gnn/internal/stats"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func randomInts(n, below int, random *rand.Rand) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = random.IntN(below)
	}
	return values
}

func everySplit(d Design, random *rand.Rand) []Split {
	uses := make([]Use, d.Rows)
	for _, row := range d.HoldOut(0.5, random).Held {
		uses[row] = Use(random.IntN(3))
	}
	var splits []Split
	for _, fold := range d.Folds(4, random) {
		splits = append(splits, Split{fold.Train(), fold.Held})
	}
	return append(splits, d.HoldOut(0.25, random), d.HoldOutAgain(0.25, uses, random))
}

func TestNoSplitPartsAGroup(t *testing.T) {
	for seed := range uint64(50) {
		random := seeded(seed)
		d := Design{Rows: 200, Groups: randomInts(200, 5+int(seed), random), Strata: randomInts(200, 3, random)}
		for i, s := range everySplit(d, random) {
			if len(s.Train)+len(s.Held) != d.Rows || i < 5 && len(s.Held) == 0 {
				t.Fatalf("seed %d: split %d has %d and %d rows", seed, i, len(s.Train), len(s.Held))
			}
			trained := stats.Gather(d.Groups, s.Train)
			for _, row := range s.Held {
				if slices.Contains(trained, d.Groups[row]) {
					t.Fatalf("seed %d: split %d has group %d on both sides", seed, i, d.Groups[row])
				}
			}
		}
	}
}

func TestNoSplitTrainsOnTheFuture(t *testing.T) {
	for seed := range uint64(50) {
		random := seeded(seed)
		d := Design{Rows: 200}
		for _, day := range randomInts(d.Rows, 10+int(seed), random) {
			d.Times = append(d.Times, float64(day))
		}
		splits := everySplit(d, random)
		if len(splits) != 6 {
			t.Fatalf("seed %d: got %d splits", seed, len(splits))
		}
		for i, s := range splits {
			last := slices.Max(stats.Gather(d.Times, s.Train))
			if slices.ContainsFunc(s.Held, func(row int) bool { return d.Times[row] <= last }) {
				t.Fatalf("seed %d: split %d holds out a row from before time %v", seed, i, last)
			}
		}
	}
}

func TestSplitsKeepTheClassesInProportion(t *testing.T) {
	d := Design{Rows: 100, Strata: slices.Concat(make([]int, 80), slices.Repeat([]int{1}, 20))}
	var everHeld []int
	folds := d.Folds(5, seeded(1))
	for _, s := range folds {
		everHeld = append(everHeld, s.Held...)
	}
	if !slices.Equal(slices.Sorted(slices.Values(everHeld)), stats.Sequence(100)) {
		t.Errorf("the folds hold out %v, and not each row once", everHeld)
	}
	for _, s := range append(folds, Fold{Held: d.HoldOut(0.2, seeded(2)).Held}) {
		common, _ := slices.BinarySearch(s.Held, 80)
		if common != 16 || len(s.Held) != 20 {
			t.Errorf("got %d rows of the common class among %d, want 16 among 20", common, len(s.Held))
		}
	}
}

func TestAClassOfOneRowIsTrainedOn(t *testing.T) {
	d := Design{Rows: 5, Strata: []int{0, 0, 1, 0, 0}}
	for seed := range uint64(20) {
		if s := d.HoldOut(0.8, seeded(seed)); slices.Contains(s.Held, 2) {
			t.Fatalf("seed %d holds out the only row of its class", seed)
		}
	}
}

func TestResumingKeepsEachRowOnItsSide(t *testing.T) {
	uses := slices.Concat(slices.Repeat([]Use{Trained}, 80), slices.Repeat([]Use{Held}, 20), make([]Use, 10))
	s := Design{Rows: len(uses)}.HoldOutAgain(0.2, uses, seeded(1))
	if len(s.Held) != 22 || s.Held[0] != 80 || s.Held[19] != 99 {
		t.Errorf("held %v, want rows 80 to 99 and two of the ten new ones", s.Held)
	}
}
