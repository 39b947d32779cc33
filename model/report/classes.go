package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report/internal/chart"
)

const mostClasses = 14 // in a confusion matrix

func (s *subject) classFigures() ([]Figure, error) {
	roc, err := s.rocFigure(s.judged())
	figures := append([]Figure{recallFigure(s.verdict())}, roc...)
	if s.verdict().scores.Confusion != nil {
		figures = slices.Insert(figures, 0, confusionFigure(s.verdict()))
	}
	return figures, err
}

// confusionFigure shows the classes with the most mistakes, and pools any others.
func confusionFigure(set *rows) Figure {
	scores := set.scores.ClassScores
	all := len(scores.Classes)
	kept := inOrder(all, mostClasses, func(k int) float64 { return float64(scores.Classes[k].Rows - scores.Confusion[k][k]) })
	var names []string
	slot := slices.Repeat([]int{len(kept)}, all)
	for i, k := range kept {
		names, slot[k] = append(names, scores.Classes[k].Label), i
	}
	if all > len(kept) {
		names = append(names, "all others")
	}
	counts, totals := make([]int, len(names)*len(names)), make([]int, len(names))
	for actual, row := range scores.Confusion {
		for predicted, count := range row {
			counts[slot[actual]*len(names)+slot[predicted]] += count
			totals[slot[actual]] += count
		}
	}
	shade := chart.Scale{Ramp: chart.Blues, High: 1}
	cell := func(actual, predicted int) chart.Cell {
		count := counts[actual*len(names)+predicted]
		share := float64(count) / float64(max(totals[actual], 1))
		c := chart.Cell{Colour: shade.Colour(math.Sqrt(share)), Tip: tooltip(present.Count(count, "row"),
			"actual", names[actual], "predicted", names[predicted], "share of the actual class", present.Percent(share))}
		if count > 0 {
			c.Text = strconv.Itoa(count)
		}
		return c
	}
	caption := "The " + set.name + " by their actual and their predicted class." + cutNote(len(kept), all, "classes, the %d with the most mistakes are named, and the rest count as one")
	return figure("confusion", "Confusion matrix", caption, chart.Matrix{Rows: names, Cols: names, RowTitle: "actual", ColTitle: "predicted", Cell: cell})
}

func recallFigure(set *rows) Figure {
	classes := slices.DeleteFunc(slices.Clone(set.scores.Classes), func(c model.ClassScore) bool { return c.Rows == 0 })
	bars := chart.Bars{Label: "recall", Reach: 1}
	for _, c := range pick(classes, inOrder(len(classes), 10, func(k int) float64 { return -classes[k].Recall })) {
		bars.Bars = append(bars.Bars, chart.Bar{
			Name: c.Label, Value: c.Recall, Text: present.Share(c.Recall), Colour: chart.Blue,
			Tip: tooltip(c.Label, "rows", c.Rows, "recall", present.Share(c.Recall), "precision", present.Share(c.Precision)),
		})
	}
	caption := "The share of each class's " + set.name + " that the model finds." + cutNote(len(bars.Bars), len(classes), "classes, these %d do worst")
	return figure("recall", "Recall", caption, bars)
}

// rocFigure sets each of the largest classes against the rest. A map has no scores to draw it from.
func (s *subject) rocFigure(set *rows) ([]Figure, error) {
	classes := set.scores.Classes
	shown := inOrder(len(classes), chart.Categories-1, func(k int) float64 { return float64(classes[k].Rows) })
	caption := "Each class against the rest, on the " + set.name + "." + cutNote(len(shown), len(classes), "classes, these %d are the largest")
	if len(classes) == 2 {
		shown, caption = shown[1:], "The trade of false alarms for finds as the threshold moves, on the "+set.name+"."
	}
	evidence, err := s.evidence(set.x, shown)
	if evidence == nil {
		return nil, err
	}
	xy := chart.XY{X: chart.Axis{Label: "false positive rate"}, Y: chart.Axis{Label: "true positive rate"}}
	xy.Series = []chart.Series{{Style: chart.Dashed, Colour: chart.Grey, Points: []chart.Point{{}, {X: 1, Y: 1}}}}
	for i, k := range shown {
		if curve, ok := rocCurve(evidence[i], set.classes, k, classes[k].Label); ok {
			curve.Colour = chart.Category(i)
			xy.Series = append(xy.Series, curve)
		}
	}
	if len(xy.Series) == 1 {
		return nil, nil
	}
	return []Figure{figure("roc", "ROC curves", caption+sampleNote(sampled, set), xy)}, nil
}

// rocCurve needs rows both of the class and of others.
func rocCurve(evidence []float64, actual []int, class int, label string) (curve chart.Series, ok bool) {
	var scores []float64
	var belongs []bool
	for i, k := range actual {
		if k >= 0 && !math.IsNaN(evidence[i]) {
			scores, belongs = append(scores, evidence[i]), append(belongs, k == class)
		}
	}
	if !slices.Contains(belongs, true) || !slices.Contains(belongs, false) {
		return curve, false
	}
	stat.SortWeightedLabeled(scores, belongs, nil)
	found, alarms, _ := stat.ROC(nil, scores, belongs, nil)
	curve.Name, curve.Note = label, fmt.Sprintf(", AUC %.3f", integrate.Trapezoidal(alarms, found))
	const finest = 0.004 // of the steps that can be seen
	drawn := math.Inf(-1)
	for i := range found {
		if found[i]+alarms[i] >= drawn+finest || i == len(found)-1 {
			drawn = found[i] + alarms[i]
			curve.Add(alarms[i], found[i], tooltip(label, "true positive rate", present.Share(found[i]), "false positive rate", present.Share(alarms[i])))
		}
	}
	return curve, true
}

// evidence returns, for each of the classes, how strongly the network takes each row for it.
func (s *subject) evidence(x graph.Matrix, classes []int) ([][]float64, error) {
	outputs := func(b *graph.Builder, x *graph.Node) *graph.Node { return s.Network.Outputs(b, x).Probabilities }
	read := func(row []float64, class int) float64 { return row[min(class, len(row)-1)] } // one output stands for the second class
	switch network := s.Network.(type) {
	case *model.SOMNetwork:
		return nil, nil
	case *model.MLPNetwork:
		outputs = network.Apply
	case *model.LVQNetwork:
		outputs = network.Layer.Apply
		read = func(distances []float64, class int) float64 { return nearness(distances, network.Layer.Classes, class) }
	}
	mapper, err := s.Options.Runtime().Mapper(min(x.Rows, 240), x.Cols, func(b *graph.Builder, x *graph.Node) []*graph.Node {
		return []*graph.Node{outputs(b, x)}
	})
	if err != nil {
		return nil, err
	}
	evidence := make([][]float64, len(classes))
	err = mapper.Each(x, func(_ int, block []graph.Matrix) error {
		row := make([]float64, block[0].Cols)
		for i := range block[0].Rows {
			block[0].ReadRow(i, row)
			for j, class := range classes {
				evidence[j] = append(evidence[j], read(row, class))
			}
		}
		return nil
	})
	return evidence, err
}

// nearness is above ½ when a prototype of the class is nearer than any other.
func nearness(distances []float64, classes []int, class int) float64 {
	own, other := math.Inf(1), math.Inf(1)
	for prototype, distance := range distances {
		if classes[prototype] == class {
			own = min(own, distance)
		} else {
			other = min(other, distance)
		}
	}
	return other / (own + other)
}
