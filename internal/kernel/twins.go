package kernel

import (
	"math"
	"unsafe"
)

// The twins are the kernels in plain Go: the fallback on other CPUs, and the reference in tests.

func twins() [2]*Set {
	return [2]*Set{newSet("Go", twinRoutines[float32]()), newSet("Go", twinRoutines[float64]())}
}

// twin returns the twins of the set's precision.
func (s *Set) twin() routines {
	if s.size == 4 {
		return twinRoutines[float32]()
	}
	return twinRoutines[float64]()
}

func twinRoutines[T Float]() routines {
	r := routines{
		size: sizeOf[T](), vector: narrowBytes,
		chain: chainTwin[T], pack: packTwin, transpose: transposeTwin[T], dot: dotTwin[T],
		sum: sumTwin[T], max: maxTwin[T], nearest: nearestTwin[T], outer: outerTwin[T], lerp: lerpTwin[T],
		copyVectors: copyListed[[narrowBytes]byte], addVectors: addVectorsTwin[T],
		copyNarrow: copyListed[[narrowBytes]byte], addNarrow: addVectorsTwin[T],
		innerProduct: innerProductTwin[T], addScaled: addScaledTwin[T], nonZeros: nonZerosTwin[T],
		gather: gatherTwin(narrowBytes), gatherShort: gatherTwin(sizeOf[T]()), winners: winnersTwin[T],
		squaredDistance: squaredDistanceTwin[T], setCentred: centredTwin[T](false), addCentred: centredTwin[T](true),
		measure: measureTwin[T](false), moveAndMeasure: measureTwin[T](true), sieve: sieveTwin[T], spread: spreadTwin[T],
	}
	for inner, sums := range []twinSums[T]{products[T], squaredGaps[T], absoluteGaps[T]} {
		for vectors := 1; vectors <= 2; vectors++ {
			run := tileTwin(vectors*narrowBytes, sums)
			r.tiles = append(r.tiles, tile{Inner(inner), 2, vectors, run}, tile{Inner(inner), 1, vectors, run})
		}
	}
	for vectors := range busySums {
		r.sparseTiles = append(r.sparseTiles, sparseTwin[T](vectors+1))
	}
	return r
}

// twinSums computes four columns of two rows of a product, or of one row if a1 is nil. Those eight sums and their
// operands are as many as stay in registers on every CPU.
type twinSums[T Float] func(p *tileArgs, a0, a1, b unsafe.Pointer) [2][4]T

// tileTwin returns the kernel for tiles of a width in bytes.
func tileTwin[T Float](width int, sums twinSums[T]) func(*tileArgs) {
	return func(p *tileArgs) {
		for column := 0; column < p.width; column += 4 * sizeOf[T]() {
			b := unsafe.Add(p.b, column/width*p.bTile+column%width)
			for i := 0; i < p.rows; i += 2 {
				rows := min(2, p.rows-i)
				var second unsafe.Pointer
				if rows == 2 {
					second = unsafe.Add(p.a, (i+1)*p.aRow)
				}
				block := sums(p, unsafe.Add(p.a, i*p.aRow), second, b)
				for k := range rows {
					finishTwin(p, i+k, column, &block[k])
				}
			}
		}
	}
}

// finishTwin stores alpha·sums + D in a row of C.
func finishTwin[T Float](p *tileArgs, row, column int, sums *[4]T) {
	var d [4]T
	if p.d != nil {
		d = *(*[4]T)(unsafe.Add(p.d, row*p.dRow+column))
	}
	alpha, c := *(*T)(p.alpha), (*[4]T)(unsafe.Add(p.c, row*p.cRow+column))
	for j, sum := range sums {
		c[j] = alpha*sum + d[j]
	}
}

