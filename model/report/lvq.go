package report

import (
	"slices"
	"strconv"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report/internal/chart"
)

func (s *subject) prototypeFigures(network *model.LVQNetwork) ([]Figure, error) {
	among, err := s.prototypesAmongRows(network)
	relevances := network.Relevances(s.Preparation)
	if relevances == nil {
		return []Figure{among.sized(wide)}, err
	}
	bars := chart.Bars{Label: "relevance"}
	for _, input := range largest(len(relevances), 12, func(i int) float64 { return relevances[i] }) {
		name, share := s.Preparation.Inputs[input].Name, present.Share(relevances[input])
		bars.Bars = append(bars.Bars, chart.Bar{Name: name, Value: relevances[input], Text: share, Colour: chart.Blue, Tip: tooltip(name, "relevance", share)})
	}
	caption := "Each input's share of the learned metric." + cutNote(len(bars.Bars), len(relevances), "inputs, these %d matter most")
	return []Figure{among, figure("relevances", "Relevances", caption, bars)}, err
}

func (s *subject) prototypesAmongRows(network *model.LVQNetwork) (Figure, error) {
	const mostPrototypes = 400
	layer, set, labels := &network.Layer, s.sets[0], s.Preparation.Classes()
	view, err := s.project(set, "class", layer.Projection)
	if err != nil {
		return Figure{}, err
	}
	dots, slot := classSeries(set.scores.Classes)
	marks := slices.Clone(dots)
	for i := range marks {
		marks[i].Name, marks[i].Style = "", chart.Marks
	}
	for _, i := range set.dots {
		if class := set.classes[i]; class >= 0 {
			x, y := view.place(graph.Row[float64](set.x, i), class)
			dots[slot[class]].Add(x, y, tooltip(s.rowName(set, i), "actual", labels[class], "predicted", labels[set.answers[i].Class]))
		}
	}
	shown, names := sampleOf(layer.Units(), mostPrototypes), s.Preparation.Names()
	for _, unit := range shown {
		class, place := layer.Classes[unit], layer.Position(unit)
		x, y := view.place(place, class)
		s.Preparation.DecodeRow(place, place)
		marks[slot[class]].Add(x, y, tooltip("Prototype "+strconv.Itoa(unit+1), append([]any{"class", labels[class]}, position(names, place)...)...))
	}
	caption := "The outlined marks are the prototypes, and the dots are the " + set.name + "." + view.note +
		sampleNote(dotted, set) + cutNote(len(shown), layer.Units(), "prototypes, a random %d are drawn")
	return figure("prototypes", "Prototypes among the data", caption, chart.XY{X: view.x, Y: view.y, Series: append(dots, marks...)}), nil
}

// classSeries returns an empty series for each of the largest classes, after a grey one for any others,
// and the index of each class's series.
func classSeries(classes []model.ClassScore) (series []chart.Series, slot []int) {
	named := inOrder(len(classes), chart.Categories, func(k int) float64 { return float64(classes[k].Rows) })
	if slot = make([]int, len(classes)); len(named) < len(classes) {
		series = append(series, chart.Series{Name: "all others", Style: chart.Dots, Colour: chart.Grey})
	}
	for i, k := range named {
		slot[k] = len(series)
		series = append(series, chart.Series{Name: classes[k].Label, Style: chart.Dots, Colour: chart.Category(i), Shape: i})
	}
	return series, slot
}
