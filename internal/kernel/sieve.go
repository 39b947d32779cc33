package kernel

import (
	"math/bits"
	"unsafe"
)

type sieveArgs struct {
	in      unsafe.Pointer
	width   int     // in bytes, of whole vectors
	limit   float64 // begins with the limit, in either precision
	hits    *hit
	written int // the bytes of hits that count
}

// hit has a bit for each entry that passes, from an offset in bytes.
type hit struct {
	offset int
	bits   uint64
}

// Sieve finds the few entries of a row that are at most a limit. One goroutine uses it at a time.
type Sieve[T Float] struct {
	kernel func(*sieveArgs)
	args   sieveArgs
	hits   []hit
	found  []int
}

// NewSieve returns a sieve for rows of so many entries.
func NewSieve[T Float](cols int) *Sieve[T] { return newSieve[T](For[T](), cols) }

func newSieve[T Float](s *Set, cols int) *Sieve[T] {
	hits := make([]hit, s.Vectors(cols)+1)
	return &Sieve[T]{
		kernel: s.sieve, args: sieveArgs{width: s.Vectors(cols) * s.vector, hits: &hits[0]},
		hits: hits, found: make([]int, 0, cols),
	}
}

// AtMost returns the indices of the entries, in rising order. They are valid until the next call.
// The row must be padded.
func (s *Sieve[T]) AtMost(row []T, limit T) []int {
	s.args.in = unsafe.Pointer(&row[0])
	*(*T)(unsafe.Pointer(&s.args.limit)) = limit
	s.kernel(&s.args)
	found := s.found
	for _, h := range s.hits[:s.args.written/int(unsafe.Sizeof(hit{}))] {
		for rest := h.bits; rest != 0; rest &= rest - 1 {
			if index := h.offset/sizeOf[T]() + bits.TrailingZeros64(rest); index < len(row) {
				found = append(found, index)
			}
		}
	}
	return found
}

func sieveTwin[T Float](p *sieveArgs) {
	limit, lanes := *(*T)(unsafe.Pointer(&p.limit)), narrowBytes/sizeOf[T]()
	hits := unsafe.Slice(p.hits, p.width/narrowBytes)[:0]
	for offset := 0; offset < p.width; offset += narrowBytes {
		h := hit{offset: offset}
		for j, value := range slice[T](p.in, offset, lanes) {
			if value <= limit {
				h.bits |= 1 << j
			}
		}
		if h.bits != 0 {
			hits = append(hits, h)
		}
	}
	p.written = len(hits) * int(unsafe.Sizeof(hit{}))
}
