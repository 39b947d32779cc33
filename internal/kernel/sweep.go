package kernel

import "unsafe"

// A sweep changes each element once, from a number for its row in a and one for its column in b.

// sweptRows is about as many rows as the CPU fetches ahead along.
const sweptRows = 16

// sweep runs a kernel on a few rows at a time.
func sweep(kernel func(*tileArgs), p *tileArgs) {
	a, c, d, rows := p.a, p.c, p.d, p.rows
	for last := rows; last > 0; last -= sweptRows {
		first := max(last-sweptRows, 0)
		p.a, p.c, p.d = unsafe.Add(a, first*p.aRow), unsafe.Add(c, first*p.cRow), unsafe.Add(d, first*p.dRow)
		p.rows = last - first
		kernel(p)
	}
	p.rows = rows
}

// outerProduct appends the call for a product of one term, such as a step of training by row.
// Tiles would spend most of that on starting and finishing their sums.
func (s *Set) outerProduct(calls Calls, p Product, aRow int) Calls {
	args := &tileArgs{
		a: p.A.Data, b: p.B.Data, c: p.C.Data, d: p.D.Data, alpha: p.Alpha,
		aRow: aRow, cRow: p.C.Stride, dRow: p.D.Stride, rows: p.C.Rows, width: s.Vectors(p.C.Cols) * s.vector,
	}
	if args.rows*args.width <= firstCacheBytes {
		return append(calls, bind(s.outer, *args))
	}
	return append(calls, func() { sweep(s.outer, args) })
}

// RowLerper returns a function, for one goroutine, that does w[i][j] += fractions[j]·(x[i] − w[i][j]).
// Both x and fractions are rows. Unlike bound calls, it can take another window each time.
func (s *Set) RowLerper() func(w, x, fractions Matrix) {
	args := &tileArgs{alpha: s.lerpFloor(), aRow: s.size}
	return func(w, x, fractions Matrix) {
		args.a, args.b, args.c, args.d = x.Data, fractions.Data, w.Data, w.Data
		args.cRow, args.dRow, args.rows, args.width = w.Stride, w.Stride, w.Rows, RoundUp(w.Cols*s.size, s.vector)
		sweep(s.lerp, args)
	}
}

// lerpFloor is added to x, or weights that were pulled to 0 would pass through the subnormal numbers. It is lost in
// the rounding of any ordinary number, and costs nothing, where flushing would halve the speed.
func (s *Set) lerpFloor() unsafe.Pointer {
	return s.Number(map[int]float64{4: 1e-30, 8: 1e-130}[s.size])
}

func outerTwin[T Float](p *tileArgs) {
	alpha := *(*T)(p.alpha)
	for i := range p.rows {
		a, b, c, d := sweptRow[T](p, i)
		for j, y := range b {
			c[j] = alpha*(a*y) + d[j]
		}
	}
}

func lerpTwin[T Float](p *tileArgs) {
	for i := range p.rows {
		a, b, c, d := sweptRow[T](p, i)
		a += *(*T)(p.alpha)
		for j, fraction := range b {
			c[j] = d[j] + fraction*(a-d[j])
		}
	}
}

func sweptRow[T Float](p *tileArgs, i int) (a T, b, c, d []T) {
	cols := p.width / sizeOf[T]()
	a = *(*T)(unsafe.Add(p.a, i*p.aRow))
	return a, slice[T](p.b, 0, cols), slice[T](p.c, i*p.cRow, cols), slice[T](p.d, i*p.dRow, cols)
}
