package competitive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/layers"
)

func TestWideRowsAreBoundedAndKeepTheirWinners(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x := linalg.New(minRowsForBounds, 2*minInputsForBounds)
	for i := range x.Rows { // each row is a wave, with noise and some blanks
		frequency, phase := random.Float64()/20, 6*random.Float64()
		for j := range x.Cols {
			x.Set(i, j, math.Sin(frequency*float64(j)+phase)+random.NormFloat64()/10)
		}
		if i%3 == 0 {
			x.Set(i, random.IntN(9), math.NaN())
		}
	}
	layer := layers.NewCompetitive(RowsStart(x, minWeightsForBounds/x.Cols, random))
	layer.SkipBlanks = true
	a, err := newAssignment(graph.Runtime{}, layer, x)
	if err != nil || a.search.Sketches == nil {
		t.Fatalf("the search has no axes, or there is an error: %v", err)
	}
	if _, err := a.run(t.Context(), a.allRows); err != nil {
		t.Fatal(err)
	}
	mapper, err := graph.Runtime{}.Mapper(100, x.Cols, func(b *graph.Builder, x *graph.Node) []*graph.Node {
		unit, _ := measureWinners(b, layer, x)
		return []*graph.Node{unit}
	})
	if err != nil {
		t.Fatal(err)
	}
	var want []int
	err = mapper.Each(x, func(_ int, winners []graph.Matrix) error {
		for i := range winners[0].Rows {
			want = append(want, int(winners[0].At(i, 0)))
		}
		return nil
	})
	if err != nil || !slices.Equal(a.winners, want) {
		t.Errorf("the winners are not those that the distances give, or there is an error: %v", err)
	}
}
