package kernel

import "unsafe"

// gatherArgs describes a copy of listed rows, each at least a narrow vector wide.
type gatherArgs struct {
	in, out       unsafe.Pointer
	inRow, outRow int
	list, coming  *int // the rows to copy, and as many to prefetch
	rows, last    int  // last is the offset in bytes of the vector that ends a row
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
		g.kernel = gatherShort
	}
	return g
}

// Gather copies the rows that the first count entries of order list, which must exist.
// The other entries say which rows are likely to follow.
func (g *Gatherer) Gather(order []int, count int) {
	g.args.list, g.args.coming, g.args.rows = &order[0], &order[min(g.ahead, len(order)-count)], count
	g.kernel(&g.args)
}

// gatherShort serves rows that are shorter than a vector. With no call for each, the CPU fetches many at once.
func gatherShort(p *gatherArgs) {
	words := (p.last + narrowBytes) / 4
	for i, row := range unsafe.Slice(p.list, p.rows) {
		to := slice[uint32](p.out, i*p.outRow, words)
		for j, word := range slice[uint32](p.in, row*p.inRow, words) {
			to[j] = word
		}
	}
}

func gatherTwin(p *gatherArgs) {
	bytes := p.last + narrowBytes
	for i, row := range unsafe.Slice(p.list, p.rows) {
		copy(slice[byte](p.out, i*p.outRow, bytes), slice[byte](p.in, row*p.inRow, bytes))
	}
}
