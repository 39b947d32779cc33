package graph_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/gnn/gnn/graph"
)

// grower builds a random graph whose values stay moderate and vary smoothly, so that two engines can be compared.
type grower struct {
	*graph.Builder
	random *rand.Rand
	sizes  []int
	nodes  []*graph.Node
	leaves []*graph.Node
}

func (g *grower) size() int { return g.sizes[g.random.IntN(len(g.sizes))] }

// shaped returns a node of the shape: mostly one that exists, so that nodes are shared.
func (g *grower) shaped(rows, cols int) *graph.Node {
	for _, i := range g.random.Perm(len(g.nodes)) {
		if r, c := graph.Dims(g.nodes[i]); r == rows && c == cols && g.random.IntN(4) > 0 {
			return g.nodes[i]
		}
	}
	var leaf *graph.Node
	if g.random.IntN(4) == 0 {
		p := graph.NewParam("constant", rows, cols)
		fillRandomly(g.random, p.Matrix())
		leaf = g.Param(p)
	} else {
		leaf = g.Input("x", rows, cols)
		g.leaves = append(g.leaves, leaf)
	}
	g.nodes = append(g.nodes, leaf)
	return leaf
}

// partner returns something that can be combined with x element by element.
func (g *grower) partner(x *graph.Node) *graph.Node {
	rows, cols := graph.Dims(x)
	switch g.random.IntN(7) {
	case 0:
		return g.Const([]float64{0, 1, -1, 0.5}[g.random.IntN(4)])
	case 1:
		return g.Scalar("s", g.random.Float64())
	case 2:
		rows = 1
	case 3:
		cols = 1
	}
	return g.shaped(rows, cols)
}

// columns returns a list for a gather, with runs of adjacent columns and of zeros.
func (g *grower) columns(count, cols int) []int {
	var columns []int
	const vector = 16 // a chain can pick runs of this length in any precision
	for ofVectors := cols >= vector && g.random.IntN(2) == 0; ofVectors && len(columns) < count; {
		first := g.random.IntN(cols - vector + 1)
		for column := range vector {
			columns = append(columns, first+column)
		}
	}
	for len(columns) < count {
		first, length, isZero := g.random.IntN(cols), 1+g.random.IntN(20), g.random.IntN(5) == 0
		for column := first; column < min(first+length, cols); column++ {
			if isZero {
				columns = append(columns, -1)
			} else {
				columns = append(columns, column)
			}
		}
	}
	return columns[:count]
}

// convolve applies one layer to each of many patches of x.
func (g *grower) convolve(x *graph.Node) *graph.Node {
	rows, cols := graph.Dims(x)
	positions, depth, filters := 23+g.random.IntN(3), 1+g.random.IntN(9), []int{1, 3, 16}[g.random.IntN(3)]
	if rows <= 3 && g.random.IntN(2) == 0 { // enough for several panels
		positions, depth = 300+g.random.IntN(100), 60+g.random.IntN(40)
	}
	patches := g.Reshape(g.Gather(x, g.columns(positions*depth, cols)), rows*positions, depth)
	net := g.Scale(1/float64(depth), g.MatMul(patches, g.shaped(depth, filters)))
	y := g.Reshape(g.Sigmoid(g.Add(net, g.partner(net))), rows, positions*filters)
	return g.Gather(y, g.columns(g.size(), positions*filters))
}

func (g *grower) grow(x *graph.Node) *graph.Node {
	rows, cols := graph.Dims(x)
	positive := func(x *graph.Node) *graph.Node { return g.Add(g.Square(x), g.Const(0.5)) }
	mean := func(sum *graph.Node, count int) *graph.Node { return g.Scale(1/float64(count), sum) }
	choices := []func() *graph.Node{
		func() *graph.Node { return g.Add(x, g.partner(x)) },
		func() *graph.Node { return g.Sub(x, g.partner(x)) },
		func() *graph.Node { return g.Sub(g.partner(x), x) },
		func() *graph.Node { return g.Mul(x, g.partner(x)) },
		func() *graph.Node { return g.Add(g.Scale(0.25, x), g.partner(x)) },
		func() *graph.Node { return g.Div(x, positive(g.partner(x))) },
		func() *graph.Node { return g.Div(g.partner(x), positive(x)) },
		func() *graph.Node { return g.Neg(x) },
		func() *graph.Node { return g.Square(g.ReLU(x)) },
		func() *graph.Node { return g.Mul(g.Sign(x), g.Mul(x, g.Abs(x))) },
		func() *graph.Node { return g.Sigmoid(x) },
		func() *graph.Node { return g.Exp(g.Tanh(x)) },
		func() *graph.Node { return g.Log(g.Sqrt(positive(x))) },
		func() *graph.Node { return g.Check(gorgonia.Cos(x)) },
		func() *graph.Node { return g.Softmax(x) },
		func() *graph.Node { return g.LogSoftmax(x) },
		func() *graph.Node { return g.Transpose(x) },
		func() *graph.Node { return mean(g.RowSums(x), cols) },
		func() *graph.Node { return mean(g.ColumnSums(x), rows) },
		func() *graph.Node { return g.Mul(x, mean(g.Sum(x), rows*cols)) },
		func() *graph.Node { return mean(g.MatMul(x, g.shaped(cols, g.size())), cols) },
		func() *graph.Node { return mean(g.MatMul(x, g.Transpose(g.shaped(g.size(), cols))), cols) },
		func() *graph.Node { return mean(g.MatMul(g.Transpose(g.shaped(rows, g.size())), x), rows) },
		func() *graph.Node { return mean(g.Distances(x, g.shaped(cols, g.size()), graph.Metric{}), cols) },
		func() *graph.Node { return g.Gather(x, g.columns(g.size(), cols)) },
		func() *graph.Node { return g.Scale(0.5, g.Scatter(x, g.columns(cols, cols), cols)) },
		func() *graph.Node { return g.Add(x, g.Column(x, g.random.IntN(cols))) },
		func() *graph.Node { return g.Columns(g.Concat(x, g.shaped(rows, g.size()), x), 1, cols) },
		func() *graph.Node { return g.Reshape(x, cols, rows) },
		func() *graph.Node { return g.Square(g.Maximum(g.Sub(x, g.partner(x)), g.Const(0))) },
		func() *graph.Node {
			largest := g.Add(g.Sigmoid(g.Column(x, 0)), g.Const(1))
			return g.Mul(g.Tanh(x), g.RowMaxima(g.Concat(g.Tanh(x), largest)))
		},
		func() *graph.Node { return g.Lookup(g.Indices("index", []int{rows - 1, 0, rows - 1}), x) },
		func() *graph.Node { return g.Check(gorgonia.Softplus(g.Tanh(x))) },
		func() *graph.Node { return g.Check(gorgonia.Log1p(g.Square(x))) },
		func() *graph.Node { return g.Check(gorgonia.Pow(positive(x), g.Const([]float64{-1.5, 0.3}[cols%2]))) },
		func() *graph.Node { return g.Check(gorgonia.Concat(0, x, g.shaped(g.size(), cols))) },
		func() *graph.Node { return g.convolve(x) },
		func() *graph.Node { return g.convolve(g.Tanh(g.convolve(x))) },
		func() *graph.Node {
			product := mean(g.MatMul(x, g.shaped(cols, g.size())), cols)
			return g.Tanh(g.Sub(g.partner(product), product))
		},
	}
	return choices[g.random.IntN(len(choices))]()
}

