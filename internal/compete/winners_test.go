package compete_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/layers"
)

const mainInputs = 5

// points returns rows far from zero that vary by 1 in the main inputs, and by noise in the others.
func points(random *rand.Rand, count, inputs int, noise, blankFraction float64) graph.Matrix {
	x := linalg.New(count, inputs)
	for i := range count {
		for j := range inputs {
			deviation := noise
			if j < mainInputs {
				deviation = 1
			}
			x.Set(i, j, float64(float32(100+deviation*random.NormFloat64())))
			if j%2 == 1 && random.Float64() < blankFraction {
				x.Set(i, j, math.NaN())
			}
		}
	}
	return x
}

// squaredDistance is the definition, over the cells that the row has.
func squaredDistance(row, unit []float64) float64 {
	sum, present := 0.0, 0.0
	for j, value := range row {
		if !math.IsNaN(value) {
			sum += (value - unit[j]) * (value - unit[j])
			present++
		}
	}
	return sum * float64(len(row)) / present
}

func TestSearchFindsTheNearestUnit(t *testing.T) {
	for _, inputs := range []int{6, 43, 70} { // the last is too wide for panels
		testSearch(t, inputs)
	}
}

func testSearch(t *testing.T, inputs int) {
	mainAxes := linalg.New(inputs, mainInputs)
	for k := range mainInputs {
		mainAxes.Set(k, k, 1)
	}
	random := rand.New(rand.NewPCG(1, 1))
	// With little noise the bounds rule out most units. With much they rule out none, and the search falls back.
	for _, noise := range []float64{0, 0.1, 3} {
		for _, blankFraction := range []float64{0, 0.1} {
			x, units := points(random, 130, inputs, noise, blankFraction), points(random, 300, inputs, noise, 0)
			units.CopyRow(299, units, 7) // a tie goes to the first
			x.CopyRow(0, units, 7)
			for _, axes := range []graph.Matrix{{}, mainAxes} {
				for _, runtime := range []graph.Runtime{{}, {Float32: true}, {Tape: true}} {
					t.Run(fmt.Sprint(inputs, noise, blankFraction, axes.Cols, runtime), func(t *testing.T) {
						expectNearest(t, runtime, axes, x, units)
					})
				}
			}
		}
	}
}

func expectNearest(t *testing.T, runtime graph.Runtime, axes, x, units graph.Matrix) {
	t.Helper()
	b, inputs := runtime.Builder(), x.Cols
	search := compete.Search{Block: compete.NewBlock(runtime, x, x.Rows)}
	middle := slices.Repeat([]float64{100}, inputs)
	if axes.Rows > 0 {
		var err error
		if search.Sketches, err = search.Block.Sketch(runtime, axes, middle); err != nil {
			t.Fatal(err)
		}
	}
	centre := b.Constant("centre", 1, inputs, middle)
	prepared := search.Prepare(b, b.Param(layers.NewCompetitive(units).Weights), centre)
	winners, squared := search.Winners(b, centre, prepared)
	machine, err := runtime.Machine(b, winners, squared)
	if err != nil {
		t.Fatal(err)
	}
	search.Block.Choose(stats.Sequence(x.Rows))
	if err := machine.Run(); err != nil {
		t.Fatal(err)
	}
	for i := range x.Rows {
		want, smallest := 0, math.Inf(1)
		for unit := range units.Rows {
			if distance := squaredDistance(linalg.Row(x, i), linalg.Row(units, unit)); distance < smallest {
				want, smallest = unit, distance
			}
		}
		got, distance := machine.Matrix(winners).At(i, 0), machine.Matrix(squared).At(i, 0)
		if got != float64(want) || !(math.Abs(distance-smallest) < 1e-3) {
			t.Fatalf("row %d goes to unit %v at %v, want unit %d at %v", i, got, distance, want, smallest)
		}
	}
}
