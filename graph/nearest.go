package graph

import (
	"fmt"
	"math"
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
	return func() {
		for i := range out.Rows {
			found := Row[T](out, i)
			for k := 0; k < len(found); k += 2 {
				found[k], found[k+1] = T(k/2), T(math.Inf(1))
			}
			for unit, distance := range Row[T](in[0], i) {
				for k := len(found) - 2; k >= 0 && distance < found[k+1]; k -= 2 {
					copy(found[k+2:], found[k:k+2])
					found[k], found[k+1] = T(unit), distance
				}
			}
		}
	}
}
