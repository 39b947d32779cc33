package compete

import "math"

// Grid is the geometry of a map, whose units are numbered row by row. Package layers documents the fields.
type Grid struct {
	Cols, Rows int
	Hex, Torus bool
}

// Position returns where a unit lies in the plane.
func (g Grid) Position(unit int) (x, y float64) {
	col, row := unit%g.Cols, unit/g.Cols
	return float64(col) + g.indent(row), float64(row) * math.Sqrt(g.squaredRowSpacing())
}

// SquaredDistance returns the square of the distance between two units in the plane. It is exact in binary.
func (g Grid) SquaredDistance(a, b int) float64 { return g.squaredLength(g.between(a, b)) }

// Links returns the number of steps from neighbour to neighbour that lead from one unit to another.
func (g Grid) Links(a, b int) float64 { return g.links(g.between(a, b)) }

// offset is how far apart two units are, the short way round on a torus. Neither field is negative.
// On a hexagonal grid, cols may end in a half.
type offset struct{ cols, rows float64 }

func (g Grid) between(a, b int) offset {
	return g.offset(b%g.Cols-a%g.Cols, a/g.Cols, b/g.Cols)
}

// offset measures from a unit in one row to the unit in another row that is so many columns to its right.
func (g Grid) offset(cols, fromRow, toRow int) offset {
	return g.wrap(offset{
		cols: math.Abs(float64(cols) + g.indent(toRow) - g.indent(fromRow)),
		rows: math.Abs(float64(toRow - fromRow)),
	})
}

func (g Grid) wrap(o offset) offset {
	if !g.Torus {
		return o
	}
	return offset{min(o.cols, float64(g.Cols)-o.cols), min(o.rows, float64(g.Rows)-o.rows)}
}

// rowKinds returns 2 if every other row is indented, and otherwise 1.
func (g Grid) rowKinds() int {
	if g.Hex {
		return 2
	}
	return 1
}

// indent returns how far a row is shifted to the right.
func (g Grid) indent(row int) float64 {
	if g.Hex {
		return float64(row&1) / 2
	}
	return 0
}

func (g Grid) squaredRowSpacing() float64 {
	if g.Hex {
		return 0.75
	}
	return 1
}

func (g Grid) squaredLength(o offset) float64 {
	return o.cols*o.cols + o.rows*o.rows*g.squaredRowSpacing()
}

func (g Grid) links(o offset) float64 {
	if g.Hex {
		return max(o.rows, o.cols+o.rows/2)
	}
	return o.cols + o.rows
}
