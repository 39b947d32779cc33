package graph_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gnn/gnn/graph"
)

func TestNearestListsDifferentUnitsInOrder(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct{ distances, want []float64 }{
		{[]float64{3, 1, 2, 1}, []float64{1, 1, 3, 1, 2, 2}},
		{[]float64{inf, 5, math.NaN(), inf}, []float64{1, 5, 0, inf, 2, inf}},
	} {
		b := graph.Runtime{}.Builder()
		nearest := b.Nearest(b.Constant("distances", 1, 4, c.distances), 3)
		machine, err := graph.Runtime{}.Machine(b, nearest)
		check(t, err)
		check(t, machine.Run())
		if got := graph.Row[float64](machine.Matrix(nearest), 0); !slices.Equal(got, c.want) {
			t.Errorf("%v gives %v, want %v", c.distances, got, c.want)
		}
	}
}
