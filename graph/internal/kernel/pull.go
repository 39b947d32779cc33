package kernel

import "unsafe"

type pullArgs struct {
	w, x, shares      unsafe.Pointer
	rows, width, wRow int // the last two in bytes
}

// Puller returns a function, for one goroutine, that does w[i][j] += shares[j]·(x[i] − w[i][j]) and flushes subnormal
// results to 0. Both x and shares are rows, and w has at least one. Unlike bound calls, it can take another window each time.
func (s *Set) Puller() func(w, x, shares Matrix) {
	args := new(pullArgs)
	return func(w, x, shares Matrix) {
		*args = pullArgs{w.Data, x.Data, shares.Data, w.Rows, RoundUp(w.Cols*s.size, s.vector), w.Stride}
		s.pull(args)
	}
}

func pullTwin[T Float](p *pullArgs) {
	shares := slice[T](p.shares, 0, p.width/sizeOf[T]())
	for i, target := range slice[T](p.x, 0, p.rows) {
		row := slice[T](p.w, i*p.wRow, len(shares))
		for j, share := range shares {
			row[j] = flush(row[j] + share*(target-row[j]))
		}
	}
}
