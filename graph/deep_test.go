package graph_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
)

// deepNet builds larger networks from the builder's primitives, as package layers does.
type deepNet struct {
	*graph.Builder
	random  *rand.Rand
	weights []*graph.Node
}

func (d *deepNet) leaf(rows, cols int, scale float64) *graph.Node {
	p := graph.NewParam("w", rows, cols)
	fillRandomly(d.random, p.Matrix())
	floats.Scale(scale, p.Data())
	return d.Variable(p)
}

// dense returns a function that applies one set of weights.
func (d *deepNet) dense(inputs, units int) func(x *graph.Node) *graph.Node {
	w, bias := d.leaf(inputs, units, 1/math.Sqrt(float64(inputs))), d.leaf(1, units, 0.1)
	d.weights = append(d.weights, w, bias)
	return func(x *graph.Node) *graph.Node { return d.Add(d.MatMul(x, w), bias) }
}

// pixelColumns lists the channels of a pixel in a square image, or −1 for each if it lies outside.
func pixelColumns(side, channels, y, x int) []int {
	columns := make([]int, channels)
	for c := range columns {
		columns[c] = -1
		if y >= 0 && y < side && x >= 0 && x < side {
			columns[c] = (y*side+x)*channels + c
		}
	}
	return columns
}

// convolveAndPool is a padded 3×3 convolution, a 2×2 maximum and a ReLU.
func (d *deepNet) convolveAndPool(x *graph.Node, side, channels, filters int) *graph.Node {
	var patches []int
	for i := range side * side * 9 {
		position, place := i/9, i%9
		patches = append(patches, pixelColumns(side, channels, position/side+place/3-1, position%side+place%3-1)...)
	}
	rows := examplesIn(x)
	x = d.dense(9*channels, filters)(d.Reshape(d.Gather(x, patches), rows*side*side, 9*channels))
	x = d.Reshape(x, rows, side*side*filters)
	var places []*graph.Node
	for place := range 4 {
		var columns []int
		half := side / 2
		for position := range half * half {
			columns = append(columns, pixelColumns(side, filters, position/half*2+place/2, position%half*2+place%2)...)
		}
		places = append(places, d.Gather(x, columns))
	}
	return d.ReLU(d.Maximum(places[0], places[1:]...))
}

// convolutional takes images of side×side pixels.
func (d *deepNet) convolutional(x *graph.Node, side, width int) *graph.Node {
	x = d.convolveAndPool(d.convolveAndPool(x, side, 1, width), side/2, width, 2*width)
	_, features := graph.Dims(x)
	return d.dense(8*width, 10)(d.ReLU(d.dense(features, 8*width)(x)))
}

// gru takes side steps of side values.
func (d *deepNet) gru(x *graph.Node, side, width int) *graph.Node {
	rows, units := examplesIn(x), 4*width
	given := d.Reshape(d.dense(side, 3*units)(d.Reshape(x, rows*side, side)), rows, side*3*units)
	recur, state := d.dense(units, 3*units), d.Constant("state", rows, units, nil)
	for step := range side {
		recurred := recur(state)
		gate := func(i int) (input, recurrent *graph.Node) {
			return d.Columns(given, (3*step+i)*units, units), d.Columns(recurred, i*units, units)
		}
		reset, update := d.Sigmoid(d.Add(gate(0))), d.Sigmoid(d.Add(gate(1)))
		input, recurrent := gate(2)
		candidate := d.Tanh(d.Add(input, d.Mul(reset, recurrent)))
		state = d.Add(candidate, d.Mul(update, d.Sub(state, candidate)))
	}
	return d.dense(units, 10)(state)
}

var deepNets = map[string]func(d *deepNet, x *graph.Node, side, width int) *graph.Node{
	"conv": (*deepNet).convolutional, "gru": (*deepNet).gru,
}

// deepStep returns a machine that makes a step of Adam, and the weights.
func deepStep(t testing.TB, runtime graph.Runtime, name string, batch, side, width int) (graph.Machine, []*graph.Node) {
	d := &deepNet{Builder: runtime.Builder(), random: rand.New(rand.NewPCG(1, 2))}
	y := deepNets[name](d, d.leaf(batch, side*side, 1), side, width)
	cost := d.Neg(d.Sum(d.Mul(d.Abs(d.leaf(batch, 10, 0.1)), d.LogSoftmax(y))))
	for i, gradient := range d.Grad(cost, d.weights...) {
		d.Update(d.weights[i], d.Sub(d.weights[i], d.Scale(rate, adamDirection(d.Builder, gradient))))
	}
	machine, err := runtime.Machine(d.Builder, cost)
	check(t, err)
	return machine, d.weights
}

// These sizes bring in products by example, with and without padded rows, sub-bands, several panels,
// and gradients that are summed over pairs of examples.
func TestDeepStepsAgreeWithTheTapeMachine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for name := range deepNets {
		for _, size := range []struct{ batch, side, width int }{
			{7, 24, 3}, {7, 24, 8}, {17, 12, 20}, {3, 12, 16}, {2, 48, 3}, {2, 48, 8},
		} {
			var results [3][]float64
			for i, r := range []graph.Runtime{{Tape: true}, {Threads: 1}, {Threads: 3}} {
				machine, weights := deepStep(t, r, name, size.batch, size.side, size.width)
				check(t, machine.Run())
				for _, n := range weights {
					results[i] = append(results[i], cells(machine.Matrix(n))...)
				}
				if r.Tape {
					continue
				}
				expectNoAllocations(t, machine)
				if size.side >= 24 && !strings.Contains(graph.Listing(machine), "for each row") {
					t.Errorf("%s has no product by example", name)
				}
			}
			if !floats.EqualApprox(results[0], results[1], 1e-9) {
				t.Errorf("%s of %+v: the compiled weights differ from the tape machine's", name, size)
			}
			if !slices.Equal(results[1], results[2]) {
				t.Errorf("%s of %+v: the weights depend on the number of threads", name, size)
			}
		}
	}
}

func BenchmarkDeepStep(b *testing.B) {
	for name := range deepNets {
		b.Run(name, func(b *testing.B) {
			machine, _ := deepStep(b, graph.Runtime{Float32: true}, name, 128, 28, 16)
			for b.Loop() {
				check(b, machine.Run())
			}
		})
	}
}
