package competitive

import (
	"math"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
)

// The starts in this file return a row for each unit, for [layers.NewCompetitive]. They ignore blank cells.

// MidpointStart puts every unit at the middle of each column's range.
func MidpointStart(x graph.Matrix, units int) graph.Matrix {
	start := graph.ViewSlice(make([]float64, units*x.Cols), units, x.Cols)
	low, high := stats.ColumnRanges(x)
	for j := range x.Cols {
		if low[j] <= high[j] {
			start.Block(0, j, units, 1).Fill((low[j] + high[j]) / 2)
		}
	}
	return start
}

// RowsStart puts the units on rows drawn at random, no row twice until all have been drawn.
func RowsStart(x graph.Matrix, units int, random *rand.Rand) graph.Matrix {
	centre, order := roughCentre(x), random.Perm(x.Rows)
	start := graph.ViewSlice(make([]float64, units*x.Cols), units, x.Cols)
	for unit := range units {
		readFilled(graph.Row[float64](start, unit), x, order[unit%x.Rows], centre)
	}
	return start
}

// readFilled copies row i of x into dst, with the cells of fallback where it has none.
func readFilled(dst []float64, x graph.Matrix, i int, fallback []float64) {
	x.ReadRow(i, dst)
	for j, value := range dst {
		if math.IsNaN(value) {
			dst[j] = fallback[j]
		}
	}
}

// roughCentre returns the column means of some evenly spaced rows. Plain sums are precise enough for that,
// and spare the division for each cell that [stats.ColumnMoments] makes.
func roughCentre(x graph.Matrix) []float64 {
	spacing := max(1, x.Rows/centreRows)
	means, counts, row := make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)
	for i := 0; i < x.Rows; i += spacing {
		x.ReadRow(i, row)
		for j, value := range row {
			if !math.IsNaN(value) {
				means[j] += value
				counts[j]++
			}
		}
	}
	for j, count := range counts {
		means[j] /= max(count, 1)
	}
	return means
}
