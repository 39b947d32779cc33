// Package ir is the compiler's intermediate representation, a graph in which every value is a matrix.
//
// Nodes are made only by the methods of [Graph], which simplify as they go and never make the same node twice.
// [ByExample], [Fuse] and [SplitProducts] then rewrite a graph into the operations that the kernels offer.
package ir

import (
	"math"
	"slices"

	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// The ops that only the compiler uses. It shares the others with descriptions and exports, in package ops.
const (
	Number     ops.Op = "number" // a 1×1 constant whose value the simplifier knows
	Copy       ops.Op = "copy"
	AddScaled  ops.Op = "addscaled" // x + factor·y, of the arguments x, y and factor
	Flush      ops.Op = "flush"     // x, with 0 in place of subnormal numbers
	Transpose  ops.Op = "transpose"
	ColumnSums ops.Op = "columnsums"
	Call       ops.Op = "call"     // the result of a Routine
	Dot        ops.Op = "dot"      // A·Bᵀ, computed row against row
	Pack       ops.Op = "pack"     // x or xᵀ, in the order in which a product reads its B
	Pick       ops.Op = "pick"     // a gather of whole vectors, which a chain can do as it loads them
	Assemble   ops.Op = "assemble" // the sum of a scatter of each argument
	// SplitProduct holds two partial products, one above the other: with the first Split rows of B, and with the rest.
	// Its D is added to the upper one, unless D is itself such a pair.
	SplitProduct ops.Op = "split"
	Combine      ops.Op = "combine" // the whole product, from a SplitProduct
)

// Node is a rows×cols value. After [Fuse], a product's arguments are A, B, alpha and perhaps D, for alpha·A·B + D.
type Node struct {
	Op         ops.Op
	Args       []*Node
	Rows, Cols int
	Attributes
	Fixed bool // it is the same in every run

	serial int   // its place among the nodes of its graph, which is after its arguments
	alike  *Node // the latest node before it with the same key
}

// Attributes holds what some ops need besides their arguments.
type Attributes struct {
	Value   float64   // of a Number
	Leaf    *Leaf     // of an input or a constant
	Routine *Routine  // of a Call
	Table   *Table    // of a gather or a scatter
	Tables  *[]*Table // of Assemble, one for each argument
	Batch   Batch     // of a batched product

	Inner                  kernel.Inner
	TransposeA, TransposeB bool
	Split                  int
}

// Leaf is a value that comes from outside the graph.
type Leaf struct {
	Name string
	Load func(into kernel.Matrix) // stores the first value
	// Memory, if set, holds the value in padded rows, and may be read where it lies. It is never written.
	Memory kernel.Matrix
}

// Routine is an op that brings its own code.
type Routine struct {
	Name     string
	Op       ops.Op // under which a description holds it; empty if none can
	Settings any
	Bind     func(out kernel.Matrix, in []kernel.Matrix) func()
	// RowArgs counts the leading arguments that are read row by row, so that row i of the result needs only their
	// row i. If it is 0, the routine must compute all of its rows at once.
	RowArgs int
	InPlace bool // it finds its first argument in out
	Slow    bool // it runs through gorgonia, and allocates
}

// Graph makes nodes. The zero value is ready for use.
type Graph struct {
	latest map[nodeKey]*Node
	nodes  int
	tables map[uint64][]*Table // by the hash of their columns
}

// nodeKey is enough of a node to tell it from nearly all others, and is quick to hash.
type nodeKey struct {
	first, last *Node // of its arguments
	leaf        *Leaf
	table       *Table
	value       uint64 // as bits, which tell −0 from 0
}

// node returns the same node whenever it is given the same parts.
func (g *Graph) node(op ops.Op, rows, cols int, attributes Attributes, args ...*Node) *Node {
	key := nodeKey{leaf: attributes.Leaf, table: attributes.Table, value: math.Float64bits(attributes.Value)}
	if len(args) > 0 {
		key.first, key.last = args[0], args[len(args)-1]
	}
	alike := g.latest[key]
	for n := alike; n != nil; n = n.alike {
		if n.Op == op && n.Rows == rows && n.Cols == cols && n.Attributes == attributes && slices.Equal(n.Args, args) {
			return n
		}
	}
	n := &Node{Op: op, Args: args, Rows: rows, Cols: cols, Attributes: attributes, serial: g.nodes, alike: alike}
	n.Fixed = op != ops.Input && op != Call
	for _, arg := range args {
		n.Fixed = n.Fixed && arg.Fixed
	}
	if g.latest == nil {
		g.latest = map[nodeKey]*Node{}
	}
	g.latest[key] = n
	g.nodes++
	return n
}

// Leaf returns an input or a constant.
func (g *Graph) Leaf(op ops.Op, rows, cols int, leaf Leaf) *Node {
	return g.node(op, rows, cols, Attributes{Leaf: &leaf})
}

// Number returns a 1×1 constant.
func (g *Graph) Number(value float64) *Node { return g.node(Number, 1, 1, Attributes{Value: value}) }

// Call returns the result of a routine.
func (g *Graph) Call(routine Routine, rows, cols int, args ...*Node) *Node {
	return g.node(Call, rows, cols, Attributes{Routine: &routine}, args...)
}

// Elementwise reports whether each element of n depends only on that element of each argument.
// An argument may be a single row, column or number, which is then repeated.
// It is also true of a pick, since that too can be a step of a chain.
func (n *Node) Elementwise() bool {
	switch n.Op {
	case ops.Add, ops.Sub, ops.Mul, ops.Div, ops.Max, ops.Greater, ops.AtLeast, ops.Equal,
		ops.Abs, ops.Sign, ops.Square, ops.Sqrt, ops.ReLU, ops.Exp, ops.Log, ops.Sigmoid, ops.Tanh,
		ops.Broadcast, Copy, AddScaled, Flush, Pick:
		return true
	}
	return false
}

// IsScalar reports whether n is 1×1.
func (n *Node) IsScalar() bool { return n.Rows == 1 && n.Cols == 1 }

// Size returns the number of elements.
func (n *Node) Size() int { return n.Rows * n.Cols }

func (n *Node) is(value float64) bool { return n.Op == Number && n.Value == value }

// PerNode holds a value for each node that some roots need. It is several times as fast as a map.
type PerNode[T any] []T

// NewPerNode returns zero values.
func NewPerNode[T any](roots []*Node) PerNode[T] {
	count := 0
	for _, root := range roots {
		count = max(count, root.serial+1)
	}
	return make([]T, count)
}

// Of returns the value of a node, which is zero for one that the roots do not need.
func (p PerNode[T]) Of(n *Node) (value T) {
	if n.serial < len(p) {
		value = p[n.serial]
	}
	return value
}

// Set stores the value of a node that the roots need.
func (p PerNode[T]) Set(n *Node, value T) { p[n.serial] = value }

// Sort returns the nodes that the roots need, each after its arguments.
func Sort(roots ...*Node) []*Node {
	seen := NewPerNode[bool](roots)
	return PostOrder(roots, len(seen), func(n *Node) ([]*Node, bool) {
		isNew := !seen.Of(n)
		seen.Set(n, true)
		return n.Args, isNew
	})
}

// PostOrder lists the nodes of any graph that the roots lead to, each once and after its children. It expects about
// so many. Meet returns a node's children, and whether it has met the node for the first time.
func PostOrder[N any](roots []N, expected int, meet func(N) (children []N, isNew bool)) []N {
	order := make([]N, 0, expected)
	var visit func(nodes []N)
	visit = func(nodes []N) {
		for _, n := range nodes {
			if children, isNew := meet(n); isNew {
				visit(children)
				order = append(order, n)
			}
		}
	}
	visit(roots)
	return order
}

// rewrite returns the roots of a new graph, in which each node is replaced after its arguments have been.
func rewrite(roots []*Node, replace func(old *Node, args []*Node) *Node) []*Node {
	replaced := NewPerNode[*Node](roots)
	replacements := func(nodes []*Node) []*Node {
		found := make([]*Node, len(nodes))
		for i, n := range nodes {
			found[i] = replaced.Of(n)
		}
		return found
	}
	for _, n := range Sort(roots...) {
		replaced.Set(n, replace(n, replacements(n.Args)))
	}
	return replacements(roots)
}

// withArgs returns the op of n on other arguments.
func (g *Graph) withArgs(n *Node, args []*Node) *Node {
	if slices.Equal(n.Args, args) {
		return n
	}
	return g.node(n.Op, n.Rows, n.Cols, n.Attributes, args...)
}
