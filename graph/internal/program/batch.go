package program

import (
	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
)

// A batched product gathers its operands as it packs them, a panel at a time, so a convolution never holds a matrix
// of all its patches. A panel is some of the positions in an image: rows of C if B is shared, and otherwise terms.

// panel is a part of one example's product, and the moves that it needs.
type panel struct {
	rows, terms      span
	gatherA, gatherB *kernel.Mover // nil for an operand that is read where it lies
}

// batchPlan is what all the bands of a batched product share.
type batchPlan struct {
	panels []panel
	// scatter takes C from scratch memory to the result, if C is scattered or its rows need padding.
	// It has an input for each panel of rows.
	scatter *kernel.Mover
}

// batchScratch holds a panel of each matrix that cannot be used in place, as a single long row.
type batchScratch struct{ a, b, c kernel.Matrix }

// biasArg is the position of the row that a batched product may add to each row of C.
const biasArg = 2

func (b *band) emitBatchedProduct(calls kernel.Calls, v *value) kernel.Calls {
	plan, scratch, out := b.batchPlan(v), b.batchScratch(v), b.part(v)
	for i := range b.rows {
		examples := span{i, i + 1}
		if count := v.Batch.Examples; count > 1 {
			examples = span{(b.first + i) * count, min((b.first+i+1)*count, b.arg(v, 0).Rows)}
		}
		for example := examples.first; example < examples.end; example++ {
			for k, part := range plan.panels {
				p := kernel.Product{TransposeA: v.TransposeA, C: b.panelOfC(v, out.Band(i, 1), part)}
				calls, p.A = b.panelOfA(calls, v, example, part)
				calls, p.B = b.panelOfB(calls, v, example, part)
				if example > examples.first || part.terms.first > 0 {
					p.D = p.C
				} else if len(v.args) > biasArg {
					p.D = b.arg(v, biasArg)
					p.D.Stride = 0
				}
				if k == len(plan.panels)-1 {
					p.Ahead = b.afterExample(v, example)
				}
				calls = b.set.SkipZeros(calls, p, b.set.Product(nil, p), &b.task.workspace)
				if plan.scatter != nil && v.Batch.Shared {
					calls = plan.scatter.BindInput(calls, out.Band(i, 1), k, scratch.c)
				}
			}
		}
		if plan.scatter != nil && !v.Batch.Shared {
			calls = plan.scatter.Bind(calls, out.Band(i, 1), scratch.c)
		}
	}
	return calls
}

// afterExample lists what is worth prefetching for the next example.
func (b *band) afterExample(v *value, example int) []kernel.Matrix {
	switch {
	case v.Batch.Examples > 1:
		return b.nextExample(v.args[1], example)
	case b.batchPlan(v).scatter == nil && v.step.segment.rows == 0:
		return b.nextExample(v, b.first+example)
	}
	return nil
}

// panelOfA also appends the calls that gather it, if it needs any.
func (b *band) panelOfA(calls kernel.Calls, v *value, example int, part panel) (kernel.Calls, kernel.Matrix) {
	row := b.arg(v, 0).Band(example, 1)
	rows, cols, width := v.storedA(part)
	if part.gatherA == nil {
		return calls, b.window(b.unfold(row, rows.end, width, width), false, rows, cols)
	}
	scratch := b.batchScratch(v).a
	return part.gatherA.Bind(calls, scratch, row), b.unfold(scratch, rows.count(), cols.count(), cols.count())
}

// storedA returns a panel's rows and columns in A or Aᵀ, whichever a row holds, and the width of that.
func (v *value) storedA(part panel) (rows, cols span, width int) {
	if v.TransposeA {
		return part.terms, part.rows, v.Batch.Rows
	}
	return part.rows, part.terms, v.Batch.Depth
}

// panelOfB also appends the calls that gather or pad it, if it needs any.
func (b *band) panelOfB(calls kernel.Calls, v *value, example int, part panel) (kernel.Calls, kernel.Matrix) {
	if v.Batch.Shared {
		return calls, b.arg(v, 1)
	}
	row, cols, terms := b.arg(v, 1).Band(example, 1), v.Batch.Cols, part.terms
	if part.gatherB == nil {
		return calls, b.unfold(row, terms.end, cols, cols).Band(terms.first, terms.count())
	}
	scratch := b.batchScratch(v).b
	return part.gatherB.Bind(calls, scratch, row), b.unfold(scratch, terms.count(), cols, b.paddedCols(cols))
}

