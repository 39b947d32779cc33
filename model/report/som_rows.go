package report

import (
	"fmt"
	"strings"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report/internal/chart"
)

const (
	mostTipped   = 10_000    // units that have a tooltip
	mostNamed    = 20        // rows in one tooltip
	bytesOfNames = 500_000   // in all the tooltips of a map, unless a single name takes more than its share
	bytesOfTips  = 1_000_000 // beyond which the less busy units get none
)

// placeRows finds the unit of every row, and words each unit's tooltip.
func (v *mapView) placeRows() error {
	units := v.Grid.Units()
	v.hits, v.tips = make([]int, units), make([]string, units)
	members := make([][]int, units)
	err := v.PredictEach(v.set.table.Select(v.set.chosen), func(i int, p *model.Prediction) error {
		if p.Unit >= 0 {
			if v.hits[p.Unit]++; v.hits[p.Unit] <= mostNamed {
				members[p.Unit] = append(members[p.Unit], v.set.chosen[i])
			}
		}
		return nil
	})
	tipped := largest(units, mostTipped, func(unit int) float64 { return float64(v.hits[unit]) })
	for used := 0; v.tipped < len(tipped) && used < bytesOfTips; v.tipped++ {
		unit := tipped[v.tipped]
		v.tips[unit] = v.unitHeading(unit) + v.nameRows(members[unit], v.hits[unit], bytesOfNames/len(tipped))
		used += len(v.tips[unit])
	}
	return err
}

func (v *mapView) unitHeading(unit int) string {
	heading := fmt.Sprintf("Unit %d: %s", unit+1, present.Count(v.hits[unit], "row"))
	if v.UnitClusters != nil {
		heading += fmt.Sprintf(", cluster %d", v.UnitClusters[unit]+1)
	}
	if v.Labels != nil && v.Labels[unit] >= 0 {
		heading += "\nlabel: " + brief(v.Preparation.Classes()[v.Labels[unit]])
	}
	return heading
}

// nameRows lists as many of a unit's rows as fit in so many bytes, and at least one.
func (v *mapView) nameRows(rows []int, all, room int) string {
	var names []string
	for _, row := range rows {
		name := brief(v.set.table.RowName(v.Preparation.IDs, row))
		if room -= len(name) + 2; room < 0 && names != nil {
			break
		}
		names = append(names, name)
	}
	switch len(names) {
	case 0:
		return ""
	case all:
		return "\n" + strings.Join(names, ", ")
	}
	return fmt.Sprintf("\n%s and %d more", strings.Join(names, ", "), all-len(names))
}

// weightPositions draws the map as a net among the rows. Of a large map it takes every few columns and rows.
func (v *mapView) weightPositions() (Figure, error) {
	view, err := v.project(v.set, "unit", nil)
	if err != nil {
		return Figure{}, err
	}
	dots := chart.Series{Name: v.set.name, Style: chart.Dots, Colour: chart.Sky}
	for _, i := range v.set.dots {
		if unit := v.set.answers[i].Unit; unit >= 0 {
			x, y := view.place(graph.Row[float64](v.set.x, i), unit)
			dots.Add(x, y, tooltip(v.rowName(v.set, i), "unit", unit+1))
		}
	}
	const longestSide = 24
	net, original := v.Grid, func(unit int) int { return unit }
	caption := "The units among the rows, with a line between neighbours." + view.note + sampleNote(dotted, v.set)
	if net.Units() > longestSide*longestSide {
		net.Cols, net.Rows = min(net.Cols, longestSide), min(net.Rows, longestSide)
		original = func(unit int) int {
			col, row := net.Cell(unit)
			return row*(v.Grid.Rows-1)/max(net.Rows-1, 1)*v.Grid.Cols + col*(v.Grid.Cols-1)/max(net.Cols-1, 1)
		}
		caption += cutNote(net.Units(), v.Grid.Units(), "units, an evenly spaced %d are drawn")
	}
	marks, links := chart.Series{Name: "units", Style: chart.Marks, Colour: chart.Orange}, chart.Series{Style: chart.Mesh, Colour: chart.Muted}
	for unit := range net.Units() {
		x, y := view.place(v.positions[original(unit)], original(unit))
		marks.Add(x, y, v.tips[original(unit)])
	}
	for unit, from := range marks.Points {
		for _, neighbour := range net.Neighbours(unit) {
			if to := marks.Points[neighbour]; unit < neighbour {
				links.Points = append(links.Points, chart.Point{X: from.X, Y: from.Y}, chart.Point{X: to.X, Y: to.Y}, chart.Point{X: gap})
			}
		}
	}
	return figure("weight-positions", "Weight positions", caption, chart.XY{X: view.x, Y: view.y, Series: []chart.Series{dots, links, marks}}), nil
}
