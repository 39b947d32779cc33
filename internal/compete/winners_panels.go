package compete

import (
	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// With more inputs than this, storing the scores costs little beside computing them, and a product is as fast.
const maxPanelInputs = 64

// nearestByPanels returns what [graph.Builder.Nearest] would give for the scores, without ever storing those.
func (k *Block) nearestByPanels(b *graph.Builder, x *graph.Node, u Units) *graph.Node {
	return b.Apply(graph.Op{
		Name: "NearestByPanels", Rows: len(k.rows), Cols: 2, RowWiseInputs: 2,
		Bind32: bindNearestByPanels[float32](k), Bind64: bindNearestByPanels[float64](k),
	}, k.places(b), x, u.Terms, u.Offsets)
}

func bindNearestByPanels[T graph.Float](k *Block) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		set, x, nearest := kernel.For[T](), raw[T](in[1]), cellsOf[T](out)
		p := panelSearch[T]{
			WinnerSearch: set.WinnerSearch(raw[T](in[2]), raw[T](in[3])), block: k, termOf: make([]int, len(k.Inputs)),
		}
		winners, scores := kernel.Row[T](p.Found, 0), kernel.Row[T](p.Found, 1)
		var fillPanel []kernel.Calls
		x.Cols = kernel.RoundUp(x.Cols, set.Block()) // whole blocks are the fastest, and the rows are padded
		for first := 0; first < x.Rows; first += len(winners) {
			fillPanel = append(fillPanel, set.Transpose(nil, p.Panel, x.Band(first, min(len(winners), x.Rows-first))))
		}
		return func() {
			rows := k.rowsAt(in[0])
			for i, fill := range fillPanel {
				first := i * len(winners)
				count := min(len(winners), len(rows)-first)
				fill.Run()
				p.Run(p.addBlankTerms(rows[first:][:count]))
				for j := range count {
					result := nearest.row(first + j)
					result[0], result[1] = winners[j], scores[j]
				}
			}
		}
	}
}

type panelSearch[T graph.Float] struct {
	*kernel.WinnerSearch
	block  *Block
	termOf []int // for each input that has blanks, its term in the present panel, or 0
}

// addBlankTerms adds a term for each input that is blank in any of the panel's rows, and returns the number of terms.
// Its factor is 1 in those rows, which takes that input's part out of their offsets.
func (p *panelSearch[T]) addBlankTerms(rows []int) int {
	inputs := p.block.x.Cols
	terms := inputs
	clear(p.termOf)
	for i, row := range rows {
		for _, blank := range p.block.of(row) {
			if p.termOf[blank] == 0 {
				p.termOf[blank] = terms
				p.SetTerm(terms, inputs+int(blank))
				clear(kernel.Row[T](p.Panel, terms))
				terms++
			}
			kernel.Row[T](p.Panel, p.termOf[blank])[i] = 1
		}
	}
	return terms
}
