package graph

import (
	"math"
	"slices"
)

// Softmax returns eˣ/Σeˣ over each row. Unlike gorgonia's, it shifts each row by its own maximum.
func (b *Builder) Softmax(x *Node) *Node {
	rows, cols := Dims(x)
	return b.apply(op{
		name: "Softmax", rows: rows, cols: cols, rowWise: true,
		bind32: bindSoftmax[float32](false), bind64: bindSoftmax[float64](false),
		gradient: func(b *Builder, _ []*Node, y, grad *Node) []*Node {
			return []*Node{b.Mul(y, b.Sub(grad, b.RowSums(b.Mul(grad, y))))}
		},
	}, x)
}

// LogSoftmax returns x − ln Σeˣ over each row.
func (b *Builder) LogSoftmax(x *Node) *Node {
	rows, cols := Dims(x)
	return b.apply(op{
		name: "LogSoftmax", rows: rows, cols: cols, rowWise: true,
		bind32: bindSoftmax[float32](true), bind64: bindSoftmax[float64](true),
		gradient: func(b *Builder, _ []*Node, y, grad *Node) []*Node {
			return []*Node{b.Sub(grad, b.Mul(b.Exp(y), b.RowSums(grad)))}
		},
	}, x)
}

func bindSoftmax[T Float](logarithm bool) binder {
	return func(out Matrix, in []Matrix) func() {
		return func() {
			for i := range out.Rows {
				x, y := Row[T](in[0], i), Row[T](out, i)
				top, total := slices.Max(x), 0.0
				for _, v := range x {
					total += math.Exp(float64(v - top))
				}
				for j, v := range x {
					if logarithm {
						y[j] = v - top - T(math.Log(total))
					} else {
						y[j] = T(math.Exp(float64(v-top)) / total)
					}
				}
			}
		}
	}
}
