package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gnn/gnn/graph"
)

// operands are matrices of every shape that a formula may need.
type operands struct{ x, y, row, column, cell, w, scalar *graph.Node }

type formula func(b *graph.Builder, o operands) *graph.Node

var formulas = map[string]formula{
	"add row":     func(b *graph.Builder, o operands) *graph.Node { return b.Add(o.x, o.row) },
	"sub column":  func(b *graph.Builder, o operands) *graph.Node { return b.Sub(o.column, o.x) },
	"mul cell":    func(b *graph.Builder, o operands) *graph.Node { return b.Mul(o.x, o.cell) },
	"outer":       func(b *graph.Builder, o operands) *graph.Node { return b.Mul(o.column, o.row) },
	"div":         func(b *graph.Builder, o operands) *graph.Node { return b.Div(o.x, b.Exp(o.column)) },
	"scalar":      func(b *graph.Builder, o operands) *graph.Node { return b.Sub(o.scalar, b.Mul(o.scalar, o.x)) },
	"over scalar": func(b *graph.Builder, o operands) *graph.Node { return b.Div(o.x, b.Exp(o.scalar)) },
	"reciprocal":  func(b *graph.Builder, o operands) *graph.Node { return b.Div(b.Const(2), b.Exp(o.x)) },
	"shared":      func(b *graph.Builder, o operands) *graph.Node { return b.Mul(b.Add(o.x, o.y), b.Neg(b.Tanh(o.x))) },
	"sigmoid":     func(b *graph.Builder, o operands) *graph.Node { return b.Sigmoid(b.MatMul(o.x, o.w)) },
	"relu":        func(b *graph.Builder, o operands) *graph.Node { return b.Add(b.ReLU(o.x), b.Abs(o.y)) },
	"log sqrt": func(b *graph.Builder, o operands) *graph.Node {
		return b.Log(b.Sqrt(b.Add(b.Square(o.x), b.Const(1))))
	},
	"transpose":   func(b *graph.Builder, o operands) *graph.Node { return b.MatMul(b.Transpose(o.x), o.y) },
	"row sums":    func(b *graph.Builder, o operands) *graph.Node { return b.Mul(b.RowSums(o.x), o.y) },
	"column sums": func(b *graph.Builder, o operands) *graph.Node { return b.Mul(b.ColumnSums(o.x), o.y) },
	"softmax":     func(b *graph.Builder, o operands) *graph.Node { return b.Add(b.Softmax(o.x), b.LogSoftmax(o.x)) },
	"distances":   func(b *graph.Builder, o operands) *graph.Node { return b.Distances(o.x, o.w, graph.Metric{}) },
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, f := range formulas {
		for sizes := range 8 {
			rows, cols, units := 1+2*(sizes&1), 1+2*(sizes&2), 1+sizes&4/4
			for _, tape := range []bool{true, false} {
				t.Run(fmt.Sprint(name, rows, cols, units, tape), func(t *testing.T) {
					checkGradient(t, graph.Runtime{Tape: tape}, f, rows, cols, units)
				})
			}
		}
	}
}

func checkGradient(t *testing.T, runtime graph.Runtime, f formula, rows, cols, units int) {
	b := runtime.Builder()
	o := operands{
		b.Input("x", rows, cols), b.Input("y", rows, cols), b.Input("row", 1, cols), b.Input("column", rows, 1),
		b.Input("cell", 1, 1), b.Input("w", cols, units), b.Scalar("scalar", 0),
	}
	leaves := []*graph.Node{o.x, o.y, o.row, o.column, o.cell, o.w, o.scalar}
	cost := b.Sum(b.Square(f(b, o)))
	for _, leaf := range leaves {
		cost = b.Add(cost, b.Sum(b.Square(leaf)))
	}
	gradients := b.Grad(cost, leaves...)
	machine, err := runtime.Machine(b, append(gradients, cost)...)
	if err != nil {
		t.Fatal(err)
	}
	run := func() float64 {
		if err := machine.Run(); err != nil {
			t.Fatal(err)
		}
		return machine.Matrix(cost).At(0, 0)
	}
	random := rand.New(rand.NewPCG(1, 2))
	each := func(visit func(k int, m graph.Matrix, i, j int)) {
		for k, leaf := range leaves {
			m := machine.Matrix(leaf)
			for cell := range m.Rows * m.Cols {
				visit(k, m, cell/m.Cols, cell%m.Cols)
			}
		}
	}
	each(func(_ int, m graph.Matrix, i, j int) { m.Set(i, j, random.Float64()*2-1) })
	each(func(k int, m graph.Matrix, i, j int) {
		const h = 1e-6
		at := m.At(i, j)
		m.Set(i, j, at+h)
		above := run()
		m.Set(i, j, at-h)
		below := run()
		m.Set(i, j, at)
		run()
		want, got := (above-below)/(2*h), machine.Matrix(gradients[k]).At(i, j)
		if !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
			t.Fatalf("gradient of %s[%d,%d] is %g; central differences give %g", leaves[k].Name(), i, j, got, want)
		}
	})
}
