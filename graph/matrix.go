package graph

import (
	"unsafe"

	"gorgonia.org/tensor"
)

// Float is a precision that graphs run in.
type Float interface{ float32 | float64 }

// Matrix is a row-major window on float32 or float64 memory. Copies of a Matrix share that memory.
// A scalar is a 1×1 Matrix.
type Matrix struct {
	Rows, Cols int
	Stride     int // elements from one row to the next

	f32 []float32
	f64 []float64
}

// NewMatrix returns a zeroed matrix whose rows are padded and aligned for the kernels.
func NewMatrix(dtype tensor.Dtype, rows, cols int) Matrix {
	return matrixOf(dtype, kernels(dtype).NewMatrix(rows, cols))
}

// NewUnpadded returns a zeroed matrix whose rows lie one after another. That suits the rows of a table, of which
// a narrow one would otherwise be mostly padding.
func NewUnpadded(dtype tensor.Dtype, rows, cols int) Matrix {
	m := NewMatrix(dtype, 1, rows*cols)
	m.Rows, m.Cols, m.Stride = rows, cols, cols
	return m
}

// ViewSlice returns a window on rows×cols values that lie one row after another.
func ViewSlice(values []float64, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, f64: values}
}

// dims reads any shape as rows of its last axis.
func dims(shape tensor.Shape) (rows, cols int) {
	if len(shape) == 0 {
		return 1, 1
	}
	cols = shape[len(shape)-1]
	return shape.TotalSize() / max(cols, 1), cols
}

// Data returns the memory of m, in which element (i, j) is at i*m.Stride+j. T must be its precision.
func Data[T Float](m Matrix) []T {
	if unsafe.Sizeof(T(0)) == 4 {
		return *(*[]T)(unsafe.Pointer(&m.f32))
	}
	return *(*[]T)(unsafe.Pointer(&m.f64))
}

// Row returns row i of m. T must be its precision.
func Row[T Float](m Matrix, i int) []T { return Data[T](m)[i*m.Stride:][:m.Cols] }

// Dtype returns the precision of m.
func (m Matrix) Dtype() tensor.Dtype {
	if m.f32 != nil {
		return tensor.Float32
	}
	return tensor.Float64
}

// At returns element (i, j).
func (m Matrix) At(i, j int) float64 {
	if m.f32 != nil {
		return float64(m.f32[i*m.Stride+j])
	}
	return m.f64[i*m.Stride+j]
}

// Set stores element (i, j).
func (m Matrix) Set(i, j int, value float64) {
	if m.f32 != nil {
		m.f32[i*m.Stride+j] = float32(value)
	} else {
		m.f64[i*m.Stride+j] = value
	}
}

// Fill sets every element.
func (m Matrix) Fill(value float64) {
	if m.f32 != nil {
		fill(&m, float32(value))
	} else {
		fill(&m, value)
	}
}

func fill[T Float](m *Matrix, value T) {
	if m.Rows == 0 {
		return
	}
	data := Data[T](*m)
	for j := range m.Cols {
		data[j] = value
	}
	for i := 1; i < m.Rows; i++ {
		copy(data[i*m.Stride:], data[:m.Cols])
	}
}

// Block returns the window of rows×cols elements whose corner is (row, col).
func (m Matrix) Block(row, col, rows, cols int) Matrix {
	m.Rows, m.Cols = rows, cols
	start := row*m.Stride + col
	if m.f32 != nil {
		m.f32 = m.f32[min(start, len(m.f32)):]
	} else {
		m.f64 = m.f64[min(start, len(m.f64)):]
	}
	return m
}

// CopyRow sets row i to row j of src, converting the precision if the two differ.
func (m Matrix) CopyRow(i int, src Matrix, j int) { copyRow(&m, i, &src, j) }

// copyRow takes pointers because a Matrix costs more to copy than a short row.
func copyRow(m *Matrix, i int, src *Matrix, j int) {
	to, from := i*m.Stride, j*src.Stride
	switch {
	case m.f32 != nil && src.f32 != nil:
		copy(m.f32[to:to+m.Cols], src.f32[from:from+src.Cols])
	case m.f32 != nil:
		convert(m.f32[to:to+m.Cols], src.f64[from:from+src.Cols])
	case src.f32 != nil:
		convert(m.f64[to:to+m.Cols], src.f32[from:from+src.Cols])
	default:
		copy(m.f64[to:to+m.Cols], src.f64[from:from+src.Cols])
	}
}

func convert[To, From Float](dst []To, src []From) {
	for j, value := range src[:len(dst)] {
		dst[j] = To(value)
	}
}

// CopyFrom sets the first rows of m to the rows of src.
func (m Matrix) CopyFrom(src Matrix) {
	if m.Cols == src.Cols && m.Stride == m.Cols && src.Stride == m.Cols && src.Rows > 1 { // as one long row
		m.Cols *= src.Rows
		src.Rows, src.Cols = 1, m.Cols
	}
	for i := range src.Rows {
		copyRow(&m, i, &src, i)
	}
}

// Gather sets the first rows of m to the listed rows of src.
func (m Matrix) Gather(src Matrix, rows []int) {
	switch {
	case m.f32 != nil && src.f64 != nil:
		gatherConverted[float32, float64](&m, &src, rows)
	case m.f64 != nil && src.f32 != nil:
		gatherConverted[float64, float32](&m, &src, rows)
	default:
		for i, row := range rows {
			copyRow(&m, i, &src, row)
		}
	}
}

func gatherConverted[To, From Float](m, src *Matrix, rows []int) {
	to, from := Data[To](*m), Data[From](*src)
	for i, row := range rows {
		convert(to[i*m.Stride:][:m.Cols], from[row*src.Stride:][:src.Cols])
	}
}

// Select returns a copy of the listed rows.
func (m Matrix) Select(rows []int) Matrix {
	picked := NewUnpadded(m.Dtype(), len(rows), m.Cols)
	picked.Gather(m, rows)
	return picked
}

// ReadRow copies row i into dst.
func (m Matrix) ReadRow(i int, dst []float64) { ViewSlice(dst, 1, m.Cols).CopyRow(0, m, i) }

// WriteRow copies src into row i.
func (m Matrix) WriteRow(i int, src []float64) { m.CopyRow(i, ViewSlice(src, 1, m.Cols), 0) }

// Dense returns a copy of m as a tensor of the given precision.
func (m Matrix) Dense(dtype tensor.Dtype) *tensor.Dense {
	t := tensor.New(tensor.Of(dtype), tensor.WithShape(m.Rows, m.Cols))
	View(t).CopyFrom(m)
	return t
}
