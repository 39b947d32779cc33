package kernel

import (
	"unsafe"

	"github.com/gnn/gnn/internal/memory"
)

// Matrix is a window on memory whose precision is that of the Set it is used with.
type Matrix struct {
	Data       unsafe.Pointer
	Rows, Cols int
	Stride     int // bytes from one row to the next; 0 repeats the first row
}

// View returns a window on data, in which a row begins every stride elements.
func View[T Float](data []T, rows, cols, stride int) Matrix {
	return Matrix{Data: unsafe.Pointer(unsafe.SliceData(data)), Rows: rows, Cols: cols, Stride: stride * sizeOf[T]()}
}

const cacheLine = 64

// Stride returns the bytes from one row to the next in a matrix made for the kernels. Long rows start on
// cache lines, and avoid the strides at which a column falls into few sets of the cache.
func (s *Set) Stride(cols int) int {
	stride := RoundUp(cols*s.size, s.vector)
	if stride > 2*cacheLine {
		stride = RoundUp(stride, cacheLine)
	}
	if stride%(16*cacheLine) == 0 && stride > 0 {
		stride += cacheLine
	}
	return stride
}

// Allocate returns zeroed memory that starts a cache line, and shares its last line with nothing.
func Allocate(bytes int) unsafe.Pointer {
	start := unsafe.Pointer(&memory.Make[byte](RoundUp(bytes, cacheLine) + cacheLine)[0])
	return unsafe.Add(start, -uintptr(start)%cacheLine)
}

// NewMatrix returns a zeroed matrix with padded rows.
func (s *Set) NewMatrix(rows, cols int) Matrix {
	stride := s.Stride(cols)
	return Matrix{Data: Allocate(rows * stride), Rows: rows, Cols: cols, Stride: stride}
}

// Number returns the address of a new number.
func (s *Set) Number(value float64) unsafe.Pointer {
	m := Matrix{Data: unsafe.Pointer(new(float64))}
	s.Put(m, value)
	return m.Data
}

// Put sets the first element of m.
func (s *Set) Put(m Matrix, value float64) {
	if s.size == 4 {
		*(*float32)(m.Data) = float32(value)
	} else {
		*(*float64)(m.Data) = value
	}
}

// Band returns the window on count rows from first on.
func (m Matrix) Band(first, count int) Matrix {
	m.Data, m.Rows = m.at(first, 0), count
	return m
}

// Columns returns the window on count columns from first on.
func (s *Set) Columns(m Matrix, first, count int) Matrix {
	m.Data, m.Cols = m.at(0, first*s.size), count
	return m
}

// at returns the address at an offset in bytes within a row, or nil in the empty matrix.
func (m Matrix) at(row, offset int) unsafe.Pointer {
	if m.Data == nil {
		return nil
	}
	return unsafe.Add(m.Data, row*m.Stride+offset)
}

// Copy copies exactly the elements of in, so neither matrix needs padding.
func (s *Set) Copy(out, in Matrix) {
	for i := range in.Rows {
		copy(slice[byte](out.at(i, 0), 0, in.Cols*s.size), slice[byte](in.at(i, 0), 0, in.Cols*s.size))
	}
}

func slice[T any](p unsafe.Pointer, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Add(p, offset)), n)
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Row returns row i of m. T must be its precision.
func Row[T Float](m Matrix, i int) []T { return slice[T](m.Data, i*m.Stride, m.Cols) }

// Reshape fills out, in row-major order, with the elements of in that follow the first skip.
func (s *Set) Reshape(out, in Matrix, skip int) {
	fromRow, fromCol := skip/in.Cols, skip%in.Cols
	for row := range out.Rows {
		for col := 0; col < out.Cols; {
			count := min(in.Cols-fromCol, out.Cols-col)
			to := slice[byte](out.at(row, col*s.size), 0, count*s.size)
			copy(to, slice[byte](in.at(fromRow, fromCol*s.size), 0, len(to)))
			col += count
			fromCol += count
			if fromCol == in.Cols {
				fromRow, fromCol = fromRow+1, 0
			}
		}
	}
}
