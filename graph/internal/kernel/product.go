package kernel

import (
	"math"
	"unsafe"
)

// Inner is what a product adds up for each pair of elements.
type Inner int

// The inner operations.
const (
	Multiply    Inner = iota // a·b
	SquaredGap               // (a − b)²
	AbsoluteGap              // |a − b|
)

// Product describes C = Alpha·(A∘B) + D. The order of each element's sum depends only on the depth and on
// TransposeA, so a product gives the same bits however its rows and columns are divided.
type Product struct {
	Inner      Inner
	C          Matrix
	A          Matrix // needs no padding
	TransposeA bool
	B          Matrix
	Packed     bool           // B is the result of Pack
	D          Matrix         // empty for 0; it may be C
	Alpha      unsafe.Pointer // nil for 1
}

// Block sizes. The part of A that a tile reads should stay in the first cache, and the block of B in the second.
const (
	depthBlock           = 1024
	transposedDepthBlock = 256
	blockBytes           = 128 << 10
)

// tile is a kernel that keeps rows × vectors sums in registers.
type tile struct {
	inner         Inner
	rows, vectors int
	run           func(*tileArgs)
}

// tileArgs describes a part of a product that is a whole number of tiles. Strides are in bytes.
type tileArgs struct {
	a, b, c, d, alpha unsafe.Pointer
	aRow, aStep       int // to the next row and to the next term
	bStep, bTile      int // to the next term and to the next tile
	cRow, dRow        int
	rows, width       int // of c; the width is in bytes
	depth             int
}

// Product appends the calls that compute p.
func (s *Set) Product(calls Calls, p Product) Calls {
	depth, block, aRow, aStep := p.A.Cols, depthBlock, p.A.Stride, s.size
	if p.TransposeA {
		depth, block, aRow, aStep = p.A.Rows, transposedDepthBlock, s.size, p.A.Stride
	}
	if p.Alpha == nil {
		p.Alpha = s.one
	}
	c := cover{Set: s, Product: p, calls: calls}
	c.args = tileArgs{alpha: p.Alpha, aRow: aRow, aStep: aStep, bStep: p.B.Stride, cRow: p.C.Stride}
	if p.Packed {
		c.args.bStep = 2 * s.vector
	}
	block = ceilDiv(depth, ceilDiv(depth, block))
	vectors := s.Vectors(p.C.Cols)
	span := vectors
	if p.C.Rows > 1 {
		span = RoundUp(ceilDiv(vectors, ceilDiv(vectors*s.vector*block, blockBytes)), 2)
	}
	for first := 0; first < vectors; first += span {
		c.D = p.D
		for c.term = 0; c.term < depth; c.term += block {
			c.args.depth = min(block, depth-c.term)
			c.fill(0, first, p.C.Rows, min(span, vectors-first))
			c.D = p.C
		}
	}
	return c.calls
}

// cover lays tiles over the blocks of a product.
type cover struct {
	*Set
	Product
	calls Calls
	args  tileArgs // what all the tiles of a block share
	term  int      // the first of the block
}

// fill covers as much of a region as it can with the best tile, and then the edges that remain.
func (c *cover) fill(row, vector, rows, vectors int) {
	if rows == 0 || vectors == 0 {
		return
	}
	t := c.bestTile(rows, vectors)
	down, across := rows-rows%t.rows, vectors-vectors%t.vectors
	args, offset := c.args, vector*c.vector
	args.a = unsafe.Add(c.A.Data, row*args.aRow+c.term*args.aStep)
	args.b, args.bTile = c.B.at(c.term, offset), t.vectors*c.vector
	if c.Packed {
		args.b, args.bTile = c.B.at(vector/2, c.term*args.bStep), c.B.Stride
	}
	args.c, args.d, args.dRow = c.C.at(row, offset), c.D.at(row, offset), c.D.Stride
	args.rows, args.width = down, across*c.vector
	c.calls = append(c.calls, bind(t.run, args))
	c.fill(row+down, vector, rows-down, across)
	c.fill(row, vector+across, rows, vectors-across)
}

func (c *cover) bestTile(rows, vectors int) (best tile) {
	least := math.MaxInt
	for _, t := range c.tiles {
		if t.inner != c.Inner || t.rows > rows || t.vectors > vectors || c.Packed && t.vectors != min(vectors, 2) {
			continue
		}
		down, across, below, beside := rows/t.rows, vectors/t.vectors, rows%t.rows, vectors%t.vectors
		cost := c.cost(down*across, t.rows, t.vectors) + c.cost(across, below, t.vectors) + c.cost(1, rows, beside)
		if cost < least {
			best, least = t, cost
		}
	}
	return best
}

// cost estimates the half cycles of a call that does count tiles. A term takes at least the latency of one addition.
func (c *cover) cost(count, rows, vectors int) int {
	const call, perTile, latency = 60, 24, 8
	if rows*vectors == 0 {
		return 0
	}
	return call + count*(perTile+2*rows*vectors+c.args.depth*max(rows*vectors, rows+vectors, latency))
}

// dotArgs describes C = A·Bᵀ for groups of as many rows of B as a narrow vector has lanes.
type dotArgs struct {
	a, b, c          unsafe.Pointer
	aRow, bRow, cRow int
	rows, groups     int
	depth, last      int
	mask             unsafe.Pointer
}

// Dot appends the call that computes c = a·bᵀ without transposing b, which suits an a of few rows.
// The memory of b must go on to a multiple of [Set.Block] rows.
func (s *Set) Dot(calls Calls, c, a, b Matrix) Calls {
	last, mask := s.tailOf(a.Cols)
	return append(calls, bind(s.dot, dotArgs{
		a: a.Data, b: b.Data, c: c.Data, aRow: a.Stride, bRow: b.Stride, cRow: c.Stride,
		rows: c.Rows, groups: ceilDiv(c.Cols, s.Block()), depth: a.Cols, last: last, mask: mask,
	}))
}