// runRandomGraph builds the graph of a seed, with gradients and updates, and returns all that three runs leave behind.
func runRandomGraph(t *testing.T, r graph.Runtime, seed uint64, sizes []int) (results [][]float64) {
	g := &grower{Builder: r.Builder(), random: rand.New(rand.NewPCG(seed, 1))}
	for range 3 {
		g.sizes = append(g.sizes, sizes[g.random.IntN(len(sizes))])
	}
	first := g.Input("x", g.size(), g.size())
	g.nodes, g.leaves = []*graph.Node{first}, []*graph.Node{first}
	for range 1 + g.random.IntN(12) {
		g.nodes = append(g.nodes, g.grow(g.nodes[max(0, len(g.nodes)-1-g.random.IntN(3))]))
	}
	last, inputs := g.nodes[len(g.nodes)-1], slices.Clone(g.leaves)
	outputs := []*graph.Node{last, g.nodes[g.random.IntN(len(g.nodes))]}
	rows, cols := graph.Dims(last)
	cost := g.Scale(1/float64(rows*cols), g.Sum(g.Square(last)))
	for _, leaf := range inputs {
		cost = g.Add(cost, g.Sum(g.Tanh(leaf)))
	}
	for i, gradient := range g.Grad(cost, inputs...) {
		switch g.random.IntN(4) {
		case 0:
			outputs = append(outputs, gradient)
		case 1:
			value := g.shaped(graph.Dims(inputs[i]))
			if !value.IsVar() {
				value = g.Tanh(value)
			}
			g.Update(inputs[i], value)
		default:
			g.Update(inputs[i], g.Sub(inputs[i], g.Scale(0.125, gradient)))
		}
	}
	machine, err := r.Machine(g.Builder, outputs...)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	for _, leaf := range g.leaves {
		fillRandomly(g.random, machine.Matrix(leaf))
	}
	for range 3 {
		if err := machine.Run(); err != nil {
			t.Fatalf("seed %d, %+v: %v", seed, r, err)
		}
	}
	for _, n := range append(outputs, g.leaves...) {
		results = append(results, cells(machine.Matrix(n)))
	}
	return results
}

func compareEngines(t *testing.T, seeds int, sizes ...int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if testing.Short() {
		seeds /= 5
	}
	for seed := range uint64(seeds) {
		single, tolerance := seed%2 == 0, 1e-9
		if single {
			tolerance = 1e-3
		}
		tape := runRandomGraph(t, graph.Runtime{Float32: single, Tape: true}, seed, sizes)
		alone := runRandomGraph(t, graph.Runtime{Float32: single, Threads: 1}, seed, sizes)
		shared := runRandomGraph(t, graph.Runtime{Float32: single, Threads: 2 + int(seed%4)}, seed, sizes)
		for i := range tape {
			near := func(got, want float64) bool { return math.Abs(got-want) <= tolerance*(1+math.Abs(want)) }
			if !slices.EqualFunc(alone[i], tape[i], near) {
				t.Errorf("seed %d, result %d: compiled gives %.5g, and the tape %.5g", seed, i, head(alone[i]), head(tape[i]))
			}
			if !slices.Equal(alone[i], shared[i]) {
				t.Errorf("seed %d: result %d depends on the number of threads", seed, i)
			}
		}
	}
}

func head(values []float64) []float64 { return values[:min(len(values), 6)] }

func TestRandomGraphsAgreeWithTheTapeMachine(t *testing.T) {
	compareEngines(t, 400, 1, 1, 2, 3, 5, 8, 13, 17, 33)
}

// These sizes bring in long columns, which are kept as rows.
func TestRandomGraphsOfColumnsAgreeWithTheTapeMachine(t *testing.T) {
	compareEngines(t, 150, 1, 1, 3, 41)
}

// These sizes bring in packing, bands and threads.
func TestLargeRandomGraphsAgreeWithTheTapeMachine(t *testing.T) {
	compareEngines(t, 20, 1, 29, 131, 200, 263)
}
