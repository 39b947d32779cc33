package compete

import (
	"fmt"
	"math"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
)

// Neighbourhood is the function h that says how strongly a unit follows a winner at grid distance d, given a
// radius R. With R = 0, only the winner moves. The zero value is Gaussian.
type Neighbourhood string

// The neighbourhoods.
const (
	Gaussian Neighbourhood = "gaussian" // exp(−d²/2R²)
	Bubble   Neighbourhood = "bubble"   // 1 where d ≤ R
	Linked   Neighbourhood = "links"    // 1 for the winner and ½ within R links, as in MATLAB
)

// Choices lists the neighbourhoods with their aliases.
func (Neighbourhood) Choices() [][]string {
	return [][]string{{string(Gaussian)}, {string(Bubble)}, {string(Linked), "linkdist"}}
}

const (
	// A Gaussian is cut off where its exponent falls below this, so that its products stay clear of subnormal numbers.
	minExponent = -30
	// A squared radius is held between these, so that it can be divided by and is finite in float32.
	minSquaredRadius, maxSquaredRadius = 1e-4, 1e12
	// outOfRange is a squared distance at which every neighbourhood is 0.
	outOfRange = 1e20
)

// SquaredRadius returns the number that a graph takes for a radius.
func SquaredRadius(radius float64) float64 {
	return min(max(radius*radius, minSquaredRadius), maxSquaredRadius)
}

// isSeparable reports whether h is a factor for the rows between two units times a factor for the columns.
func (n Neighbourhood) isSeparable() bool { return n == "" || n == Gaussian }

// squaredDistance returns d², as the neighbourhood measures it.
func (n Neighbourhood) squaredDistance(g Grid, o offset) float64 {
	if n == Linked {
		return g.links(o) * g.links(o)
	}
	return g.squaredLength(o)
}

// apply turns squared distances into h.
func (n Neighbourhood) apply(b *graph.Builder, squaredDistances, squaredRadius *graph.Node) *graph.Node {
	within := func(limit *graph.Node) *graph.Node { return b.Sub(b.Const(1), b.Greater(squaredDistances, limit)) }
	switch n {
	case "", Gaussian:
		exponent := b.Mul(squaredDistances, b.Div(b.Const(-0.5), squaredRadius))
		return b.Mul(b.Exp(exponent), b.Greater(exponent, b.Const(minExponent)))
	case Bubble:
		return within(squaredRadius)
	case Linked:
		return b.Scale(0.5, b.Add(within(squaredRadius), within(b.Const(0))))
	}
	return b.Fail(fmt.Errorf("unknown neighbourhood %q", n))
}

// Influence returns a row with η·h for each unit. The winner is a 1×1 index, and the rate η and the
// [SquaredRadius] are scalars.
func Influence(b *graph.Builder, g Grid, n Neighbourhood, winner, rate, squaredRadius *graph.Node) *graph.Node {
	if !hasDims(winner, 1, 1) || !hasDims(rate, 1, 1) {
		return b.Fail(fmt.Errorf("a neighbourhood takes one winner and one rate, not %v and %v",
			winner.Shape(), rate.Shape()))
	}
	if n.isSeparable() {
		return separableNeighbourhood(b, g, n, winner, rate, squaredRadius)
	}
	return b.Mul(rate, n.apply(b, lookUpDistances(b, g, n, winner), squaredRadius))
}

// separableNeighbourhood takes an exponential for each offset along the rows and along the columns of the grid,
// and not for each unit.
func separableNeighbourhood(b *graph.Builder, g Grid, n Neighbourhood, winner, rate, squaredRadius *graph.Node,
) *graph.Node {
	var squared []float64
	for rows := 1 - g.Rows; rows < g.Rows; rows++ {
		squared = append(squared, g.squaredLength(g.wrap(offset{rows: math.Abs(float64(rows))})))
	}
	for row := range g.rowKinds() {
		for cols := -g.Cols; cols < g.Cols; cols++ {
			squared = append(squared, g.squaredLength(offset{cols: g.offset(cols, 0, row).cols}))
		}
	}
	factors := n.apply(b, b.Constant("offsets", 1, len(squared), squared), squaredRadius)
	return b.Apply(graph.Op{
		Name: "SeparableNeighbourhood", Settings: g, Rows: 1, Cols: g.Cols * g.Rows,
		Bind32: bindSeparable[float32](g), Bind64: bindSeparable[float64](g),
	}, winner, rate, factors)
}

func bindSeparable[T graph.Float](g Grid) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		spread := kernel.Spreader(graph.Row[T](out, 0), g.Cols)
		winner, rate, factors := graph.Row[T](in[0], 0), graph.Row[T](in[1], 0), graph.Row[T](in[2], 0)
		// The factors by columns are for a row that is in line with the winner's, and for one half a unit to its right.
		byRows, inLine, shifted := factors[:2*g.Rows-1], factors[2*g.Rows-1:], factors[len(factors)-2*g.Cols:]
		return func() {
			col, row := g.cell(float64(winner[0]))
			even, odd := inLine[g.Cols-col:], shifted[g.Cols-col:]
			if g.indent(row) > 0 {
				even, odd = shifted[g.Cols-col-1:], even
			}
			spread(&rate[0], byRows[g.Rows-1-row:], even, odd)
		}
	}
}

// cell returns the column and the row of the unit that an index in a graph names, or of the nearest that exists.
func (g Grid) cell(index float64) (col, row int) {
	unit := min(max(int(index), 0), g.Cols*g.Rows-1)
	return unit % g.Cols, unit / g.Cols
}

// lookUpDistances returns a row with each unit's squared distance from the winner. It reads them from a table of
// offsets, which has about eight entries for each unit, and not one for each pair of units.
//
// The table has two blocks, for a winner in an even and in an odd row. The offset (0, 0) is at the centre of a block.
func lookUpDistances(b *graph.Builder, g Grid, n Neighbourhood, winner *graph.Node) *graph.Node {
	var table []float64
	for winnerRow := range 2 {
		for rows := 1 - g.Rows; rows < g.Rows; rows++ {
			for cols := 1 - g.Cols; cols < g.Cols; cols++ {
				table = append(table, n.squaredDistance(g, g.offset(cols, winnerRow, winnerRow+rows)))
			}
		}
	}
	return b.Apply(graph.Op{
		Name: "NeighbourhoodLookup", Settings: g, Rows: 1, Cols: g.Cols * g.Rows,
		Bind32: bindLookup[float32](g), Bind64: bindLookup[float64](g),
	}, winner, b.Constant("offsets", 2*(2*g.Rows-1), 2*g.Cols-1, table))
}

func bindLookup[T graph.Float](g Grid) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		distances, winner, table := graph.Row[T](out, 0), graph.Row[T](in[0], 0), cellsOf[T](in[1])
		return func() {
			col, row := g.cell(float64(winner[0]))
			top := row%2*(2*g.Rows-1) + g.Rows - 1 - row
			left := g.Cols - 1 - col
			for j := range g.Rows {
				copy(distances[j*g.Cols:][:g.Cols], table.row(top + j)[left:])
			}
		}
	}
}
