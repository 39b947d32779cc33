package ir

import "github.com/gnn/gnn/graph/internal/kernel"

// leastHalved is the number of multiplications from which a product is worth halving.
const leastHalved = 1 << 18

// Halve returns the roots of an equal graph in which each large product with one of the weights is done in two halves,
// one for each half of the weights' rows. Updates are divided by rows too, so the weights stay in the caches
// of the cores that own them, and only the smaller batch travels. The choice depends on shapes alone, because
// it changes the order of sums.
func Halve(g *Graph, set *kernel.Set, roots []*Node, weights map[*Node]bool) []*Node {
	return rewrite(roots, func(n *Node, args []*Node) *Node {
		if n.Op != Product || n.TransposeA || !weights[args[1]] || n.TransposeB && len(args) == 4 {
			return g.with(n, args)
		}
		b := args[1]
		if n.Rows > b.Cols || b.Rows < 4*set.PanelCols() || n.Rows*b.Rows*b.Cols < leastHalved {
			return g.with(n, args)
		}
		attributes, cols := n.Attributes, n.Cols
		if attributes.Half = kernel.RoundUp((b.Rows+1)/2, set.PanelCols()); n.TransposeB {
			cols = attributes.Half
		}
		return g.node(Join, n.Rows, n.Cols, Attributes{}, g.node(Halves, 2*n.Rows, cols, attributes, args...))
	})
}
