package graph_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
)

func TestEngineAgreesWithTheStandardEngine(t *testing.T) {
	for trial := range uint64(200) {
		var results [2][]float64
		for i, engine := range []tensor.Engine{tensor.StdEng{}, graph.Engine{}} {
			random := rand.New(rand.NewPCG(trial, 5))
			dtype := []tensor.Dtype{tensor.Float32, tensor.Float64}[trial%2]
			matrix := func(shape ...int) *tensor.Dense {
				turned := len(shape) == 2 && random.IntN(2) == 0
				if turned {
					shape[0], shape[1] = shape[1], shape[0]
				}
				m := tensor.New(tensor.Of(dtype), tensor.WithShape(shape...), tensor.WithEngine(engine))
				if fillRandomly(random, graph.View(m)); turned {
					check(t, m.T())
				}
				return m
			}
			rows, depth, cols := 2+random.IntN(20), 2+random.IntN(20), 1+random.IntN(20)
			multiply, a, b := tensor.MatMul, matrix(rows, depth), matrix(depth, cols)
			if cols < 4 {
				multiply, b = tensor.MatVecMul, matrix(depth)
			}
			product, err := multiply(a, b)
			check(t, err)
			results[i] = cells(graph.View(product.(*tensor.Dense)))
		}
		if !floats.EqualApprox(results[0], results[1], 1e-5) {
			t.Fatalf("trial %d: got %.4g, want %.4g", trial, head(results[1]), head(results[0]))
		}
	}
}

func TestEngineMultipliesSlicesAndOtherTypes(t *testing.T) {
	whole := tensor.New(tensor.WithShape(3, 3), tensor.WithBacking([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9}), tensor.WithEngine(graph.Engine{}))
	corner, err := whole.Slice(tensor.S(1, 3), tensor.S(1, 3))
	check(t, err)
	square, err := tensor.MatMul(corner, corner)
	check(t, err)
	if want := []float64{73, 84, 112, 129}; !floats.Equal(square.Data().([]float64), want) {
		t.Errorf("the square of a slice is %v, want %v", square.Data(), want)
	}
	turn := tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]complex128{1i, 0, 0, 1i}), tensor.WithEngine(graph.Engine{}))
	square, err = tensor.MatMul(turn, turn)
	check(t, err)
	if got := square.Data().([]complex128)[0]; got != -1 {
		t.Errorf("i² is %v", got)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
