package graph

import (
	"unsafe"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph/internal/kernel"
	"github.com/gnn/gnn/graph/internal/pool"
)

// InstructionSet names the kernels that this process runs on: "AVX2", or "Go" for the portable ones.
func InstructionSet() string { return kernel.Float64.Name }

// Parallel calls do for each task from 0 up to tasks, on at most the given number of threads, or on all cores
// for 0, and returns when all are done. It costs about a microsecond.
func Parallel(threads, tasks int, do func(task int)) {
	pool.NewJob(pool.Threads(threads), tasks, do).Run()
}

func kernels(dtype tensor.Dtype) *kernel.Set {
	if dtype == tensor.Float32 {
		return kernel.Float32
	}
	return kernel.Float64
}

// raw returns m as the kernels see it.
func (m Matrix) raw() kernel.Matrix {
	if m.f32 != nil {
		return kernel.Matrix{Data: unsafe.Pointer(unsafe.SliceData(m.f32)), Rows: m.Rows, Cols: m.Cols, Stride: 4 * m.Stride}
	}
	return kernel.Matrix{Data: unsafe.Pointer(unsafe.SliceData(m.f64)), Rows: m.Rows, Cols: m.Cols, Stride: 8 * m.Stride}
}

// matrixOf is the reverse of raw, for whole rows of a matrix that the kernels made.
func matrixOf(dtype tensor.Dtype, raw kernel.Matrix) Matrix {
	m := Matrix{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride / int(dtype.Size())}
	if dtype == tensor.Float32 {
		m.f32 = unsafe.Slice((*float32)(raw.Data), m.Rows*m.Stride)
	} else {
		m.f64 = unsafe.Slice((*float64)(raw.Data), m.Rows*m.Stride)
	}
	return m
}
