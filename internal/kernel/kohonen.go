package kernel

import "unsafe"

// measureArgs describes a pass down some columns of w. The other matrices are rows.
type measureArgs struct {
	w, fractions, x, next unsafe.Pointer
	start, sums           unsafe.Pointer // what the sums begin as, and where they go
	floor                 unsafe.Pointer
	wRow, rows, width     int
}

// UnitMover moves the columns of a matrix towards one row, as [Set.RowLerper] does, and in the same pass sets
// each one's distance to Σ(next − w)². One goroutine uses it at a time.
type UnitMover struct {
	set                              *Set
	w, distances, x, next, fractions Matrix
	zeros                            Matrix
	args                             measureArgs
}

// UnitMover binds a mover to its matrices, of which all but w are rows.
func (s *Set) UnitMover(w, distances, x, next, fractions Matrix) *UnitMover {
	return &UnitMover{
		set: s, w: w, distances: distances, x: x, next: next, fractions: fractions, zeros: s.NewMatrix(1, w.Cols),
		args: measureArgs{floor: s.lerpFloor(), wRow: w.Stride},
	}
}

// Run measures every column, and moves those from first up to end. The fractions of the others must be 0.
func (m *UnitMover) Run(first, end int) {
	s := m.set
	from, to := first/s.Lanes()*s.vector, s.Vectors(end)*s.vector
	height := ceilDiv(m.w.Rows, ceilDiv(m.w.Rows, 2*sweptRows))
	start := m.zeros
	for row := 0; row < m.w.Rows; row += height {
		m.args.x, m.args.next, m.args.rows = m.x.at(0, row*s.size), m.next.at(0, row*s.size), min(height, m.w.Rows-row)
		m.pass(s.measure, start, row, 0, from)
		m.pass(s.moveAndMeasure, start, row, from, to)
		m.pass(s.measure, start, row, to, s.Vectors(m.w.Cols)*s.vector)
		start = m.distances
	}
}

// pass runs a kernel on the columns between two offsets in bytes.
func (m *UnitMover) pass(kernel func(*measureArgs), start Matrix, row, from, to int) {
	if from < to {
		p := &m.args
		p.w, p.fractions, p.width = m.w.at(row, from), m.fractions.at(0, from), to-from
		p.start, p.sums = start.at(0, from), m.distances.at(0, from)
		kernel(p)
	}
}

func measureTwin[T Float](move bool) func(*measureArgs) {
	return func(p *measureArgs) {
		cols := p.width / sizeOf[T]()
		sums, fractions, xs := slice[T](p.sums, 0, cols), slice[T](p.fractions, 0, cols), slice[T](p.x, 0, p.rows)
		copy(sums, slice[T](p.start, 0, cols))
		for i, next := range slice[T](p.next, 0, p.rows) {
			w, x := slice[T](p.w, i*p.wRow, cols), xs[i]+*(*T)(p.floor)
			for j := range w {
				if move {
					w[j] += fractions[j] * (x - w[j])
				}
				sums[j] += (next - w[j]) * (next - w[j])
			}
		}
	}
}

// spreadArgs describes rows that are at least a narrow vector wide.
type spreadArgs struct {
	out, factors, even, odd, scale unsafe.Pointer
	rows, bytes                    int
}

// Spreader returns a function, for one goroutine, that fills out with rows of cols entries, end to end.
// Row i is scale·factors[i] times the even line or the odd one. No slice needs padding.
func Spreader[T Float](out []T, cols int) func(scale *T, factors, even, odd []T) {
	return spreader(For[T](), out, cols)
}

func spreader[T Float](s *Set, out []T, cols int) func(scale *T, factors, even, odd []T) {
	kernel, args := s.spread, &spreadArgs{out: unsafe.Pointer(&out[0]), rows: len(out) / cols, bytes: cols * s.size}
	if args.bytes < narrowBytes {
		kernel = spreadTwin[T]
	}
	return func(scale *T, factors, even, odd []T) {
		args.scale, args.factors = unsafe.Pointer(scale), unsafe.Pointer(&factors[:args.rows][0])
		args.even, args.odd = unsafe.Pointer(&even[:cols][0]), unsafe.Pointer(&odd[:cols][0])
		kernel(args)
	}
}

func spreadTwin[T Float](p *spreadArgs) {
	cols := p.bytes / sizeOf[T]()
	line, other := slice[T](p.even, 0, cols), slice[T](p.odd, 0, cols)
	for i, factor := range slice[T](p.factors, 0, p.rows) {
		factor *= *(*T)(p.scale)
		out := slice[T](p.out, i*p.bytes, cols)
		for j, value := range line {
			out[j] = factor * value
		}
		line, other = other, line
	}
}
