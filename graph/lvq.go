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
	Rates      *Node // a column with each row's rate, or for OLVQ1 a row with each prototype's
	// Distances go from a single row to each prototype, under any metric. For several rows the metric is
	// the Euclidean one, and any numbers will do that rank the prototypes as it does.
	Distances *Node
}

// The columns of a block's moves: for each contender, its index and the share of the way to the row that it moves,
// which is negative for away; then 1 if the nearest was wrong.
const wrongColumn, moveColumns = 4, 5

// LVQ applies the rule to each row in turn. It returns the prototypes and the rates afterwards, and a column with
// 1 for each row whose nearest prototype was of another class. As new values, the first two touch only what changes.
//
// The result is that of taking the rows singly. But the prototypes are ranked for all the rows together, on any
// number of threads, and a row then measures only those that came first for it or for an earlier row.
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
	}, c.W, c.Classes, c.X, c.Labels, c.Rates, c.Distances, b.Nearest(c.Distances, rule.contenders()))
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
