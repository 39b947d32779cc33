package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCentredRows(test *testing.T) {
	againstTwins(test, 400, func(t *trial) Calls {
		cols := t.size(t.size(90))
		in, out := t.in(5, cols), t.out(3, cols)
		t.put(in, t.random.IntN(5), t.random.IntN(cols), math.NaN())
		centrer := t.Centrer(out, in, t.in(1, cols), t.size(2) == 1)
		return Calls{func() { centrer.Move([]int{4, 0, 2, 3, 1}, []int{1, 0, 2, 1, 0}) }}
	})
}

func TestMovingAndMeasuring(test *testing.T) {
	againstTwins(test, 400, func(t *trial) Calls {
		rows, cols := t.size(t.size(70)), t.size(t.size(300))
		first := t.random.IntN(cols)
		end := first + t.random.IntN(cols-first+1)
		w, fractions := t.out(rows, cols), t.in(1, cols)
		t.fill(w, func() float64 { return float64(t.size(4)) })
		for j := range cols {
			t.put(fractions, 0, j, 0)
			if first <= j && j < end {
				t.put(fractions, 0, j, float64(t.size(3))/4)
			}
		}
		x := t.fill(t.in(1, rows), func() float64 { return float64(t.size(4)) })
		mover := t.UnitMover(w, t.out(1, cols), x, t.in(1, rows), fractions)
		return Calls{func() { mover.Run(first, end) }}
	})
}

func TestWinnersOfAPanel(t *testing.T) {
	for seed := range uint64(200) {
		for _, sets := range available() {
			s := &trial{Set: sets[seed%2], random: rand.New(rand.NewPCG(seed, 7))}
			terms, units := s.size(6), s.size(60)
			weights, offsets := s.in(terms+1, units), s.in(1, units)
			s.put(offsets, 0, s.random.IntN(units), math.NaN())
			search := s.WinnerSearch(weights, offsets)
			search.SetTerm(0, terms)
			s.fill(search.Panel, func() float64 { return float64(s.size(3)) })
			search.Run(terms)
			for row := range search.Panel.Cols {
				want, best := 0, math.Inf(1)
				for unit := range units {
					score := s.get(offsets, 0, unit) + s.get(weights, terms, unit)*s.get(search.Panel, 0, row)
					for term := 1; term < terms; term++ {
						score += s.get(weights, term, unit) * s.get(search.Panel, term, row)
					}
					if score < best {
						want, best = unit, score
					}
				}
				if got, score := s.get(search.Found, 0, row), s.get(search.Found, 1, row); got != float64(want) || score != best {
					t.Fatalf("%s, seed %d: row %d goes to %v at %v, want %d at %v", s.Name, seed, row, got, score, want, best)
				}
			}
		}
	}
}

func TestSievesAndSpreadsOfEveryLength(t *testing.T) {
	for _, sets := range available() {
		for length := 1; length < 150; length++ {
			checkSieve[float32](t, sets[0], length)
			checkSieve[float64](t, sets[1], length)
			checkSpread[float32](t, sets[0], length)
			checkSpread[float64](t, sets[1], length)
		}
	}
}

func checkSieve[T Float](t *testing.T, s *Set, length int) {
	row := Row[T](s.NewMatrix(1, length), 0) // the zeros of its padding are below the limit
	var want []int
	for j := range row {
		row[j] = T(j * j % 23)
		if j%11 == 3 {
			row[j] = T(math.NaN())
		}
		if row[j] <= 2 {
			want = append(want, j)
		}
	}
	if got := newSieve[T](s, length).AtMost(row, 2); !slices.Equal(got, want) {
		t.Fatalf("%s, length %d: the sieve gives %v, want %v", s.Name, length, got, want)
	}
}

func checkSpread[T Float](t *testing.T, s *Set, cols int) {
	factors, lines := []T{1, 2, 3}, [2][]T{make([]T, cols), make([]T, cols)}
	for j := range cols {
		lines[0][j], lines[1][j] = T(j), T(-j-1)
	}
	var want []T
	for i, factor := range factors {
		for _, value := range lines[i%2] {
			want = append(want, 5*factor*value)
		}
	}
	got := make([]T, len(want)+1)
	spreader(s, got[:len(want)], cols)(new(T(5)), factors, lines[0], lines[1])
	if !slices.Equal(got, append(want, 0)) {
		t.Fatalf("%s, %d columns: got %v, want %v", s.Name, cols, got, want)
	}
}
