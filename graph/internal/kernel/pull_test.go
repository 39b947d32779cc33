package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPullFollowsItsFormula(t *testing.T) {
	for _, sets := range append(available(), twins()) {
		checkPull[float32](t, sets[0], math.SmallestNonzeroFloat32)
		checkPull[float64](t, sets[1], math.SmallestNonzeroFloat64)
	}
}

func checkPull[T Float](t *testing.T, s *Set, subnormal T) {
	random := rand.New(rand.NewPCG(1, 1))
	for cols := 1; cols < 90; cols += 3 {
		const rows = 3
		w, x, shares := s.NewMatrix(rows+1, cols), s.NewMatrix(1, rows), s.NewMatrix(1, cols)
		cells, pulls := slice[T](x.Data, 0, rows), slice[T](shares.Data, 0, cols)
		cells[1], cells[2] = T(random.NormFloat64()), T(random.NormFloat64())
		var want []T
		for j := range pulls {
			pulls[j] = T(random.Float64())
		}
		for i := range rows + 1 {
			for j, pull := range pulls {
				weight, moved := T(random.NormFloat64()), T(0)
				switch i {
				case 0:
					weight = 100 * subnormal
				case rows: // lies beyond the window
					moved = weight
				default:
					moved = weight + pull*(cells[i]-weight)
				}
				slice[T](w.at(i, 0), 0, cols)[j], want = weight, append(want, moved)
			}
		}
		s.Puller()(w.Band(0, rows), x, shares)
		for k, want := range want {
			if got := slice[T](w.at(k/cols, 0), 0, cols)[k%cols]; math.Abs(float64(got-want)) > 1e-5 || want == 0 && got != 0 {
				t.Fatalf("%s, %d columns: element %d is %v, want %v", s.Name, cols, k, got, want)
			}
		}
	}
}
