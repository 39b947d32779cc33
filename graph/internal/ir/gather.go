package ir

import (
	"slices"

	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// Table lists the columns that a gather reads or a scatter writes, with −1 for none.
// Within a graph, equal tables are the same pointer.
type Table struct {
	Columns       []int
	isPermutation bool // it has each number below its length once
}

func (g *Graph) table(columns []int) *Table {
	const multiplier = 1099511628211 // the 64-bit FNV prime
	hash := uint64(len(columns))
	for _, column := range columns {
		hash = hash*multiplier + uint64(column)
	}
	for _, known := range g.tables[hash] {
		if slices.Equal(known.Columns, columns) {
			return known
		}
	}
	if g.tables == nil {
		g.tables = map[uint64][]*Table{}
	}
	table := &Table{columns, inverse(columns) != nil}
	g.tables[hash] = append(g.tables[hash], table)
	return table
}

// inverse returns the inverse of a permutation, or nil if the list is not one.
func inverse(permutation []int) []int {
	result := slices.Repeat([]int{-1}, len(permutation))
	for i, j := range permutation {
		if j < 0 || j >= len(result) || result[j] >= 0 {
			return nil
		}
		result[j] = i
	}
	return result
}

// Permutation returns the list by which n rearranges the columns of its argument, or nil if it does something else.
func (n *Node) Permutation() []int {
	if n.Op != ops.Gather || !n.Table.isPermutation || n.Args[0].Cols != n.Cols {
		return nil
	}
	return n.Table.Columns
}

// mapBeforePermuting applies an element-wise op before the permutation of its arguments, where they all have the same
// one or are single rows or columns. The permutation can then merge with a later gather. Otherwise it returns nil.
func (g *Graph) mapBeforePermuting(op ops.Op, args []*Node) *Node {
	rows, _ := extent(args)
	first := slices.IndexFunc(args, func(arg *Node) bool { return arg.Rows == rows && arg.Permutation() != nil })
	if first < 0 {
		return nil
	}
	table := args[first].Table
	before := make([]*Node, len(args))
	for i, arg := range args {
		switch {
		case arg.Table == table && arg.Permutation() != nil:
			before[i] = arg.Args[0]
		case arg.Cols == 1:
			before[i] = arg
		case arg.Rows < rows:
			before[i] = g.Gather(arg, inverse(table.Columns))
		default:
			return nil
		}
	}
	return g.Gather(g.Map(op, before...), table.Columns)
}

// Range returns the count whole numbers from first on.
func Range(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// isIdentity reports whether the list is 0, 1, …, cols − 1.
func isIdentity(columns []int, cols int) bool {
	for j, column := range columns {
		if column != j {
			return false
		}
	}
	return len(columns) == cols
}

// Gather returns the listed columns of x, with zeros for −1. It keeps the list.
func (g *Graph) Gather(x *Node, columns []int) *Node {
	source := unbroadcast(x)
	switch {
	case isIdentity(columns, x.Cols):
		return x
	case source.Cols == 1 && !slices.Contains(columns, -1):
		return g.Broadcast(source, x.Rows, len(columns))
	case source.Rows < x.Rows && source.Cols == x.Cols:
		return g.Broadcast(g.Gather(source, columns), x.Rows, len(columns))
	case x.Op == ops.Gather:
		composed := slices.Clone(columns)
		for j, column := range columns {
			if column >= 0 {
				composed[j] = x.Table.Columns[column]
			}
		}
		return g.Gather(x.Args[0], composed)
	}
	return g.node(ops.Gather, x.Rows, len(columns), Attributes{Table: g.table(columns)}, x)
}

// Scatter returns cols columns of zeros, to which each column of x is added where the list says. It keeps the list.
func (g *Graph) Scatter(x *Node, columns []int, cols int) *Node {
	if isIdentity(columns, cols) {
		return x
	}
	return g.node(ops.Scatter, x.Rows, cols, Attributes{Table: g.table(columns)}, x)
}

// Concat returns the nodes side by side.
func (g *Graph) Concat(parts ...*Node) *Node {
	if len(parts) == 1 {
		return parts[0]
	}
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	return g.node(ops.Concat, parts[0].Rows, cols, Attributes{}, parts...)
}

// concat writes a concatenation as scatters into adjacent columns.
func (f *fuser) concat(n *Node, args []*Node) *Node {
	var tables []*Table
	first := 0
	for _, arg := range args {
		tables = append(tables, f.table(Range(first, arg.Cols)))
		first += arg.Cols
	}
	return f.node(Assemble, n.Rows, n.Cols, Attributes{Tables: &tables}, args...)
}

// scatter leaves a scatter to the batched product that it follows, or else prepares it for sumOfScatters.
func (f *fuser) scatter(n, x *Node) *Node {
	if old := n.Args[0]; old.Op == ops.BatchedProduct && f.uses.Of(old) == 1 {
		attributes := x.Attributes
		attributes.Batch.Scatter = n.Table
		return f.node(ops.BatchedProduct, n.Rows, n.Cols, attributes, x.Args...)
	}
	return f.node(Assemble, n.Rows, n.Cols, Attributes{Tables: &[]*Table{n.Table}}, x)
}

// sumOfScatters returns a sum of scatters as one pass, or nil if n is something else. Without it, the gradient of a
// matrix that is cut into k slices would fill k whole matrices with zeros and add them up.
func (f *fuser) sumOfScatters(n *Node, args []*Node) *Node {
	x, y := f.soleUse(n, args, 0), f.soleUse(n, args, 1)
	if n.Op != ops.Add || x == nil || y == nil || x.Op != Assemble || y.Op != Assemble {
		return nil
	}
	// Nothing else uses x or y, so the longer lists can grow in place. Copies would take quadratic memory.
	if len(x.Args) < len(y.Args) {
		x, y = y, x
	}
	tables := append(*x.Tables, *y.Tables...)
	return f.node(Assemble, n.Rows, n.Cols, Attributes{Tables: &tables}, append(x.Args, y.Args...)...)
}

// PickVectors returns the roots of a graph in which picks replace the gathers that element-wise ops read, wherever
// they can. Pooling and its activation then take one pass, and so do the gates of a recurrent cell.
func PickVectors(g *Graph, set *kernel.Set, roots []*Node) []*Node {
	inChain := NewPerNode[bool](roots)
	for _, n := range Sort(roots...) {
		for _, arg := range n.Args {
			inChain.Set(arg, inChain.Of(arg) || n.Elementwise())
		}
	}
	return rewrite(roots, func(n *Node, args []*Node) *Node {
		// With the width of its argument, a pick could join the chain that is still computing that.
		if n.Op == ops.Gather && inChain.Of(n) && n.Cols != args[0].Cols && n.Table.isOfVectors(set, args[0].Cols) {
			return g.node(Pick, n.Rows, n.Cols, n.Attributes, args...)
		}
		return g.withArgs(n, args)
	})
}

// isOfVectors reports whether each vector of a gather comes from adjacent columns, within a padded row of that width.
func (t *Table) isOfVectors(set *kernel.Set, width int) bool {
	for vector := range slices.Chunk(t.Columns, set.Lanes()) {
		if vector[0] < 0 || vector[0]+set.Lanes() > kernel.RoundUp(width, set.Lanes()) {
			return false
		}
		for i, column := range vector {
			if column != vector[0]+i {
				return false
			}
		}
	}
	return true
}