func (b *band) panelOfC(v *value, out kernel.Matrix, part panel) kernel.Matrix {
	cols := v.Batch.Cols
	if b.batchPlan(v).scatter == nil {
		return b.unfold(out, part.rows.end, cols, cols).Band(part.rows.first, part.rows.count())
	}
	return b.unfold(b.batchScratch(v).c, part.rows.count(), cols, b.paddedCols(cols))
}

func (b *band) batchScratch(v *value) *batchScratch {
	if b.batches[v] != nil {
		return b.batches[v]
	}
	plan, scratch := b.batchPlan(v), &batchScratch{}
	largest, padded := plan.panels[0], b.paddedCols(v.Batch.Cols)
	if largest.gatherA != nil {
		scratch.a = b.set.NewMatrix(1, largest.rows.count()*largest.terms.count())
	}
	if largest.gatherB != nil {
		scratch.b = b.set.NewMatrix(1, largest.terms.count()*padded)
	}
	if plan.scatter != nil {
		scratch.c = b.set.NewMatrix(1, largest.rows.count()*padded)
	}
	b.batches[v] = scratch
	return scratch
}

func (p *Program) batchPlan(v *value) *batchPlan {
	if p.batchPlans[v.Node] != nil {
		return p.batchPlans[v.Node]
	}
	batch, plan := v.Batch, &batchPlan{panels: p.cutPanels(v.Batch)}
	padded := p.paddedCols(batch.Cols)
	var scatters [][]kernel.Move
	for k := range plan.panels {
		part := &plan.panels[k]
		if batch.Gather != nil {
			rows, cols, width := v.storedA(*part)
			part.gatherA = p.gatherer(windowOfList(batch.Gather, width, rows, cols, cols.count()))
		}
		if batch.GatherB != nil || !batch.Shared && padded != batch.Cols {
			part.gatherB = p.gatherer(windowOfList(batch.GatherB, batch.Cols, part.terms, span{0, batch.Cols}, padded))
		}
		if (batch.Scatter != nil || padded != batch.Cols) && part.terms.first == 0 {
			targets := windowOfList(batch.Scatter, batch.Cols, part.rows, span{0, batch.Cols}, padded)
			scatters = append(scatters, scatterMoves(targets))
		}
	}
	if scatters != nil {
		plan.scatter = p.set.NewMover(v.Cols, scatters...)
	}
	p.batchPlans[v.Node] = plan
	return plan
}

// cutPanels makes panels whose scratch memory stays in the cache. The first is the largest.
func (p *Program) cutPanels(batch ir.Batch) (panels []panel) {
	positions, scratchCols := batch.Depth, 0
	if batch.Shared {
		positions = batch.Rows
	}
	if batch.Gather != nil {
		scratchCols += batch.Rows * batch.Depth / positions
	}
	if batch.GatherB != nil || batch.Shared && batch.Scatter != nil {
		scratchCols += batch.Cols
	}
	count := max(1, ceilDiv(positions*scratchCols*p.set.Size(), panelBytes))
	length := kernel.RoundUp(ceilDiv(positions, count), panelMultiple)
	for first := 0; first < positions; first += length {
		part := panel{rows: span{0, batch.Rows}, terms: span{first, min(first+length, positions)}}
		if batch.Shared {
			part.rows, part.terms = part.terms, span{0, batch.Depth}
		}
		panels = append(panels, part)
	}
	return panels
}

// windowOfList reads a table, or 0, 1, 2… for nil, as a matrix of the given width. It lists some of the rows and
// columns, with each row padded to the stride by −1.
func windowOfList(table *ir.Table, width int, rows, cols span, stride int) []int {
	list := make([]int, 0, rows.count()*stride)
	for row := rows.first; row < rows.end; row++ {
		if first := row*width + cols.first; table == nil {
			list = append(list, ir.Range(first, cols.count())...)
		} else {
			list = append(list, table.Columns[first:][:cols.count()]...)
		}
		for range stride - cols.count() {
			list = append(list, -1)
		}
	}
	return list
}

func (p *Program) paddedCols(cols int) int { return kernel.RoundUp(cols, p.set.Lanes()) }

// unfold reads one long row as a matrix whose rows begin every stride elements.
func (p *Program) unfold(row kernel.Matrix, rows, cols, stride int) kernel.Matrix {
	return kernel.Matrix{Data: row.Data, Rows: rows, Cols: cols, Stride: stride * p.set.Size()}
}
