package graph

import (
	"cmp"
	"fmt"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// Metric says how the distance from a row to a unit is measured. The zero value is Σ(x − w)².
type Metric struct {
	Manhattan bool `json:"manhattan,omitempty"` // Σ|x − w|
	// SkipBlanks leaves a row's NaN cells out, and scales the sum up to the full number of columns.
	// A row of blanks is at distance 0 from every unit.
	SkipBlanks bool `json:"skip_blanks,omitempty"`
}

// Distances returns the distance from each row of x to each column of w (inputs × units).
// It subtracts before it squares, so data far from zero lose no precision.
func (b *Builder) Distances(x, w *Node, metric Metric) *Node {
	rows, inputs := Dims(x)
	height, units := Dims(w)
	if height != inputs {
		return b.Fail(fmt.Errorf("rows of %d inputs cannot be compared with units of %d", inputs, height))
	}
	o := Op{
		Name: string(ops.Distances), described: ops.Distances, Settings: metric, Rows: rows, Cols: units, RowWise: true,
		Bind32: bindDistances[float32](metric), Bind64: bindDistances[float64](metric),
	}
	o.Gradient = metric.gradient
	if metric == (Metric{}) {
		o.Gradient = squaredDistanceGradient
	}
	if !metric.SkipBlanks {
		o.expand = func(g *ir.Graph, in []*ir.Node) *ir.Node { return g.Product(metric.inner(), in[0], in[1]) }
	}
	return b.Apply(o, x, w)
}

// ∂/∂x = 2(x·Σᵤg − g wᵀ) and ∂/∂w = 2(w·Σᵣg − xᵀg).
func squaredDistanceGradient(b *Builder, in []*Node, _, grad *Node) []*Node {
	x, w, twice := in[0], in[1], b.Scale(2, grad)
	return []*Node{
		b.Sub(b.Mul(x, b.RowSums(twice)), b.MatMul(twice, b.Transpose(w))),
		b.Sub(b.Mul(w, b.ColumnSums(twice)), b.MatMul(b.Transpose(x), twice)),
	}
}

// gradient serves any metric, with a plain loop over every row, input and unit.
func (m Metric) gradient(b *Builder, in []*Node, _, grad *Node) []*Node {
	gradients := make([]*Node, len(in))
	for i, n := range in {
		forUnits := i == 1
		rows, cols := Dims(n)
		gradients[i] = b.Apply(Op{
			Name: "distancesgradient", Settings: []any{m, forUnits}, Rows: rows, Cols: cols,
			Bind32: bindDistanceGradient[float32](m, forUnits), Bind64: bindDistanceGradient[float64](m, forUnits),
		}, in[0], in[1], grad)
	}
	return gradients
}

func bindDistanceGradient[T Float](metric Metric, forUnits bool) Binder {
	return func(out Matrix, in []Matrix) func() {
		x, w, grad := in[0], in[1], in[2]
		return func() {
			out.Fill(0)
			for i := range x.Rows {
				cells := Row[T](x, i)
				scale := blankScale(cells, metric)
				for j, cell := range cells {
					if metric.SkipBlanks && isBlank(cell) {
						continue
					}
					weights := Row[T](w, j)
					for unit, g := range Row[T](grad, i) {
						term := scale * g * slope(cell-weights[unit], metric)
						if forUnits {
							Row[T](out, j)[unit] -= term
						} else {
							Row[T](out, i)[j] += term
						}
					}
				}
			}
		}
	}
}

// slope returns the derivative of one term of a distance by its difference x − w.
func slope[T Float](difference T, metric Metric) T {
	if metric.Manhattan {
		return T(cmp.Compare(difference, 0))
	}
	return 2 * difference
}

// blankScale returns the factor that scales a sum over a row's present cells up to the whole row.
func blankScale[T Float](cells []T, metric Metric) T {
	present := len(cells)
	for _, cell := range cells {
		if metric.SkipBlanks && isBlank(cell) {
			present--
		}
	}
	return T(len(cells)) / T(max(present, 1))
}

func (m Metric) inner() kernel.Inner {
	if m.Manhattan {
		return kernel.AbsoluteGap
	}
	return kernel.SquaredGap
}

func bindDistances[T Float](metric Metric) Binder {
	return func(out Matrix, in []Matrix) func() {
		x, w := in[0], in[1]
		product := kernel.Product{Inner: metric.inner(), C: out.raw(), A: x.raw(), B: w.raw()}
		calls := kernels(out.Dtype()).Product(nil, product)
		if !metric.SkipBlanks {
			return calls.Run
		}
		var withBlanks func(distances, x []T)
		return func() {
			calls.Run()
			for i := range out.Rows {
				if isBlank(Row[T](out, i)[0]) { // as any blank in the row makes it
					if withBlanks == nil { // most tables have none
						withBlanks = bindBlankDistances[T](w, metric)
					}
					withBlanks(Row[T](out, i), Row[T](x, i))
				}
			}
		}
	}
}

// bindBlankDistances returns the function that measures a row with blanks, by a kernel call for each other cell.
func bindBlankDistances[T Float](w Matrix, metric Metric) func(distances, x []T) {
	cell, sums := NewMatrix(w.Dtype(), 1, 1), NewMatrix(w.Dtype(), 1, w.Cols)
	addTerm := make([]kernel.Calls, w.Rows)
	for j := range addTerm {
		term := kernel.Product{Inner: metric.inner(), C: sums.raw(), A: cell.raw(), D: sums.raw()}
		term.B = w.raw().Band(j, 1)
		addTerm[j] = kernels(w.Dtype()).Product(nil, term)
	}
	operand, totals := Row[T](cell, 0), Row[T](sums, 0)
	return func(distances, x []T) {
		clear(totals)
		for j, value := range x {
			if !isBlank(value) {
				operand[0] = value
				addTerm[j].Run()
			}
		}
		scale := blankScale(x, metric)
		for unit, total := range totals {
			distances[unit] = scale * total
		}
	}
}
