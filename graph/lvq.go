package graph

import "fmt"

// LVQRule says which of the prototypes nearest to a row move. The zero value is LVQ1: the nearest moves towards
// the row if its class is right, and away if not.
type LVQRule struct {
	// Window, when above 0, makes the rule LVQ2.1. The two nearest move, when just one is right and
	// their distances are nearly equal: d₁/d₂ > (1 − Window)/(1 + Window).
	Window float64
	// Epsilon, when above 0 too, makes it LVQ3: when both are right, both move closer at Epsilon times the rate.
	Epsilon float64
}

// Contenders returns how many of the nearest prototypes the rule looks at.
func (r LVQRule) Contenders() int {
	if r.Window > 0 {
		return 2
	}
	return 1
}

// Contest is one row, and how the prototypes fared on it.
type Contest struct {
	X       *Node // 1 × inputs
	Label   *Node // 1×1: the row's class
	Nearest *Node // from [Builder.Nearest]
	Classes *Node // a column with each prototype's class
}

// sign is 1 if the prototype that came in that place has the row's class, and −1 if not.
func sign(place int, label, nearest, classes *Matrix) float64 {
	if classes.At(int(nearest.At(0, 2*place)), 0) == label.At(0, 0) {
		return 1
	}
	return -1
}

func (b *Builder) checkContest(c Contest, w *Node, contenders int) {
	inputs, units := Dims(w)
	for _, want := range []struct {
		node       *Node
		rows, cols int
	}{{c.X, 1, inputs}, {c.Label, 1, 1}, {c.Nearest, 1, 2 * contenders}, {c.Classes, units, 1}} {
		if rows, cols := Dims(want.node); rows != want.rows || cols != want.cols {
			b.Fail(fmt.Errorf("an LVQ update needs a matrix of %d×%d where it has one of %d×%d", want.rows, want.cols, rows, cols))
		}
	}
}

// LVQ returns the prototypes w (inputs × units) after one step of the rule. Rate is one number, or a row with
// one for each prototype. As the new value of w, it touches only the prototypes that move.
func (b *Builder) LVQ(w, rate *Node, c Contest, rule LVQRule) *Node {
	b.checkContest(c, w, rule.Contenders())
	inputs, units := Dims(w)
	if rows, cols := Dims(rate); rows != 1 || cols != 1 && cols != units {
		return b.Fail(fmt.Errorf("%d prototypes cannot take rates of %v", units, rate.Shape()))
	}
	return b.apply(op{
		name: "LVQ", settings: rule, rows: inputs, cols: units, inPlace: true,
		bind32: bindLVQ[float32](rule), bind64: bindLVQ[float64](rule),
	}, w, rate, c.X, c.Label, c.Nearest, c.Classes)
}

func bindLVQ[T Float](rule LVQRule) binder {
	threshold := (1 - rule.Window) / (1 + rule.Window)
	return func(w Matrix, in []Matrix) func() {
		rate, x, label, nearest, classes := &in[1], Row[T](in[2], 0), &in[3], &in[4], &in[5]
		weights := Data[T](w)
		move := func(place int, direction float64) {
			unit := int(nearest.At(0, 2*place))
			step := T(direction * rate.At(0, min(unit, rate.Cols-1)))
			for j, value := range x {
				weight := &weights[j*w.Stride+unit]
				*weight += step * (value - *weight)
			}
		}
		if rule.Contenders() == 1 {
			return func() { move(0, sign(0, label, nearest, classes)) }
		}
		return func() {
			switch first, second := sign(0, label, nearest, classes), sign(1, label, nearest, classes); {
			case first != second && nearest.At(0, 1) > threshold*nearest.At(0, 3):
				move(0, first)
				move(1, second)
			case first > 0 && second > 0 && rule.Epsilon > 0:
				move(0, rule.Epsilon)
				move(1, rule.Epsilon)
			}
		}
	}
}

// OptimisedRates returns the rates of OLVQ1, a row with one for each prototype in w, after a step:
// the winner's η becomes min(limit, η/(1 + s)), where s is η if it was right and −η if not.
func (b *Builder) OptimisedRates(rates, w *Node, c Contest, limit float64) *Node {
	b.checkContest(c, w, 1)
	_, units := Dims(w)
	if rows, cols := Dims(rates); rows != 1 || cols != units {
		return b.Fail(fmt.Errorf("%d prototypes cannot take rates of %v", units, rates.Shape()))
	}
	bind := func(out Matrix, in []Matrix) func() {
		label, nearest, classes := &in[1], &in[2], &in[3]
		return func() {
			unit := int(nearest.At(0, 0))
			rate := out.At(0, unit)
			out.Set(0, unit, min(limit, rate/(1+sign(0, label, nearest, classes)*rate)))
		}
	}
	return b.apply(op{name: "OptimisedRates", settings: limit, rows: 1, cols: units, inPlace: true, bind32: bind, bind64: bind},
		rates, c.Label, c.Nearest, c.Classes)
}

// Pick returns, for each entry in the column index, that column of w (inputs × units) as a row.
// It is differentiable in w, so a loss on the nearest units costs no product with all the others.
func (b *Builder) Pick(w, index *Node) *Node {
	inputs, units := Dims(w)
	rows, width := Dims(index)
	if width != 1 {
		return b.Fail(fmt.Errorf("an index has one column, not %d", width))
	}
	return b.apply(op{
		name: "Pick", rows: rows, cols: inputs, bind32: bindPick[float32], bind64: bindPick[float64], fixed: []int{1},
		gradient: func(b *Builder, in []*Node, _, grad *Node) []*Node {
			scatter := op{name: "Scatter", rows: inputs, cols: units, bind32: bindScatter[float32], bind64: bindScatter[float64]}
			return []*Node{b.apply(scatter, grad, in[1]), nil}
		},
	}, w, index)
}

// column returns the memory of w from the top of the column that entry i of index names, or of the nearest that exists.
func column[T Float](w, index *Matrix, i int) []T {
	return Data[T](*w)[min(max(int(index.At(i, 0)), 0), w.Cols-1):]
}

func bindPick[T Float](out Matrix, in []Matrix) func() {
	w, index := &in[0], &in[1]
	return func() {
		for i := range out.Rows {
			row, unit := Row[T](out, i), column[T](w, index, i)
			for j := range row {
				row[j] = unit[j*w.Stride]
			}
		}
	}
}

func bindScatter[T Float](out Matrix, in []Matrix) func() {
	rows, index := in[0], &in[1]
	return func() {
		for j := range out.Rows {
			clear(Row[T](out, j))
		}
		for i := range rows.Rows {
			unit := column[T](&out, index, i)
			for j, value := range Row[T](rows, i) {
				unit[j*out.Stride] += value
			}
		}
	}
}
