package graph_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
)

// plain holds leaves of every rank, made with gorgonia alone. The cube is 2×3×4 and the others fit x, which is 3×4.
type plain struct{ x, y, across, down, scalar, cube *graph.Node }

func newPlain() plain {
	g, random := gorgonia.NewGraph(), rand.New(rand.NewPCG(1, 2))
	leaf := func(name string, shape ...int) *graph.Node {
		value := tensor.New(tensor.Of(tensor.Float64), tensor.WithShape(shape...))
		for i := range value.Float64s() {
			value.Float64s()[i] = float64(1+random.IntN(4)) / 4
		}
		return gorgonia.NewTensor(g, tensor.Float64, len(shape), gorgonia.WithShape(shape...), gorgonia.WithName(name), gorgonia.WithValue(value))
	}
	scalar := gorgonia.NewScalar(g, tensor.Float64, gorgonia.WithName("scalar"), gorgonia.WithValue(0.5))
	return plain{leaf("x", 3, 4), leaf("y", 3, 4), leaf("across", 4), leaf("down", 3), scalar, leaf("cube", 2, 3, 4)}
}

type plainFormula func(p plain) (*graph.Node, error)

func onX(f func(*graph.Node) (*graph.Node, error)) plainFormula {
	return func(p plain) (*graph.Node, error) { return f(p.x) }
}

func onBoth(f func(x, y *graph.Node) (*graph.Node, error)) plainFormula {
	return func(p plain) (*graph.Node, error) { return f(p.x, p.y) }
}

func comparing(f func(x, y *graph.Node, same bool) (*graph.Node, error)) plainFormula {
	return func(p plain) (*graph.Node, error) { return f(p.x, p.y, true) }
}

var knownOps = map[string]plainFormula{
	"neg": onX(gorgonia.Neg), "abs": onX(gorgonia.Abs), "sign": onX(gorgonia.Sign), "square": onX(gorgonia.Square),
	"sqrt": onX(gorgonia.Sqrt), "exp": onX(gorgonia.Exp), "log": onX(gorgonia.Log), "sigmoid": onX(gorgonia.Sigmoid),
	"tanh": onX(gorgonia.Tanh), "inverse": onX(gorgonia.Inverse), "inverse sqrt": onX(gorgonia.InverseSqrt),
	"cube": onX(gorgonia.Cube), "rectify": onX(gorgonia.Rectify),
	"add": onBoth(gorgonia.Add), "sub": onBoth(gorgonia.Sub), "mul": onBoth(gorgonia.HadamardProd), "div": onBoth(gorgonia.HadamardDiv),
	"gt": comparing(gorgonia.Gt), "gte": comparing(gorgonia.Gte), "lt": comparing(gorgonia.Lt), "lte": comparing(gorgonia.Lte),
	"eq": comparing(gorgonia.Eq), "ne": comparing(gorgonia.Ne),

	"scalar":        func(p plain) (*graph.Node, error) { return gorgonia.Sub(p.scalar, p.cube) },
	"matrix":        func(p plain) (*graph.Node, error) { return gorgonia.Mul(p.x, gorgonia.Must(gorgonia.Transpose(p.y))) },
	"matrix vector": func(p plain) (*graph.Node, error) { return gorgonia.Mul(p.x, p.across) },
	"vector matrix": func(p plain) (*graph.Node, error) { return gorgonia.Mul(p.down, p.x) },
	"dot":           func(p plain) (*graph.Node, error) { return gorgonia.Mul(p.down, p.down) },
	"outer":         func(p plain) (*graph.Node, error) { return gorgonia.OuterProd(p.down, p.across) },
	"sum":           func(p plain) (*graph.Node, error) { return gorgonia.Sum(p.x) },
	"mean down":     func(p plain) (*graph.Node, error) { return gorgonia.Mean(p.x, 0) },
	"sum across":    func(p plain) (*graph.Node, error) { return gorgonia.Add(gorgonia.Must(gorgonia.Sum(p.x, 1)), p.down) },
	"reshape":       func(p plain) (*graph.Node, error) { return gorgonia.Reshape(p.x, tensor.Shape{2, 6}) },
	"repeat row":    func(p plain) (*graph.Node, error) { return gorgonia.BroadcastAdd(p.x, p.across, nil, []byte{0}) },
	"repeat column": func(p plain) (*graph.Node, error) { return gorgonia.BroadcastAdd(p.x, p.down, nil, []byte{1}) },
}

