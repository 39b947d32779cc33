package kernel

import "unsafe"

// gatherArgs describes a copy of listed rows, a narrow vector at a time or, if they are shorter, an element at a time.
type gatherArgs struct {
	in, out       unsafe.Pointer
	inRow, outRow int
	list, coming  *int // the rows to copy, and as many to prefetch
	rows, last    int  // last is the offset in bytes of the piece that ends a row
}

// Gatherer copies listed rows from one matrix to another. Neither needs padding.
type Gatherer struct {
	kernel func(*gatherArgs)
	args   gatherArgs
	ahead  int
}

// prefetchBytes is how far ahead of the copy memory is asked for.
const prefetchBytes = 4 << 10

// Gatherer returns a gatherer from in to out.
func (s *Set) Gatherer(out, in Matrix) *Gatherer {
	bytes := in.Cols * s.size
	g := &Gatherer{kernel: s.gather, ahead: max(1, min(ceilDiv(prefetchBytes, bytes), max(out.Rows, 4)))}
	g.args = gatherArgs{in: in.Data, out: out.Data, inRow: in.Stride, outRow: out.Stride, last: bytes - narrowBytes}
	if bytes < narrowBytes {
		g.kernel, g.args.last = s.gatherShort, bytes-s.size
	}
	return g
}

// Gather copies the rows that the first count entries of order list, which must exist.
// The other entries say which rows are likely to follow.
func (g *Gatherer) Gather(order []int, count int) {
	g.args.list, g.args.coming, g.args.rows = &order[0], &order[min(g.ahead, len(order)-count)], count
	g.kernel(&g.args)
}

func gatherTwin(pieceBytes int) func(*gatherArgs) {
	return func(p *gatherArgs) {
		bytes := p.last + pieceBytes
		for i, row := range unsafe.Slice(p.list, p.rows) {
			copy(slice[byte](p.out, i*p.outRow, bytes), slice[byte](p.in, row*p.inRow, bytes))
		}
	}
}
