package compete

import (
	"fmt"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// MoveUnits is Kohonen's rule. It returns w + influence·(x − w), where x is one row and influence has an entry for
// each unit, none of them negative. A blank cell moves nothing.
//
// As the new value of w, it skips the units before the first influence that is not 0 and after the last.
// Late in training, those are most of a large map.
func MoveUnits(b *graph.Builder, w, x, influence *graph.Node) *graph.Node {
	inputs, units := graph.Dims(w)
	if !hasDims(x, 1, inputs) || !hasDims(influence, 1, units) {
		return b.Fail(fmt.Errorf("units of %v cannot move towards a row of %v under an influence of %v",
			w.Shape(), x.Shape(), influence.Shape()))
	}
	return b.Apply(graph.Op{
		Name: "MoveUnits", Rows: inputs, Cols: units, InPlace: true,
		Bind32: bindMoveUnits[float32], Bind64: bindMoveUnits[float64],
	}, w, x, influence)
}

func bindMoveUnits[T graph.Float](out graph.Matrix, in []graph.Matrix) func() {
	set := kernel.For[T]()
	lerp, lanes := set.RowLerper(), set.Lanes()
	w, x, influence := raw[T](out), raw[T](in[1]), raw[T](in[2])
	row, influences := graph.Row[T](in[1], 0), graph.Row[T](in[2], 0)
	return func() {
		first, end := nonZeroSpan(influences)
		first -= first % lanes
		moving, fractions := set.Columns(w, first, end-first), set.Columns(influence, first, end-first)
		for start := 0; start < len(row); {
			present := firstBlank(row[start:])
			if present > 0 {
				lerp(moving.Band(start, present), set.Columns(x, start, present), fractions)
			}
			start += present + 1
		}
	}
}

// MoveAndMeasure is [MoveUnits], and the squared Euclidean distances from the next row to the moved units, in one pass
// over the weights. Its first input and its result have the weights, and below them a row for the distances.
// No cell of either row may be blank.
func MoveAndMeasure(b *graph.Builder, units, x, next, influence *graph.Node) *graph.Node {
	rows, count := graph.Dims(units)
	if !hasDims(x, 1, rows-1) || !hasDims(next, 1, rows-1) || !hasDims(influence, 1, count) {
		return b.Fail(fmt.Errorf("units and distances of %v do not fit rows of %v and %v, and an influence of %v",
			units.Shape(), x.Shape(), next.Shape(), influence.Shape()))
	}
	return b.Apply(graph.Op{
		Name: "MoveAndMeasure", Rows: rows, Cols: count, InPlace: true,
		Bind32: bindMoveAndMeasure[float32], Bind64: bindMoveAndMeasure[float64],
	}, units, x, next, influence)
}

func bindMoveAndMeasure[T graph.Float](out graph.Matrix, in []graph.Matrix) func() {
	units, inputs, influences := raw[T](out), out.Rows-1, graph.Row[T](in[3], 0)
	mover := kernel.For[T]().UnitMover(
		units.Band(0, inputs), units.Band(inputs, 1), raw[T](in[1]), raw[T](in[2]), raw[T](in[3]))
	return func() { mover.Run(nonZeroSpan(influences)) }
}

// nonZeroSpan returns a span outside which all the values are 0. None of them may be negative.
func nonZeroSpan[T graph.Float](values []T) (first, end int) {
	const stride = 8
	allZero := func(v *[stride]T) bool { return (v[0]+v[1])+(v[2]+v[3])+((v[4]+v[5])+(v[6]+v[7])) == 0 }
	end = len(values)
	for first+stride <= end && allZero((*[stride]T)(values[first:])) {
		first += stride
	}
	for first+stride <= end && allZero((*[stride]T)(values[end-stride:])) {
		end -= stride
	}
	return first, end
}
