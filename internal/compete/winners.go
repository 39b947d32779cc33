package compete

import (
	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/stats"
)

// For many rows, the fastest way to the nearest unit is a matrix product. Since ‖x − w‖² = ‖x‖² + 2(‖w‖²/2 − x·w),
// the score ‖w‖²/2 − x·w orders the units as their distances from x do. The rows and the units are first taken
// relative to a centre near the middle of the data, or the terms would cancel when the data lie far from zero.

// Search finds the winners of a block of rows by their scores.
type Search struct {
	// A row of the Block is measured on the cells that it has, and the sum is scaled up to the full number of inputs.
	Block *Block
	// Sketches, unless they are nil, let the search skip most scores. They change only the speed.
	Sketches *Sketches
}

// Units is what a search derives from the weights alone. Its nodes stay the same from block to block.
type Units struct {
	Offsets *graph.Node // a row with ‖w‖²/2
	// Terms is −w, followed by a row of −w²/2 for each input that has blanks.
	Terms *graph.Node

	// These two are set if the search has sketches.
	NegatedRows *graph.Node // −w, with a row for each unit
	Sketches    *graph.Node // a column for each unit
}

// Nodes points to each of the nodes that are set.
func (u *Units) Nodes() (nodes []**graph.Node) {
	for _, node := range []**graph.Node{&u.Offsets, &u.Terms, &u.NegatedRows, &u.Sketches} {
		if *node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// newUnits subtracts the centre, a row, from each unit of w.
func newUnits(b *graph.Builder, w, centre *graph.Node) Units {
	negated := b.Sub(b.Transpose(centre), w)
	return Units{Terms: negated, Offsets: b.Scale(0.5, b.ColumnSums(b.Square(negated)))}
}

// Prepare adds the nodes that depend on the weights w alone.
func (s Search) Prepare(b *graph.Builder, w, centre *graph.Node) Units {
	u := newUnits(b, w, centre)
	if s.Sketches != nil {
		u.NegatedRows = b.Transpose(u.Terms)
		u.Sketches = b.Transpose(sketch(b, s.Sketches.axes, u.NegatedRows, -1))
	}
	if blankInputs := s.Block.Inputs; len(blankInputs) > 0 {
		inputs, _ := graph.Dims(w)
		stacked := b.Lookup(b.Indices("terms", append(stats.Sequence(inputs), blankInputs...)), u.Terms)
		isPlain := b.Greater(b.Const(float64(inputs)), b.Indices("places", stats.Sequence(inputs+len(blankInputs))))
		// The factor is 1 in the plain rows. In the added ones it is w/2, which turns −w into −w²/2.
		u.Terms = b.Mul(stacked, b.Add(isPlain, b.Mul(b.Sub(isPlain, b.Const(1)), b.Scale(0.5, stacked))))
	}
	return u
}

// Winners returns the index of each row's nearest unit, and the squared Euclidean distance to it.
// The centre must be the one that the units were prepared with, and that of any sketches.
func (s Search) Winners(b *graph.Builder, centre *graph.Node, u Units) (unit, squared *graph.Node) {
	x := s.Block.Centred(b, centre)
	var nearest *graph.Node
	squaredLengths := b.RowSums(b.Square(x))
	switch _, inputs := graph.Dims(x); {
	case s.Sketches != nil:
		nearest = s.boundedNearest(b, x, u)
		squaredLengths = s.Block.rowsOf(b, "SquaredLengths", s.Sketches.squaredLengths)
	case inputs <= maxPanelInputs:
		nearest = s.Block.nearestByPanels(b, x, u)
	default:
		negated := u.Terms
		if len(s.Block.Inputs) > 0 {
			negated = b.Rows(u.Terms, 0, inputs)
		}
		nearest = b.Nearest(b.Add(b.MatMul(x, negated), s.Block.offsets(b, u)), 1)
	}
	// Rounding can take a distance near 0 below it.
	squared = b.Abs(b.Add(squaredLengths, b.Scale(2, b.Column(nearest, 1))))
	if len(s.Block.Inputs) > 0 {
		squared = b.Mul(squared, s.Block.upscales(b))
	}
	return b.Column(nearest, 0), squared
}

// offsets returns ‖w‖²/2 for each row and unit, over the inputs that the row has.
// It adds the terms of the blank cells, so that a few blanks cost little. With none, it returns a single row.
func (k *Block) offsets(b *graph.Builder, u Units) *graph.Node {
	if len(k.Inputs) == 0 {
		return u.Offsets
	}
	_, units := graph.Dims(u.Offsets)
	return k.apply(b, "OffsetsWithoutBlanks", units,
		bindOffsetsWithoutBlanks[float32](k), bindOffsetsWithoutBlanks[float64](k), u.Offsets, u.Terms)
}

func bindOffsetsWithoutBlanks[T graph.Float](k *Block) rowBinder {
	return func(out graph.Matrix, in []graph.Matrix) func([]int) {
		offsets, whole, terms := cellsOf[T](out), graph.Row[T](in[0], 0), cellsOf[T](in[1])
		return func(rows []int) {
			for i, row := range rows {
				copy(offsets.row(i), whole)
				for _, blank := range k.of(row) {
					kernel.AddMultiple(offsets.row(i), 1, terms.row(k.x.Cols+int(blank)))
				}
			}
		}
	}
}

// upscales returns, for each row, the number of inputs over the number that the row has.
func (k *Block) upscales(b *graph.Builder) *graph.Node {
	bind := func(out graph.Matrix, _ []graph.Matrix) func([]int) {
		return func(rows []int) {
			for i, row := range rows {
				out.Set(i, 0, float64(k.x.Cols)/float64(max(k.x.Cols-len(k.of(row)), 1)))
			}
		}
	}
	return k.apply(b, "Upscales", 1, bind, bind)
}
