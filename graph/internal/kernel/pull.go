package kernel

import "unsafe"

type pullArgs struct {
	w, x, shares, floor unsafe.Pointer
	rows, width, wRow   int // the last two in bytes
}

// Puller returns a function, for one goroutine, that does w[i][j] += shares[j]·(x[i] − w[i][j]). Both x and shares
// are rows, and w has at least one. Unlike bound calls, it can take another window each time.
//
// Weights that were pulled to 0 would pass through the subnormal numbers, so x is first raised by a floor that is
// lost in the rounding of any ordinary number. That costs nothing, where flushing would halve the speed.
func (s *Set) Puller() func(w, x, shares Matrix) {
	args, floor := new(pullArgs), s.Number(map[int]float64{4: 1e-30, 8: 1e-130}[s.size])
	return func(w, x, shares Matrix) {
		*args = pullArgs{w.Data, x.Data, shares.Data, floor, w.Rows, RoundUp(w.Cols*s.size, s.vector), w.Stride}
		s.pull(args)
	}
}

func pullTwin[T Float](p *pullArgs) {
	shares := slice[T](p.shares, 0, p.width/sizeOf[T]())
	for i, target := range slice[T](p.x, 0, p.rows) {
		target += *(*T)(p.floor)
		row := slice[T](p.w, i*p.wRow, len(shares))
		for j, share := range shares {
			row[j] += share * (target - row[j])
		}
	}
}
