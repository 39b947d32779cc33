package program

import (
	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/graph/internal/kernel"
)

// band is some rows of a group. The bands of one task share the memory of their local values.
type band struct {
	*Program
	first, rows         int
	height              int // of the tallest band
	scratch, transposes map[*value]kernel.Matrix
}

// part returns the band's rows of a value.
func (b *band) part(v *value) kernel.Matrix {
	if v.memory.Data != nil {
		return v.memory.Band(b.first, b.rows)
	}
	if _, ok := b.scratch[v]; !ok {
		b.scratch[v] = b.newMatrix(v, b.height)
	}
	return b.scratch[v].Band(0, b.rows)
}

// arg returns as much of an argument as the band needs.
func (b *band) arg(v *value, i int) kernel.Matrix {
	if v.readsByRow(i) {
		return b.part(v.args[i])
	}
	return v.args[i].memory
}

func (b *band) emit(calls kernel.Calls, s *step) kernel.Calls {
	v := s.values[0]
	if v.Op.Elementwise() {
		return b.set.Chain(calls, b.rows, v.Cols, b.assemble(s))
	}
	out := b.part(v)
	switch v.Op {
	case ir.Product:
		return b.product(calls, v)
	case ir.Dot:
		return b.set.Dot(calls, out, b.arg(v, 0), b.arg(v, 1))
	case ir.Pack:
		return b.pack(calls, v)
	case ir.Transpose:
		return b.set.Transpose(calls, out, b.wholeBlocks(b.arg(v, 0)))
	case ir.Reshape:
		set, in := b.set, b.arg(v, 0)
		return append(calls, func() { set.Reshape(out, in) })
	case ir.RowSums:
		return b.set.RowSums(calls, out, b.arg(v, 0))
	case ir.RowMaxima:
		return b.set.RowMaxima(calls, out, b.arg(v, 0))
	}
	return b.call(calls, v)
}

func (b *band) product(calls kernel.Calls, v *value) kernel.Calls {
	p := kernel.Product{
		Inner: v.Inner, C: b.part(v), A: b.arg(v, 0), TransposeA: v.TransposeA,
		B: b.arg(v, 1), Packed: v.args[1].Op == ir.Pack, Alpha: b.arg(v, 2).Data,
	}
	if v.TransposeA {
		p.A = b.set.Columns(p.A, b.first, b.rows)
	}
	if len(v.args) == 4 {
		if p.D = b.arg(v, 3); p.D.Rows == 1 {
			p.D.Stride = 0
		}
	}
	if v.TransposeB {
		calls, p.B = b.transposed(calls, v.args[1], p.B)
	}
	return b.set.Product(calls, p)
}

// transposed returns the task's own transpose of a small matrix. That is cheaper than waiting for a shared one
// and fetching it from another core's cache.
func (b *band) transposed(calls kernel.Calls, v *value, in kernel.Matrix) (kernel.Calls, kernel.Matrix) {
	if _, done := b.transposes[v]; !done {
		in = b.wholeBlocks(in)
		b.transposes[v] = b.set.NewMatrix(in.Cols, in.Rows)
		calls = b.set.Transpose(calls, b.transposes[v], in)
	}
	return calls, b.transposes[v]
}

// pack packs the band's panels.
func (b *band) pack(calls kernel.Calls, v *value) kernel.Calls {
	in, first, count := b.arg(v, 0), b.first*b.set.PanelCols(), b.rows*b.set.PanelCols()
	if v.TransposeB {
		return b.set.Pack(calls, b.part(v), b.wholeBlocks(in.Band(first, min(count, in.Rows-first))), true)
	}
	return b.set.Pack(calls, b.part(v), b.set.Columns(in, first, min(count, in.Cols-first)), false)
}

// wholeBlocks widens a window over its padding and slack.
func (b *band) wholeBlocks(m kernel.Matrix) kernel.Matrix {
	m.Rows, m.Cols = kernel.RoundUp(m.Rows, b.set.Block()), kernel.RoundUp(m.Cols, b.set.Block())
	return m
}

func (b *band) call(calls kernel.Calls, v *value) kernel.Calls {
	out, in := b.part(v), make([]kernel.Matrix, len(v.args))
	for i := range in {
		in[i] = b.arg(v, i)
	}
	if v.Routine.InPlace && in[0].Data != out.Data {
		calls = b.set.Chain(calls, out.Rows, out.Cols, []kernel.Step{{Op: kernel.Load, X: in[0]}, {Op: kernel.Store, X: out}})
		in[0] = out
	}
	return append(calls, v.Routine.Bind(out, in))
}
