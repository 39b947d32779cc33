package kernel

import "unsafe"

// Move adds element From of an input's row to element To of the result's row.
type Move struct{ From, To int }

// Mover makes the same moves in each row. The first move to an element sets it, and an element that no move
// reaches is 0. It serves gathers, scatters and concatenations, whose matrices need no padding.
type Mover struct {
	set    *Set
	inputs []moveLists
	zeros  moveLists // copies from zeroVector
}

// offsets is a move of an element or of a vector, in bytes from the start of each row.
type offsets struct{ from, to int32 }

// moveLists holds the moves from one input, sorted by the kernel that makes them.
type moveLists struct{ copies, sums [3][]offsets } // of vectors, of narrow vectors and of elements

type moveArgs struct {
	in, out       unsafe.Pointer
	inRow, outRow int
	list          *offsets
	rows, count   int
}

// MaxMoveCols is the longest row that a Mover takes, since its offsets have 32 bits.
const MaxMoveCols = 1<<28 - 1

var zeroVector [2 * narrowBytes / 8]float64

// NewMover prepares the moves from each input into rows of cols elements.
func (s *Set) NewMover(cols int, inputs ...[]Move) *Mover {
	m := &Mover{set: s, inputs: make([]moveLists, len(inputs))}
	written := make([]bool, cols)
	for i, moves := range inputs {
		for len(moves) > 0 {
			first, length := moves[0], runLength(moves, written)
			m.inputs[i].addRun(s, first, length, written[first.To])
			for j := range length {
				written[first.To+j] = true
			}
			moves = moves[length:]
		}
	}
	for first := 0; first < cols; {
		end := first + 1
		for end < cols && written[end] == written[first] {
			end++
		}
		if !written[first] {
			m.zeros.addRun(s, Move{To: first}, end-first, false)
		}
		first = end
	}
	for _, list := range m.zeros.copies {
		for i := range list {
			list[i].from = 0
		}
	}
	return m
}

// runLength counts the leading moves that join adjacent elements to adjacent elements, all written or all not.
func runLength(moves []Move, written []bool) int {
	first := moves[0]
	for i, move := range moves {
		if move != (Move{first.From + i, first.To + i}) || written[move.To] != written[first.To] {
			return i
		}
	}
	return len(moves)
}

// addRun lists a run of moves as whole vectors and the elements that are left over.
func (l *moveLists) addRun(s *Set, first Move, length int, add bool) {
	lists := &l.copies
	if add {
		lists = &l.sums
	}
	at := func(i int) offsets { return offsets{int32((first.From + i) * s.size), int32((first.To + i) * s.size)} }
	done := 0
	for kind, lanes := range []int{s.Lanes(), s.Block(), 1} {
		for ; done+lanes <= length; done += lanes {
			lists[kind] = append(lists[kind], at(done))
		}
		if !add && done > 0 && done < length { // copying some elements twice does no harm
			lists[kind] = append(lists[kind], at(length-lanes))
			return
		}
	}
}

// Bind appends the calls that fill the rows of out from those of the inputs.
func (m *Mover) Bind(calls Calls, out Matrix, in ...Matrix) Calls {
	for i := range m.inputs {
		calls = m.BindInput(calls, out, i, in[i])
	}
	return calls
}

// BindInput is [Mover.Bind] for input i alone. The inputs must come in order.
func (m *Mover) BindInput(calls Calls, out Matrix, i int, in Matrix) Calls {
	if i == 0 {
		calls = m.zeros.bind(calls, m.set, out, Matrix{Data: unsafe.Pointer(&zeroVector)})
	}
	return m.inputs[i].bind(calls, m.set, out, in)
}

func (l *moveLists) bind(calls Calls, s *Set, out, in Matrix) Calls {
	emit := func(kernel func(*moveArgs), list []offsets) {
		if len(list) > 0 {
			args := moveArgs{in.Data, out.Data, in.Stride, out.Stride, &list[0], out.Rows, len(list)}
			calls = append(calls, bind(kernel, args))
		}
	}
	copyElements, addElements := copyListed[float64], addListed[float64]
	if s.size == 4 {
		copyElements, addElements = copyListed[float32], addListed[float32]
	}
	for kind, kernel := range []func(*moveArgs){s.copyVectors, s.copyNarrow, copyElements} {
		emit(kernel, l.copies[kind])
	}
	for kind, kernel := range []func(*moveArgs){s.addVectors, s.addNarrow, addElements} {
		emit(kernel, l.sums[kind])
	}
	return calls
}

func copyListed[T any](p *moveArgs) {
	list := unsafe.Slice(p.list, p.count)
	for i := range p.rows {
		in, out := unsafe.Add(p.in, i*p.inRow), unsafe.Add(p.out, i*p.outRow)
		for _, move := range list {
			*(*T)(unsafe.Add(out, move.to)) = *(*T)(unsafe.Add(in, move.from))
		}
	}
}

func addListed[T Float](p *moveArgs) {
	list := unsafe.Slice(p.list, p.count)
	for i := range p.rows {
		in, out := unsafe.Add(p.in, i*p.inRow), unsafe.Add(p.out, i*p.outRow)
		for _, move := range list {
			*(*T)(unsafe.Add(out, move.to)) += *(*T)(unsafe.Add(in, move.from))
		}
	}
}

func addVectorsTwin[T Float](p *moveArgs) {
	lanes := narrowBytes / sizeOf[T]()
	for i := range p.rows {
		for _, move := range unsafe.Slice(p.list, p.count) {
			sums := slice[T](p.out, i*p.outRow+int(move.to), lanes)
			for j, value := range slice[T](p.in, i*p.inRow+int(move.from), lanes) {
				sums[j] += value
			}
		}
	}
}
