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

// verdicts reads a contest's label, nearest prototypes and classes from memory.
type verdicts[T Float] struct {
	label, nearest, classes []T
	stride                  int
}

func newVerdicts[T Float](label, nearest, classes Matrix) *verdicts[T] {
	return &verdicts[T]{Data[T](label), Data[T](nearest), Data[T](classes), classes.Stride}
}

// of returns the prototype that came in a place, and 1 if it has the row's class or −1 if not.
func (v *verdicts[T]) of(place int) (unit int, sign T) {
	if unit = int(v.nearest[2*place]); v.classes[unit*v.stride] == v.label[0] {
		return unit, 1
	}
	return unit, -1
}

func (c Contest) fits(w *Node, contenders int) bool {
	inputs, units := Dims(w)
	return hasDims(c.X, 1, inputs) && hasDims(c.Label, 1, 1) && hasDims(c.Nearest, 1, 2*contenders) && hasDims(c.Classes, units, 1)
}

// LVQ returns the prototypes w (inputs × units) after one step of the rule. Rate is one number, or a row with
// one for each prototype. As the new value of w, it touches only the prototypes that move.
func (b *Builder) LVQ(w, rate *Node, c Contest, rule LVQRule) *Node {
	inputs, units := Dims(w)
	if !c.fits(w, rule.Contenders()) || !hasDims(rate, 1, 1) && !hasDims(rate, 1, units) {
		return b.Fail(fmt.Errorf("the row, classes or rates do not fit prototypes of %v", w.Shape()))
	}
	return b.apply(op{
		name: "LVQ", settings: rule, rows: inputs, cols: units, inPlace: true,
		bind32: bindLVQ[float32](rule), bind64: bindLVQ[float64](rule),
	}, w, rate, c.X, c.Label, c.Nearest, c.Classes)
}

func bindLVQ[T Float](rule LVQRule) binder {
	threshold := T((1 - rule.Window) / (1 + rule.Window))
	return func(w Matrix, in []Matrix) func() {
		weights, stride := Data[T](w), w.Stride
		rates, x, v := Row[T](in[1], 0), Row[T](in[2], 0), newVerdicts[T](in[3], in[4], in[5])
		move := func(unit int, direction T) {
			step := direction * rates[min(unit, len(rates)-1)]
			for j, value := range x {
				weight := &weights[j*stride+unit]
				*weight += step * (value - *weight)
			}
		}
		if rule.Contenders() == 1 {
			return func() { move(v.of(0)) }
		}
		return func() {
			first, firstSign := v.of(0)
			second, secondSign := v.of(1)
			switch {
			case firstSign != secondSign && v.nearest[1] > threshold*v.nearest[3]:
				move(first, firstSign)
				move(second, secondSign)
			case firstSign > 0 && secondSign > 0 && rule.Epsilon > 0:
				move(first, T(rule.Epsilon))
				move(second, T(rule.Epsilon))
			}
		}
	}
}

// OptimisedRates returns the rates of OLVQ1, a row with one for each prototype in w, after a step:
// the winner's η becomes min(limit, η/(1 + s)), where s is η if it was right and −η if not.
func (b *Builder) OptimisedRates(rates, w *Node, c Contest, limit float64) *Node {
	_, units := Dims(w)
	if !c.fits(w, 1) || !hasDims(rates, 1, units) {
		return b.Fail(fmt.Errorf("the row, classes or rates do not fit prototypes of %v", w.Shape()))
	}
	return b.apply(op{
		name: "OptimisedRates", settings: limit, rows: 1, cols: units, inPlace: true,
		bind32: bindOptimisedRates(float32(limit)), bind64: bindOptimisedRates(limit),
	}, rates, c.Label, c.Nearest, c.Classes)
}

func bindOptimisedRates[T Float](limit T) binder {
	return func(out Matrix, in []Matrix) func() {
		rates, v := Row[T](out, 0), newVerdicts[T](in[1], in[2], in[3])
		return func() {
			unit, sign := v.of(0)
			rates[unit] = min(limit, rates[unit]/(1+sign*rates[unit]))
		}
	}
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
