package ir

import (
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// SplitProducts returns the roots of an equal graph in which some products are computed as two partial products,
// so that less data moves between the caches of different cores. The choice depends only on shapes, and not on the
// number of threads, because it changes the order of sums.
func SplitProducts(g *Graph, set *kernel.Set, roots []*Node, weights map[*Node]bool) []*Node {
	uses := countUses(roots)
	return rewrite(roots, func(n *Node, args []*Node) *Node {
		attributes, cols := n.Attributes, n.Cols
		switch {
		case n.Op != ops.Product:
			return g.withArgs(n, args)
		case sumsTallBatch(n):
			attributes.Split = args[1].Rows / 2
		case weights[args[1]] && takesLargeWeights(n, set):
			attributes.Split = kernel.RoundUp((args[1].Rows+1)/2, set.PanelCols())
			if n.TransposeB {
				cols = attributes.Split
			}
		default:
			return g.withArgs(n, args)
		}
		// In a sum of such products, as in the gradient of a recurrent layer, each part goes on from the last one's.
		if n.TransposeA && len(args) == 4 && args[3].Op == Combine && args[3].Rows == n.Rows && uses.Of(n.Args[3]) == 1 {
			if earlier := args[3].Args[0]; earlier.TransposeA {
				args[3] = earlier
			}
		}
		parts := g.node(SplitProduct, 2*n.Rows, cols, attributes, args...)
		return g.node(Combine, n.Rows, n.Cols, Attributes{}, parts)
	})
}

// takesLargeWeights reports whether the weights are larger than the batch. The cores then divide the weights' rows,
// as they do for the update, so each part of the weights stays in one cache and only the batch is shared.
func takesLargeWeights(n *Node, set *kernel.Set) bool {
	b := n.Args[1]
	if n.TransposeA || n.TransposeB && len(n.Args) == 4 {
		return false
	}
	large := b.Size()*set.Size() >= minSplitBytes || b.Rows >= minSplitRatio*n.Rows
	outweighsBatch := n.Rows <= b.Cols && b.Rows >= leastSplitRatio*n.Rows
	return large && outweighsBatch && b.Rows >= 4*set.PanelCols() && n.Rows*b.Size() >= minSplitWork
}

// sumsTallBatch reports whether n sums a large batch into a small result, as the gradient of a small layer does.
// Each core then sums the rows that it has just computed, and only the sums are shared.
func sumsTallBatch(n *Node) bool {
	b := n.Args[1]
	if !n.TransposeA || n.TransposeB || n.Fixed || b.Op == Pack {
		return false
	}
	batch := b.Rows * (n.Rows + n.Cols)
	return b.Rows >= minSplitRows && batch >= max(minSplitBatch, 2*n.Size()) && n.Size() <= maxSplitResult
}
