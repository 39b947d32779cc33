package layers

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The limits of a grid's size.
const (
	MaxGridSide  = 4096
	MaxGridUnits = 1 << 18
)

// Grid is the arrangement of a map's units, which are numbered row by row from 0.
// Neighbours are at distance 1: a unit has six on a hexagonal grid and four on a rectangular one.
type Grid struct {
	Cols  int  `json:"cols"`
	Rows  int  `json:"rows"`
	Hex   bool `json:"hex,omitempty"`   // odd rows lie half a unit to the right, and rows are √3/2 apart
	Torus bool `json:"torus,omitempty"` // opposite edges meet
}

// Check refuses a grid that is empty, too large, or cannot be closed into a torus.
func (g Grid) Check() error {
	switch {
	case g.Cols < 1 || g.Rows < 1:
		return fmt.Errorf("a grid of %dx%d has no units", g.Cols, g.Rows)
	case g.Cols > MaxGridSide || g.Rows > MaxGridSide || g.Units() > MaxGridUnits:
		return fmt.Errorf("a grid of %dx%d is too large: the limits are %d a side and %d units", g.Cols, g.Rows, MaxGridSide, MaxGridUnits)
	case g.Hex && g.Torus && g.Rows%2 == 1:
		return fmt.Errorf("a hex torus cannot close with an odd number of rows (%d): use %dx%d, or the rect topology", g.Rows, g.Cols, g.Rows+1)
	}
	return nil
}

// Units returns the number of units.
func (g Grid) Units() int { return g.Cols * g.Rows }

// Cell returns a unit's column and row.
func (g Grid) Cell(unit int) (col, row int) { return unit % g.Cols, unit / g.Cols }

// Position returns where a unit lies in the plane.
func (g Grid) Position(unit int) (x, y float64) {
	col, row := g.Cell(unit)
	return float64(col) + g.indent(row), float64(row) * math.Sqrt(g.squaredPitch())
}

// Distance returns the distance between two units in the plane, the short way round on a torus.
func (g Grid) Distance(a, b int) float64 { return math.Sqrt(g.squared(g.between(a, b))) }

// Adjacent reports whether two units are neighbours.
func (g Grid) Adjacent(a, b int) bool { return g.squared(g.between(a, b)) == 1 }

// Neighbours lists the units adjacent to one, in order.
func (g Grid) Neighbours(unit int) []int {
	var neighbours []int
	col, row := g.Cell(unit)
	for j := row - 1; j <= row+1; j++ {
		for i := col - 1; i <= col+1; i++ {
			if other := (j+g.Rows)%g.Rows*g.Cols + (i+g.Cols)%g.Cols; g.Adjacent(unit, other) {
				neighbours = append(neighbours, other)
			}
		}
	}
	slices.Sort(neighbours)
	return slices.Compact(neighbours)
}

// Links returns the most steps from neighbour to neighbour that lie between two units.
func (g Grid) Links() float64 {
	most := 0.0
	for _, corner := range []int{0, g.Cols - 1, min(g.Cols, g.Units()-1), min(2*g.Cols, g.Units()) - 1} {
		for unit := range g.Units() {
			most = max(most, g.links(g.between(corner, unit)))
		}
	}
	return most
}

// UMatrix returns, for each unit of the layer, the mean Euclidean distance from its weights to its neighbours'.
// Ridges of high values part the clusters.
func (g Grid) UMatrix(layer *Competitive) []float64 {
	positions := layer.Positions()
	heights := make([]float64, g.Units())
	for unit := range heights {
		neighbours := g.Neighbours(unit)
		for _, other := range neighbours {
			heights[unit] += floats.Distance(positions[unit], positions[other], 2) / float64(len(neighbours))
		}
	}
	return heights
}

// offset is how far apart two units are: across in columns, and along in rows. Neither is negative.
type offset struct{ across, along float64 }

func (g Grid) between(a, b int) offset {
	fromCol, fromRow := g.Cell(a)
	toCol, toRow := g.Cell(b)
	return g.offset(toCol-fromCol, fromRow, toRow)
}

// offset measures from a unit in one row to the unit in another that is so many columns to its right.
func (g Grid) offset(cols, fromRow, toRow int) offset {
	return g.wrap(offset{math.Abs(float64(cols) + g.indent(toRow) - g.indent(fromRow)), math.Abs(float64(toRow - fromRow))})
}

// wrap takes the short way round a torus.
func (g Grid) wrap(o offset) offset {
	if g.Torus {
		o = offset{min(o.across, float64(g.Cols)-o.across), min(o.along, float64(g.Rows)-o.along)}
	}
	return o
}

func (g Grid) indent(row int) float64 {
	if g.Hex {
		return float64(row&1) / 2
	}
	return 0
}

// squaredPitch is the square of the distance between rows. Squares of grid distances are exact in binary.
func (g Grid) squaredPitch() float64 {
	if g.Hex {
		return 0.75
	}
	return 1
}

func (g Grid) squared(o offset) float64 { return o.across*o.across + o.along*o.along*g.squaredPitch() }

func (g Grid) links(o offset) float64 {
	if g.Hex {
		return max(o.along, o.across+o.along/2)
	}
	return o.across + o.along
}
