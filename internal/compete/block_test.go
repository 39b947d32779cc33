package compete_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
)

func TestABlockSumsItsRowsByWinner(t *testing.T) {
	x := graph.ViewSlice([]float64{1, 2, 3, math.NaN(), 5, 6, 7, 8}, 4, 2)
	for _, runtime := range []graph.Runtime{{}, {Float32: true}, {Tape: true}} {
		b, block := runtime.Builder(), compete.NewBlock(runtime, x, 3)
		totals, centre := b.Input("totals", 2, 4), b.Constant("centre", 1, 2, []float64{1, 1})
		first := b.Column(block.Rows(b), 0)
		b.Update(totals, block.Assign(b, totals, b.Greater(first, b.Const(4)), b.Square(first), centre))
		machine, err := runtime.Machine(b)
		if err != nil {
			t.Fatal(err)
		}
		for rows := []int{3, 1, 0, 2}; len(rows) > 0; {
			rows = rows[block.Choose(rows):]
			if err := machine.Run(); err != nil {
				t.Fatal(err)
			}
		}
		got, want := make([]float64, 8), []float64{2, 1, 1, 2, 10, 12, 0, 2} // two sums, the blanks and the rows
		graph.ViewSlice(got, 2, 4).CopyFrom(machine.Matrix(totals))
		if !slices.Equal(got, want) {
			t.Errorf("%+v: the totals are %v, want %v", runtime, got, want)
		}
		if !slices.Equal(block.Winners, []int{0, 0, 1, 1}) || !slices.Equal(block.SquaredDistances, []float64{1, 9, 25, 49}) {
			t.Errorf("%+v: the winners are %v, at %v", runtime, block.Winners, block.SquaredDistances)
		}
	}
}
