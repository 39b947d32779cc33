package graph

import (
	"fmt"
	"slices"
)

// LVQRule says which of the prototypes nearest to a row move. The zero value is LVQ1: the nearest moves towards
// the row if its class is right, and away if not.
type LVQRule struct {
	// Window, when above 0, makes the rule LVQ2.1. The two nearest move, when just one is right and
	// their distances are nearly equal: d₁/d₂ > (1 − Window)/(1 + Window).
	Window float64
	// Epsilon, when above 0 too, makes it LVQ3: when both are right, both move closer at Epsilon times the rate.
	Epsilon float64
	// MostRate, when above 0, makes it OLVQ1. Each prototype has its own rate η, which after a move becomes
	// min(MostRate, η/(1 + η)) if it was right and min(MostRate, η/(1 − η)) if not.
	MostRate float64
}

// contenders returns how many of the nearest prototypes the rule looks at.
func (r LVQRule) contenders() int {
	if r.Window > 0 {
		return 2
	}
	return 1
}

// Contests is a block of rows for which prototypes compete, one row after another.
type Contests struct {
	W, Classes *Node // the prototypes (inputs × units), and a column with the class of each
	X, Labels  *Node // the rows, and a column with the class of each, or −1 for a row to pass over
	Distances  *Node // from each row to each prototype; squared Euclidean, unless there is only one row
	Rates      *Node // a column with each row's rate, or for OLVQ1 a row with each prototype's
}

// The columns of a block's moves: for each contender, its index and the share of the way to the row that it moves,
// which is negative for away; then 1 if the nearest was wrong.
const wrongColumn, moveColumns = 4, 5

// LVQ applies the rule to each row in turn. It returns the prototypes and the rates afterwards, and a column with
// 1 for each row whose nearest prototype was of another class. As new values, the first two touch only what changes.
//
// The result is that of taking the rows singly. Their distances are found together, which reads the prototypes
// once, and only those to the few that an earlier row has moved are found again.
func (b *Builder) LVQ(c Contests, rule LVQRule) (w, rates, wrong *Node) {
	inputs, units := Dims(c.W)
	rows, _ := Dims(c.X)
	ratesFit := rule.MostRate > 0 && hasDims(c.Rates, 1, units) || rule.MostRate == 0 && hasDims(c.Rates, rows, 1)
	if !ratesFit || !hasDims(c.Classes, units, 1) || !hasDims(c.X, rows, inputs) || !hasDims(c.Labels, rows, 1) ||
		!hasDims(c.Distances, rows, units) || units < rule.contenders() {
		failed := b.Fail(fmt.Errorf("the rule, rows, classes or rates do not fit prototypes of %v", c.W.Shape()))
		return failed, failed, failed
	}
	moves := b.apply(op{
		name: "Contests", settings: rule, rows: rows, cols: moveColumns, bind32: bindContests[float32](rule), bind64: bindContests[float64](rule),
	}, c.W, c.Classes, c.X, c.Labels, c.Distances, c.Rates)
	w = b.apply(op{name: "Move", rows: inputs, cols: units, inPlace: true, bind32: bindMove[float32], bind64: bindMove[float64]}, c.W, c.X, moves)
	if rates = c.Rates; rule.MostRate > 0 {
		rates = b.apply(op{
			name: "AdaptRates", settings: rule, rows: 1, cols: units, inPlace: true,
			bind32: bindAdaptRates[float32](rule), bind64: bindAdaptRates[float64](rule),
		}, c.Rates, moves)
	}
	return w, rates, b.Column(moves, wrongColumn)
}

// strided is a matrix's memory in its own precision.
type strided[T Float] struct {
	data         []T
	cols, stride int
}

func stridedOf[T Float](m Matrix) *strided[T] { return &strided[T]{Data[T](m), m.Cols, m.Stride} }

func (s *strided[T]) row(i int) []T { return s.data[i*s.stride:][:s.cols] }
func (s *strided[T]) first(i int) T { return s.data[i*s.stride] }

// referee works out a block's moves, following the prototypes that move on copies of them.
type referee[T Float] struct {
	LVQRule
	w, classes, x, labels, distances, rates *strided[T]

	current, nearest []T // one row's distances, and the result of search on them
	search           func()

	moved      []int // the prototypes that have moved in this block
	positions  []T   // theirs, one after another
	movedRates []T   // theirs, under OLVQ1
}

