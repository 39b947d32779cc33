package model

import (
	"math"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/table"
)

// Answers hold as much of the predictions for some rows as scores need. The lists that do not apply are empty.
type Answers struct {
	Classes   []int     // for each row, an index into the classes, or −1
	Values    []float64 // for each row in turn, one for each target, in its own units
	Distances []float64 // of a map: from each row to its nearest unit, or NaN for a row that is all blank
	Torn      []bool    // of a map: whether the row's two nearest units are not neighbours

	rows int
}

// Unseen are answers for rows of a table, each from a network that was trained without that row.
type Unseen struct {
	Rows []int
	Answers
}

// Add appends the i-th of the answers, which is for the given row of the table.
func (u *Unseen) Add(row int, from *Answers, i int) {
	u.Rows, u.rows = append(u.Rows, row), u.rows+1
	u.Classes = append(u.Classes, rowOf(from.Classes, i, from.rows)...)
	u.Values = append(u.Values, rowOf(from.Values, i, from.rows)...)
	u.Distances = append(u.Distances, rowOf(from.Distances, i, from.rows)...)
	u.Torn = append(u.Torn, rowOf(from.Torn, i, from.rows)...)
}

func rowOf[T any](cells []T, row, rows int) []T {
	width := len(cells) / rows
	return cells[row*width:][:width]
}

// MapScores scores a map's answers, and counts the rows that have a unit.
func (a *Answers) MapScores() (placed int, scores *MapScores) {
	distance, torn := 0.0, 0
	for i, d := range a.Distances {
		if !math.IsNaN(d) {
			placed, distance = placed+1, distance+d
		}
		if a.Torn[i] {
			torn++
		}
	}
	return placed, &MapScores{QuantizationError: distance / float64(max(placed, 1)), TopographicError: share(torn, placed)}
}

// answer predicts from encoded rows.
func (m *Model) answer(x graph.Matrix) (Answers, error) {
	a := Answers{rows: x.Rows}
	grid, isMap := m.Network.(topology)
	err := m.each(x, func(_ int, p *Prediction) error {
		if a.Values = append(a.Values, p.Values...); m.Preparation.Task == table.Classify {
			a.Classes = append(a.Classes, p.Class)
		}
		if isMap && p.Unit < 0 {
			a.Distances, a.Torn = append(a.Distances, math.NaN()), append(a.Torn, false)
		} else if isMap {
			a.Distances, a.Torn = append(a.Distances, p.Distance), append(a.Torn, p.RunnerUp >= 0 && !grid.Adjacent(p.Unit, p.RunnerUp))
		}
		return nil
	})
	return a, err
}
