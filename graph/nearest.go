package graph

import (
	"fmt"
	"math"
	"slices"
)

// Nearest finds the count smallest entries in each row of distances; ties go to the lowest index.
// Its result has 2·count columns: the index and the distance of the nearest, then of the second, and so on.
func (b *Builder) Nearest(distances *Node, count int) *Node {
	rows, units := Dims(distances)
	if count < 1 || count > units {
		return b.Fail(fmt.Errorf("cannot find the %d nearest of %d units", count, units))
	}
	return b.apply(op{
		name: "Nearest", settings: count, rows: rows, cols: 2 * count, rowWise: true,
		bind32: bindNearest[float32], bind64: bindNearest[float64],
	}, distances)
}

// ArgMax returns the index of each row's largest entry, as a column.
func (b *Builder) ArgMax(x *Node) *Node { return b.Column(b.Nearest(b.Neg(x), 1), 0) }

func bindNearest[T Float](out Matrix, in []Matrix) func() {
	set := kernels(out.Dtype())
	if out.Cols == 2 {
		return set.Nearest(nil, out.raw(), in[0].raw())[0]
	}
	// Each winner is struck from a copy of the row, and the search repeated.
	rest, winner := NewMatrix(out.Dtype(), 1, in[0].Cols), NewMatrix(out.Dtype(), 1, 2)
	search := set.Nearest(nil, winner.raw(), rest.raw())[0]
	distances, best, taken := Row[T](rest, 0), Row[T](winner, 0), make([]int, out.Cols/2)
	return func() {
		for i := range out.Rows {
			copy(distances, Row[T](in[0], i))
			found := Row[T](out, i)
			for k := range taken {
				search()
				unit := int(best[0])
				for slices.Contains(taken[:k], unit) { // when nothing finite is left
					unit++
				}
				taken[k], found[2*k], found[2*k+1], distances[unit] = unit, T(unit), best[1], T(math.Inf(1))
			}
		}
	}
}
