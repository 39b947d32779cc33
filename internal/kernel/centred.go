package kernel

import "unsafe"

// centredArgs describes work on listed rows that are at least a narrow vector wide.
type centredArgs struct {
	in, out, centre unsafe.Pointer
	inRow, outRow   int
	list, places    *int // the rows of in, and those of out that they go to
	rows, bytes     int
	mask            unsafe.Pointer // of the lanes that a row's last narrow vector shares with the one before
}

// Centrer takes listed rows of a matrix less a centre, with 0 in place of NaN. No matrix needs padding.
type Centrer struct {
	kernel func(*centredArgs)
	args   centredArgs
}

// Centrer returns a centrer that sets rows of out to those of in, or adds those to them.
func (s *Set) Centrer(out, in, centre Matrix, add bool) *Centrer {
	bytes := in.Cols * s.size
	kernels := s.routines
	if bytes < narrowBytes {
		kernels = s.twin()
	}
	c := &Centrer{kernel: kernels.setCentred, args: centredArgs{
		in: in.Data, out: out.Data, centre: centre.Data, inRow: in.Stride, outRow: out.Stride,
		bytes: bytes, mask: unsafe.Add(unsafe.Pointer(&masks), bytes%narrowBytes),
	}}
	if add {
		c.kernel = kernels.addCentred
	}
	return c
}

// Move takes each of the rows, of which there is at least one, to its place. Both must exist.
func (c *Centrer) Move(rows, places []int) {
	c.args.list, c.args.places, c.args.rows = &rows[0], &places[:len(rows)][0], len(rows)
	c.kernel(&c.args)
}

func centredTwin[T Float](add bool) func(*centredArgs) {
	return func(p *centredArgs) {
		centre, places := slice[T](p.centre, 0, p.bytes/sizeOf[T]()), unsafe.Slice(p.places, p.rows)
		for i, row := range unsafe.Slice(p.list, p.rows) {
			in, out := slice[T](p.in, row*p.inRow, len(centre)), slice[T](p.out, places[i]*p.outRow, len(centre))
			for j, value := range in {
				value -= centre[j]
				if value != value { //nolint:staticcheck // only NaN differs from itself
					value = 0
				}
				if add {
					value += out[j]
				}
				out[j] = value
			}
		}
	}
}