func bindContests[T Float](rule LVQRule) binder {
	return func(out Matrix, in []Matrix) func() {
		current, nearest := NewMatrix(out.Dtype(), 1, in[0].Cols), NewMatrix(out.Dtype(), 1, 2*rule.contenders())
		most, moves := out.Rows*rule.contenders(), stridedOf[T](out)
		r := &referee[T]{
			LVQRule: rule, w: stridedOf[T](in[0]), classes: stridedOf[T](in[1]), x: stridedOf[T](in[2]),
			labels: stridedOf[T](in[3]), distances: stridedOf[T](in[4]), rates: stridedOf[T](in[5]),
			current: Row[T](current, 0), nearest: Row[T](nearest, 0), search: bindNearest[T](nearest, []Matrix{current}),
			moved: make([]int, 0, most), positions: make([]T, most*in[0].Rows), movedRates: make([]T, most),
		}
		return func() {
			r.moved = r.moved[:0]
			for i := range out.Rows {
				move := moves.row(i)
				if clear(move); r.labels.first(i) >= 0 {
					r.judge(i, move)
				}
				for k := 0; k < wrongColumn && i+1 < out.Rows; k += 2 {
					r.follow(int(move[k]), move[k+1], r.x.row(i))
				}
			}
		}
	}
}

// judge writes the moves for row i.
func (r *referee[T]) judge(i int, move []T) {
	x := r.x.row(i)
	copy(r.current, r.distances.row(i))
	for k, unit := range r.moved {
		var sum T
		for j, weight := range r.positions[k*len(x):][:len(x)] {
			sum += (x[j] - weight) * (x[j] - weight)
		}
		r.current[unit] = sum
	}
	r.search()
	var signs [2]T
	for place := range r.contenders() {
		if move[2*place], signs[place] = r.nearest[2*place], -1; r.classes.first(int(move[2*place])) == r.labels.first(i) {
			signs[place] = 1
		}
	}
	rate := r.rate(i, int(move[0]))
	switch move[wrongColumn] = (1 - signs[0]) / 2; {
	case r.Window == 0, signs[0] != signs[1] && r.nearest[1]*T(1+r.Window) > r.nearest[3]*T(1-r.Window):
		move[1], move[3] = signs[0]*rate, signs[1]*rate
	case signs[0] > 0 && signs[1] > 0:
		move[1], move[3] = T(r.Epsilon)*rate, T(r.Epsilon)*rate
	}
}

func (r *referee[T]) rate(row, unit int) T {
	if r.MostRate == 0 {
		return r.rates.first(row)
	}
	if k := slices.Index(r.moved, unit); k >= 0 {
		return r.movedRates[k]
	}
	return r.rates.data[unit]
}

// follow moves the copy of a prototype, which it first makes if need be.
func (r *referee[T]) follow(unit int, step T, x []T) {
	if step == 0 {
		return
	}
	k := slices.Index(r.moved, unit)
	if k < 0 {
		k, r.moved = len(r.moved), append(r.moved, unit)
		for j := range x {
			r.positions[k*len(x)+j] = r.w.data[j*r.w.stride+unit]
		}
	}
	moveTowards(r.positions[k*len(x):], 1, step, x)
	r.movedRates[k] = rateAfter(r.LVQRule, step)
}

// moveTowards moves the weights that lie stride apart by a share of the way to x.
func moveTowards[T Float](weights []T, stride int, step T, x []T) {
	for j, value := range x {
		weights[j*stride] += step * (value - weights[j*stride])
	}
}

func rateAfter[T Float](rule LVQRule, step T) T {
	return min(T(rule.MostRate), max(step, -step)/(1+step))
}

func bindMove[T Float](out Matrix, in []Matrix) func() {
	w, x, moves := stridedOf[T](out), stridedOf[T](in[1]), stridedOf[T](in[2])
	return func() {
		for i := range in[2].Rows {
			for k, move := 0, moves.row(i); k < wrongColumn && move[k+1] != 0; k += 2 {
				moveTowards(w.data[int(move[k]):], w.stride, move[k+1], x.row(i))
			}
		}
	}
}

func bindAdaptRates[T Float](rule LVQRule) binder {
	return func(out Matrix, in []Matrix) func() {
		rates, moves := Row[T](out, 0), stridedOf[T](in[1])
		return func() {
			for i := range in[1].Rows {
				if move := moves.row(i); move[1] != 0 {
					rates[int(move[0])] = rateAfter(rule, move[1])
				}
			}
		}
	}
}