func products[T Float](p *tileArgs, a0, a1, b unsafe.Pointer) [2][4]T {
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	for k := range p.depth {
		x, y := *(*T)(unsafe.Add(a0, k*p.aStep)), (*[4]T)(unsafe.Add(b, k*p.bStep))
		s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
		if a1 != nil {
			x = *(*T)(unsafe.Add(a1, k*p.aStep))
			t0, t1, t2, t3 = t0+x*y[0], t1+x*y[1], t2+x*y[2], t3+x*y[3]
		}
	}
	return [2][4]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func squaredGaps[T Float](p *tileArgs, a0, a1, b unsafe.Pointer) [2][4]T {
	square := func(x T) T { return x * x }
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	for k := range p.depth {
		x, y := *(*T)(unsafe.Add(a0, k*p.aStep)), (*[4]T)(unsafe.Add(b, k*p.bStep))
		s0, s1, s2, s3 = s0+square(x-y[0]), s1+square(x-y[1]), s2+square(x-y[2]), s3+square(x-y[3])
		if a1 != nil {
			x = *(*T)(unsafe.Add(a1, k*p.aStep))
			t0, t1, t2, t3 = t0+square(x-y[0]), t1+square(x-y[1]), t2+square(x-y[2]), t3+square(x-y[3])
		}
	}
	return [2][4]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func absoluteGaps[T Float](p *tileArgs, a0, a1, b unsafe.Pointer) (sums [2][4]T) {
	for i, a := range []unsafe.Pointer{a0, a1} {
		for k := 0; k < p.depth && a != nil; k++ {
			x := *(*T)(unsafe.Add(a, k*p.aStep))
			for j, y := range (*[4]T)(unsafe.Add(b, k*p.bStep)) {
				sums[i][j] += max(x-y, y-x)
			}
		}
	}
	return sums
}

func dotTwin[T Float](p *dotArgs) {
	for i := range p.rows {
		a, c := slice[T](p.a, i*p.aRow, p.depth), slice[T](p.c, i*p.cRow, p.groups*narrowBytes/sizeOf[T]())
		for j := range c {
			var sum T
			for k, y := range slice[T](p.b, j*p.bRow, p.depth) {
				sum += a[k] * y
			}
			c[j] = sum
		}
	}
}

func packTwin(p *copyArgs) {
	const piece = 2 * narrowBytes
	for i := range p.down {
		for j := range p.across {
			copy(slice[byte](p.out, j*p.outRow+i*piece, piece), slice[byte](p.in, i*p.inRow+j*piece, piece))
		}
	}
}

func transposeTwin[T Float](p *copyArgs) {
	elements, side := *p, narrowBytes/sizeOf[T]()
	elements.down, elements.across = p.down*side, p.across*side
	transposeElements[T](&elements)
}

func transposeElements[T Float](p *copyArgs) {
	for i := range p.down {
		for j, x := range slice[T](p.in, i*p.inRow, p.across) {
			*(*T)(unsafe.Add(p.out, j*p.outRow+i*sizeOf[T]())) = x
		}
	}
}

func sumTwin[T Float](p *reduceArgs) {
	for i := range p.rows {
		var sum T
		for _, x := range slice[T](p.in, i*p.inRow, p.cols) {
			sum += x
		}
		slice[T](p.out, i*p.outRow, 1)[0] = sum
	}
}

func maxTwin[T Float](p *reduceArgs) {
	for i := range p.rows {
		largest := T(math.Inf(-1))
		for _, x := range slice[T](p.in, i*p.inRow, p.cols) {
			if x > largest {
				largest = x
			}
		}
		slice[T](p.out, i*p.outRow, 1)[0] = largest
	}
}

func nearestTwin[T Float](p *reduceArgs) {
	for i := range p.rows {
		index, smallest := 0, T(math.Inf(1))
		for j, x := range slice[T](p.in, i*p.inRow, p.cols) {
			if x < smallest {
				index, smallest = j, x
			}
		}
		out := slice[T](p.out, i*p.outRow, 2)
		out[0], out[1] = T(index), smallest
	}
}
