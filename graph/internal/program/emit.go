package program

import (
	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// emit appends the calls that compute the band's rows of a step.
func (b *band) emit(calls kernel.Calls, s *step) kernel.Calls {
	v := s.values[0]
	if v.Elementwise() {
		return b.set.Chain(calls, b.rows, v.Cols, b.chainCode(s))
	}
	out := b.part(v)
	switch v.Op {
	case ops.Product:
		return b.emitProduct(calls, v)
	case ops.BatchedProduct:
		return b.emitBatchedProduct(calls, v)
	case ir.SplitProduct:
		return b.emitSplitProduct(calls, v)
	case ir.Combine:
		return b.emitCombine(calls, v)
	case ir.Dot:
		return b.set.Dot(calls, out, b.arg(v, 0), b.arg(v, 1))
	case ir.Pack:
		return b.set.Pack(calls, out, b.arg(v, 0), v.TransposeB)
	case ir.Transpose:
		return b.set.Transpose(calls, out, b.wholeBlocks(b.arg(v, 0)))
	case ops.Reshape:
		set, in, skip := b.set, b.arg(v, 0), b.first*v.Cols
		return append(calls, func() { set.Reshape(out, in, skip) })
	case ops.Gather, ir.Assemble:
		return b.mover(v).Bind(calls, out, b.args(v)...)
	case ops.RowSums:
		return b.set.RowSums(calls, out, b.arg(v, 0))
	case ops.RowMaxima:
		return b.set.RowMaxima(calls, out, b.arg(v, 0))
	}
	return b.emitCall(calls, v)
}

func (b *band) args(v *value) []kernel.Matrix {
	in := make([]kernel.Matrix, len(v.args))
	for i := range in {
		in[i] = b.arg(v, i)
	}
	return in
}

func (b *band) copy(calls kernel.Calls, out, in kernel.Matrix) kernel.Calls {
	return b.set.Chain(calls, out.Rows, out.Cols, []kernel.Step{{Op: kernel.Load, X: in}, {Op: kernel.Store, X: out}})
}

func (b *band) emitCall(calls kernel.Calls, v *value) kernel.Calls {
	out, in := b.part(v), b.args(v)
	if v.Routine.InPlace && in[0].Data != out.Data {
		calls = b.copy(calls, out, in[0])
		in[0] = out
	}
	return append(calls, v.Routine.Bind(out, in))
}

// mover returns the moves of a gather or of a sum of scatters, which all bands share.
func (p *Program) mover(v *value) *kernel.Mover {
	if v.Op == ops.Gather {
		if p.movers[v.Table] == nil {
			p.movers[v.Table] = p.gatherer(v.Table.Columns)
		}
		return p.movers[v.Table]
	}
	if p.movers[v.Tables] == nil {
		var inputs [][]kernel.Move
		for _, table := range *v.Tables {
			inputs = append(inputs, scatterMoves(table.Columns))
		}
		p.movers[v.Tables] = p.set.NewMover(v.Cols, inputs...)
	}
	return p.movers[v.Tables]
}

// gatherer returns the moves that fill a row with the listed columns of another.
func (p *Program) gatherer(columns []int) *kernel.Mover {
	return p.set.NewMover(len(columns), gatherMoves(columns))
}

func gatherMoves(columns []int) []kernel.Move {
	moves := scatterMoves(columns)
	for i, move := range moves {
		moves[i] = kernel.Move{From: move.To, To: move.From}
	}
	return moves
}

func scatterMoves(columns []int) []kernel.Move {
	moves := make([]kernel.Move, 0, len(columns))
	for from, to := range columns {
		if to >= 0 {
			moves = append(moves, kernel.Move{From: from, To: to})
		}
	}
	return moves
}
