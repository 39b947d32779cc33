package kernel

import (
	"slices"
	"testing"
)

func TestSlicesOfEveryLength(t *testing.T) {
	for _, sets := range available() {
		checkSlices[float32](t, sets[0])
		checkSlices[float64](t, sets[1])
	}
}

func checkSlices[T Float](t *testing.T, s *Set) {
	for length := range 150 {
		x, y := make([]T, length), make([]T, length+1)
		wantY, wantSum, wantDistance := slices.Clone(y), T(0), T(0)
		for i := range x {
			x[i], y[i] = T(i%7-2), T(i%5+1)
			wantY[i] = y[i] + 3*x[i]
			wantSum += x[i] * y[i]
			wantDistance += (x[i] - y[i]) * (x[i] - y[i])
		}
		if got := squaredDistance(s, x, y); got != wantDistance {
			t.Fatalf("%s, length %d: the squared distance is %v, want %v", s.Name, length, got, wantDistance)
		}
		sum := innerProduct(s, x, y)
		addScaled(s, y, 3, x)
		if sum != wantSum || !slices.Equal(y, wantY) {
			t.Fatalf("%s, length %d: got %v and %v, want %v and %v", s.Name, length, sum, y, wantSum, wantY)
		}
	}
	x := make([]T, 100)
	if allocations := testing.AllocsPerRun(3, func() { addScaled(s, x, innerProduct(s, x, x), x) }); allocations > 0 {
		t.Errorf("%s allocates %v times", s.Name, allocations)
	}
}
