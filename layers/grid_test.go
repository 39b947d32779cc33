package layers_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

func TestHexGridIsRegular(t *testing.T) {
	for _, size := range [][2]int{{3, 3}, {4, 4}, {11, 7}, {7, 11}} {
		g := layers.Grid{Cols: size[0], Rows: size[1], Hex: true}
		positions := graph.ViewSlice(make([]float64, 2*g.Units()), g.Units(), 2)
		for unit := range g.Units() {
			x, y := g.Position(unit)
			positions.WriteRow(unit, []float64{x, y})
			col, row := g.Cell(unit)
			if inner := col > 0 && row > 0 && col < g.Cols-1 && row < g.Rows-1; inner && len(g.Neighbours(unit)) != 6 {
				t.Errorf("%v: inner unit %d has neighbours %v", g, unit, g.Neighbours(unit))
			}
		}
		for unit, height := range g.UMatrix(layers.NewCompetitive(positions)) {
			if math.Abs(height-1) > 1e-12 {
				t.Errorf("%v: the U-matrix is %v at unit %d, want 1", g, height, unit)
			}
		}
	}
}

func TestTorusHasNoEdges(t *testing.T) {
	for g, want := range map[layers.Grid]int{{Cols: 6, Rows: 6, Hex: true, Torus: true}: 6, {Cols: 5, Rows: 3, Torus: true}: 4} {
		for unit := range g.Units() {
			if got := g.Neighbours(unit); len(got) != want {
				t.Errorf("%v: unit %d has neighbours %v, want %d", g, unit, got, want)
			}
		}
	}
	if err := (layers.Grid{Cols: 5, Rows: 5, Hex: true, Torus: true}).Check(); err == nil || !strings.Contains(err.Error(), "odd number of rows (5)") {
		t.Errorf("a hex torus of 5 rows gives %v", err)
	}
}

// linksFrom counts links by a breadth-first walk over the neighbours.
func linksFrom(g layers.Grid, start int) []float64 {
	links := slices.Repeat([]float64{-1}, g.Units())
	links[start] = 0
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.Neighbours(queue[0]) {
			if links[next] < 0 {
				links[next], queue = links[queue[0]]+1, append(queue, next)
			}
		}
	}
	return links
}

func TestTrainingMeasuresTheGridAsScoresDo(t *testing.T) {
	for _, g := range []layers.Grid{
		{Cols: 3, Rows: 1, Hex: true}, {Cols: 1, Rows: 5, Hex: true}, {Cols: 4, Rows: 3}, {Cols: 5, Rows: 4, Hex: true}, {Cols: 6, Rows: 3, Hex: true},
		{Cols: 4, Rows: 5, Torus: true}, {Cols: 7, Rows: 6, Hex: true, Torus: true},
	} {
		b := graph.Runtime{}.Builder()
		winner := b.Input("winner", 1, 1)
		around := func(n layers.Neighbourhood) *graph.Node {
			return g.Around(b, winner, n, b.Const(1), b.Const(layers.Reach(2)))
		}
		gaussian, bubble, linked := around(layers.Gaussian), around(layers.Bubble), around(layers.Linked)
		machine, err := graph.Runtime{}.Machine(b, gaussian, bubble, linked)
		if err != nil {
			t.Fatal(err)
		}
		most := 0.0
		for from := range g.Units() {
			machine.Matrix(winner).Set(0, 0, float64(from))
			if err := machine.Run(); err != nil {
				t.Fatal(err)
			}
			for to, links := range linksFrom(g, from) {
				most = max(most, links)
				d, at := g.Distance(from, to), func(n *graph.Node) float64 { return machine.Matrix(n).At(0, to) }
				if math.Abs(at(gaussian)-math.Exp(-d*d/8)) > 1e-14 || (at(bubble) == 1) != (d <= 2) || at(linked) != map[float64]float64{0: 1, 1: 0.5, 2: 0.5}[links] {
					t.Fatalf("%v: training measures from unit %d to %d otherwise than the grid does", g, from, to)
				}
			}
		}
		if g.Links() != most {
			t.Errorf("%v: Links is %v, want %v", g, g.Links(), most)
		}
	}
}
