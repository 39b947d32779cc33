package ir

import (
	"slices"

	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// Fuse returns the roots of an equal graph that suits the kernels: products take in the scaling and the sum
// that follow them, and find fixed operands in the best layout. Inputs stay the same nodes.
func Fuse(g *Graph, set *kernel.Set, roots []*Node) []*Node {
	f := fuser{Graph: g, set: set, uses: countUses(roots), rectified: map[*Node]bool{}}
	for _, n := range Sort(roots...) {
		if n.Op == ops.ReLU {
			f.rectified[n.Args[0]] = true
		}
	}
	return rewrite(roots, f.fuse)
}

// countUses returns how often each node is an argument or a root.
func countUses(roots []*Node) PerNode[int] {
	uses := NewPerNode[int](roots)
	for _, n := range Sort(roots...) {
		for _, arg := range n.Args {
			uses[arg.serial]++
		}
	}
	for _, root := range roots {
		uses[root.serial]++
	}
	return uses
}

type fuser struct {
	*Graph
	set       *kernel.Set
	uses      PerNode[int]
	rectified map[*Node]bool // the arguments of ReLU
}

// fuse returns the new form of n, whose arguments have become args.
func (f *fuser) fuse(n *Node, args []*Node) *Node {
	switch n.Op {
	case ops.Product:
		return f.product(n.Rows, n.Cols, n.Attributes, args[0], args[1])
	case ColumnSums:
		ones := f.Broadcast(f.Number(1), args[0].Rows, 1)
		return f.product(1, n.Cols, Attributes{TransposeA: true}, ones, args[0])
	case ops.Mul:
		if p := f.openProduct(n, args, 1); p != nil && args[0].IsScalar() {
			return f.scaled(p, args[0])
		}
	case ops.Concat:
		return f.concat(n, args)
	case ops.Scatter:
		return f.scatter(n, args[0])
	case ops.BatchedProduct:
		return f.batchedProduct(n, args)
	case ops.Add, ops.Sub:
		for _, fuseSum := range []func(*Node, []*Node) *Node{f.sumOfScatters, f.biasedBatchedProduct, f.sum} {
			if sum := fuseSum(n, args); sum != nil {
				return sum
			}
		}
	case ops.Greater:
		// The slope of a ReLU can be read off its result, so its argument need not be kept.
		if f.rectified[n.Args[0]] && args[1].is(0) {
			return f.Map(ops.Greater, f.Map(ops.ReLU, args[0]), args[1])
		}
	}
	return f.withArgs(n, args)
}

// soleUse returns the new form of an argument of n, if it has n's shape and nothing else uses it.
func (f *fuser) soleUse(n *Node, args []*Node, i int) *Node {
	arg := n.Args[i]
	if f.uses.Of(arg) == 1 && arg.Rows == n.Rows && arg.Cols == n.Cols && arg.Fixed == n.Fixed {
		return args[i]
	}
	return nil
}

// openProduct is soleUse for a product to which nothing has been added yet.
func (f *fuser) openProduct(n *Node, args []*Node, i int) *Node {
	if p := f.soleUse(n, args, i); p != nil && p.Op == ops.Product && len(p.Args) == 3 {
		return p
	}
	return nil
}

// scaled returns factor·p, plus the addend if there is one, as one product.
func (f *fuser) scaled(p, factor *Node, addend ...*Node) *Node {
	args := append([]*Node{p.Args[0], p.Args[1], f.Map(ops.Mul, factor, p.Args[2])}, addend...)
	return f.node(ops.Product, p.Rows, p.Cols, p.Attributes, args...)
}

// sum returns an Add or Sub as part of a product or as one multiply-add, or nil if it is neither.
func (f *fuser) sum(n *Node, args []*Node) *Node {
	terms, sign := []int{1, 0}, f.Number(1)
	if n.Op == ops.Sub {
		terms, sign = []int{1}, f.Number(-1)
	}
	for _, i := range terms {
		// An addend that is itself element-wise is better left in one chain with the sum.
		other := args[1-i]
		p := f.openProduct(n, args, i)
		if p != nil && other.Cols == n.Cols && (other.Fixed || !other.Elementwise()) {
			return f.scaled(p, sign, other)
		}
	}
	for _, i := range terms {
		term := f.soleUse(n, args, i)
		if term != nil && term.Op == ops.Mul && term.Args[0].IsScalar() && !n.IsScalar() {
			return f.Map(AddScaled, args[1-i], term.Args[1], f.Map(ops.Mul, sign, term.Args[0]))
		}
	}
	return nil
}

// product picks the kernel for a product, and lays out a fixed B for it.
func (f *fuser) product(rows, cols int, attributes Attributes, a, b *Node) *Node {
	depth := b.Rows * b.Cols / cols
	switch {
	case b.Fixed && f.set.WorthPacking(rows, depth, cols):
		panels, length := f.set.PackedShape(depth, cols)
		b = f.node(Pack, panels, length, Attributes{TransposeB: attributes.TransposeB}, b)
		attributes.TransposeB = false
	case attributes.TransposeB && b.Fixed:
		b, attributes.TransposeB = f.Transpose(b), false
	case cols == 1 && depth >= LongColumn && attributes == Attributes{TransposeB: true}:
		return f.Reduce(ops.RowSums, f.Map(ops.Mul, a, b))
	case rows <= dotRows && attributes == Attributes{TransposeB: true}:
		return f.node(Dot, rows, cols, attributes, a, b)
	}
	return f.node(ops.Product, rows, cols, attributes, a, b, f.Number(1))
}

// FlushState returns the roots of a graph in which the element-wise values among state have their subnormal numbers
// replaced by 0. State that decays would reach them, and many CPUs compute with them very slowly.
func FlushState(g *Graph, roots, state []*Node) []*Node {
	return rewrite(roots, func(n *Node, args []*Node) *Node {
		if n.Elementwise() && n.Op != ops.Broadcast && !n.Fixed && slices.Contains(state, n) {
			return g.node(Flush, n.Rows, n.Cols, Attributes{}, g.withArgs(n, args))
		}
		return g.withArgs(n, args)
	})
}