var otherOps = map[string]plainFormula{
	"sin": onX(gorgonia.Sin), "pow": onBoth(gorgonia.Pow),
	"max":         func(p plain) (*graph.Node, error) { return gorgonia.Max(p.x, 1) },
	"concat":      func(p plain) (*graph.Node, error) { return gorgonia.Concat(1, p.x, p.y) },
	"slice":       func(p plain) (*graph.Node, error) { return gorgonia.Slice(p.x, nil, gorgonia.S(1, 3)) },
	"cube sum":    func(p plain) (*graph.Node, error) { return gorgonia.Sum(p.cube, 1) },
	"cube turned": func(p plain) (*graph.Node, error) { return gorgonia.Transpose(p.cube, 2, 0, 1) },
}

func TestEachOpOfGorgonia(t *testing.T) {
	for known, formulas := range map[bool]map[string]plainFormula{true: knownOps, false: otherOps} {
		for name, formula := range formulas {
			t.Run(name, func(t *testing.T) {
				out, err := formula(newPlain())
				check(t, err)
				plan := graph.Plan{Outputs: gorgonia.Nodes{out}}
				if _, err := graph.Describe(plan); (err == nil) != known {
					t.Errorf("known is %v, but describing it gives the error %v", known, err)
				}
				compiled, err := graph.Compile(plan, 1)
				check(t, err)
				tape, err := graph.Tape(plan)
				check(t, err)
				check(t, compiled.Run())
				check(t, tape.Run())
				if got, want := cells(compiled.Matrix(out)), cells(tape.Matrix(out)); !floats.EqualApprox(got, want, 1e-14) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

func TestCompileRefusesAnUnsoundPlan(t *testing.T) {
	p := newPlain()
	sum, mask := gorgonia.Must(gorgonia.Add(p.x, p.y)), gorgonia.Must(gorgonia.Gt(p.x, p.y, false))
	for cause, plan := range map[string]graph.Plan{
		"computes nothing":   {Inputs: gorgonia.Nodes{p.x}},
		"two updates":        {Updates: []graph.Update{{Target: p.x, Value: sum}, {Target: p.x, Value: p.y}}},
		"cannot take":        {Updates: []graph.Update{{Target: p.down, Value: sum}}},
		"cannot be an input": {Inputs: gorgonia.Nodes{sum}, Outputs: gorgonia.Nodes{sum}},
		"not bool":           {Inputs: gorgonia.Nodes{p.x}, Outputs: gorgonia.Nodes{mask}},
	} {
		if _, err := graph.Compile(plan, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want one that says %q", err, cause)
		}
	}
}

func TestUpdatesAreSimultaneous(t *testing.T) {
	b := graph.Runtime{}.Builder()
	first, second, third := b.Scalar("first", 1), b.Scalar("second", 2), b.Scalar("third", 3)
	b.Update(first, second)
	b.Update(second, b.Add(first, third))
	b.Update(third, b.Mul(second, third))
	old := b.Scale(1, first)
	machine, err := graph.Runtime{}.Machine(b, old)
	check(t, err)
	check(t, machine.Run())
	var got []float64
	for _, n := range []*graph.Node{old, first, second, third} {
		got = append(got, machine.Matrix(n).At(0, 0))
	}
	if want := []float64{1, 2, 4, 6}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDecayingStateSkipsTheSubnormals(t *testing.T) {
	runtime := graph.Runtime{Float32: true}
	b := runtime.Builder()
	state := b.Scalar("state", 1)
	b.Update(state, b.Scale(0.9, state))
	machine, err := runtime.Machine(b)
	check(t, err)
	for range 1000 {
		check(t, machine.Run())
		if value := machine.Matrix(state).At(0, 0); value != 0 && value < math.Ldexp(1, -126) {
			t.Fatalf("the state has become %g", value)
		}
	}
}

// A deep network of these sizes has products in halves, packed and transposed weights, and several bands.
func TestLargeStepsAgreeWithTheTapeMachine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for _, w := range []workload{{sizes: []int{530, 161, 141, 3}, batch: 67}, {sizes: []int{77, 620, 450}, batch: 1}} {
		var results [3][]float64
		for i, r := range []graph.Runtime{{Tape: true}, {Threads: 1}, {Threads: 5}} {
			machine, weights := w.machine(t, r)
			check(t, machine.Run())
			check(t, machine.Run())
			for _, n := range weights {
				results[i] = append(results[i], cells(machine.Matrix(n))...)
			}
			if !r.Tape && !strings.Contains(graph.Listing(machine), "halves(") {
				t.Errorf("%v has no product in halves", w.sizes)
			}
		}
		if !floats.EqualApprox(results[0], results[1], 1e-12) {
			t.Errorf("%v: the compiled weights differ from the tape machine's", w.sizes)
		}
		if !slices.Equal(results[1], results[2]) {
			t.Errorf("%v: the weights depend on the number of threads", w.sizes)
		}
	}
}
