package compete

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/stats"
)

// Wide rows, such as images, mostly vary along a few axes. Split a row and a unit into their parts along those axes
// and their residuals: x = p + r and w = q + s. By the Cauchy–Schwarz inequality,
//
//	x·w = p·q + r·s ≤ p·q + ‖r‖‖s‖
//
// So the short "sketches" (p, ‖r‖) and (q, ‖s‖) give a lower bound on every score, in a small matrix product. A unit
// whose bound is above a score that has been found cannot win, and only the few others need their whole dot product.

const (
	// One dot product costs about as much as this many units of a matrix product. So when a row needs more than the
	// units over this number, the bounds do not pay.
	dotProductCost = 8
	// They are given up for a band of rows when they have cost more than the matrix product, by this part of the band.
	patienceDivisor = 16
)

// Sketches holds a sketch of each row of a table.
type Sketches struct {
	Centre               []float64 // is subtracted from the rows
	axes                 graph.Matrix
	rows, squaredLengths graph.Matrix
}

// Sketch makes a pass over the block's table. The columns of axes are orthonormal,
// and should span the directions in which the rows vary most.
func (k *Block) Sketch(runtime graph.Runtime, axes graph.Matrix, centre []float64) (*Sketches, error) {
	b := runtime.Builder()
	x := k.Centred(b, b.Constant("centre", 1, len(centre), centre))
	sketches, squaredLengths := sketch(b, axes, x, 1), b.RowSums(b.Square(x))
	machine, err := runtime.Machine(b, sketches, squaredLengths)
	if err != nil {
		return nil, err
	}
	s := &Sketches{
		Centre: centre, axes: axes,
		rows:           graph.NewUnpadded(b.Dtype(), k.x.Rows, axes.Cols+1),
		squaredLengths: graph.NewUnpadded(b.Dtype(), k.x.Rows, 1),
	}
	for rows := range slices.Chunk(stats.Sequence(k.x.Rows), len(k.rows)) {
		k.Choose(rows)
		if err := machine.Run(); err != nil {
			return nil, err
		}
		for node, table := range map[*graph.Node]graph.Matrix{sketches: s.rows, squaredLengths: s.squaredLengths} {
			table.Block(rows[0], 0, len(rows), table.Cols).CopyFrom(machine.Matrix(node).Block(0, 0, len(rows), table.Cols))
		}
	}
	return s, nil
}

// sketch returns each row's coordinates along the axes, and then the length of its residual times the sign.
func sketch(b *graph.Builder, axes graph.Matrix, x *graph.Node, sign float64) *graph.Node {
	along := b.MatMul(x, b.Constant("axes", axes.Rows, axes.Cols, axes.Dense(tensor.Float64).Float64s()))
	// The residual is lengthened, so that the bound holds whatever the rounding.
	squaredResidual := b.Sub(b.Scale(1+roundingMargin(b), b.RowSums(b.Square(x))), b.RowSums(b.Square(along)))
	return b.Concat(along, b.Scale(sign, b.Sqrt(b.Abs(squaredResidual))))
}

// boundedNearest returns what [graph.Builder.Nearest] would give for the scores.
func (s Search) boundedNearest(b *graph.Builder, x *graph.Node, u Units) *graph.Node {
	offsets := s.Block.offsets(b, u)
	bounds := b.Add(b.MatMul(s.Block.rowsOf(b, "Sketches", s.Sketches.rows), u.Sketches), offsets)
	rows, _ := graph.Dims(x)
	op := graph.Op{
		Name: "BoundedNearest", Rows: rows, Cols: 2, RowWiseInputs: 3,
		Bind32: bindBoundedNearest[float32], Bind64: bindBoundedNearest[float64],
	}
	if len(s.Block.Inputs) > 0 {
		op.RowWiseInputs++
	}
	return b.Apply(op, x, bounds, b.Nearest(bounds, 1), offsets, u.NegatedRows, u.Terms)
}

// boundedSearch is the memory of BoundedNearest for a band of rows.
type boundedSearch[T graph.Float] struct {
	x, bounds, lowestBound, offsets, negatedRows, nearest *cells[T]
	sieve                                                 *kernel.Sieve[T]
}

func bindBoundedNearest[T graph.Float](out graph.Matrix, in []graph.Matrix) func() {
	x, offsets, negated := in[0], in[3], in[5].Block(0, 0, in[0].Cols, in[5].Cols)
	if offsets.Rows < out.Rows {
		offsets.Rows, offsets.Stride = out.Rows, 0 // repeats its row
	}
	search := &boundedSearch[T]{
		x: cellsOf[T](x), bounds: cellsOf[T](in[1]), lowestBound: cellsOf[T](in[2]), offsets: cellsOf[T](offsets),
		negatedRows: cellsOf[T](in[4]), nearest: cellsOf[T](out), sieve: kernel.NewSieve[T](negated.Cols),
	}
	set, scores := kernel.For[T](), raw[T](graph.NewMatrix(out.Dtype(), out.Rows, negated.Cols))
	product := kernel.Product{
		C: scores, A: raw[T](x), B: raw[T](negated), D: raw[T](offsets), Repack: new(kernel.Workspace).Block(),
	}
	searchAll := set.Nearest(set.Product(nil, product), raw[T](out), scores)
	return func() {
		dotProducts := 0
		for i := range out.Rows {
			dotProducts += search.findWinner(i)
			if dotProducts*dotProductCost > (i+2+out.Rows/patienceDivisor)*negated.Cols {
				searchAll.Run()
				return
			}
		}
	}
}

// findWinner writes the winner of row i and its score, and returns how many dot products that took.
func (s *boundedSearch[T]) findWinner(i int) (dotProducts int) {
	x, offsets := s.x.row(i), s.offsets.row(i)
	first := int(s.lowestBound.at(i, 0))
	winner, best := first, offsets[first]+kernel.InnerProduct(x, s.negatedRows.row(first))
	bounds := s.bounds.row(i)
	for _, unit := range s.sieve.AtMost(bounds, best) {
		if bounds[unit] > best || unit == first {
			continue
		}
		dotProducts++
		score := offsets[unit] + kernel.InnerProduct(x, s.negatedRows.row(unit))
		if score < best || score == best && unit < winner {
			winner, best = unit, score
		}
	}
	result := s.nearest.row(i)
	result[0], result[1] = T(winner), best
	return dotProducts + 1
}
