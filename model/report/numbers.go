package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report/internal/chart"
	"github.com/gnn/gnn/table"
)

const mostTargets = 3

// target is one of the numbers that a model predicts.
type target struct {
	*subject
	index int
	table.Feature
}

func (s *subject) numberFigures() (figures []Figure, err error) {
	targets := s.Preparation.Targets
	for k, feature := range targets[:min(len(targets), mostTargets)] {
		t := target{s, k, feature}
		own := []Figure{t.againstActual(), t.residuals(), t.residualSpread()}
		if inputs := s.Preparation.Inputs; len(inputs) == 1 && inputs[0].Categories == nil {
			curve, err := t.fittedCurve(inputs[0])
			if err != nil {
				return nil, err
			}
			own = slices.Insert(own, 0, curve)
		}
		for i := range own {
			if len(targets) > 1 {
				own[i].Name += "-" + strconv.Itoa(k+1)
				own[i].Title += ": " + brief(feature.Name)
			}
		}
		own[0].Caption += cutNote(mostTargets, len(targets), "targets, the first %d have figures")
		figures = append(figures, own...)
	}
	return figures, nil
}

func (t target) values(set *rows, i int) (actual, predicted float64) {
	if set.targets.Rows == 0 {
		return gap, gap
	}
	return t.Restore(set.targets.At(i, t.index)), set.answers[i].Values[t.index]
}

// dots gives a series for each set of rows.
func (t target) dots(place func(set *rows, i int, actual, predicted float64) (x, y float64)) (all []chart.Series) {
	for k, set := range t.sets {
		series := chart.Series{Style: chart.Dots, Colour: chart.Category(k), Shape: k}
		if len(t.sets) > 1 || t.crossValidated != nil { // the page's sentence is about other rows
			series.Name = set.name
		}
		for _, i := range set.dots {
			actual, predicted := t.values(set, i)
			if x, y := place(set, i, actual, predicted); !math.IsNaN(x + y) {
				series.Add(x, y, tooltip(t.rowName(set, i), "actual", actual, "predicted", predicted, "residual", actual-predicted))
			}
		}
		all = append(all, series)
	}
	return all
}

// reference is a dashed line y = slope·x beneath the dots.
func reference(dots []chart.Series, slope float64) []chart.Series {
	low, high := math.Inf(1), math.Inf(-1)
	for _, series := range dots {
		for _, point := range series.Points {
			low, high = min(low, point.X), max(high, point.X)
		}
	}
	line := chart.Series{Style: chart.Dashed, Colour: chart.Muted, Points: []chart.Point{{X: low, Y: slope * low}, {X: high, Y: slope * high}}}
	return slices.Insert(dots, 0, line)
}

func (t target) axis(what string) chart.Axis { return chart.Axis{Label: what + " " + t.Name} }

func (t target) againstActual() Figure {
	dots := t.dots(func(_ *rows, _ int, actual, predicted float64) (x, y float64) { return actual, predicted })
	return figure("predicted-actual", "Predicted against actual", "A row on the dashed line is predicted exactly."+sampleNote(dotted, t.sets...),
		chart.XY{X: t.axis("actual"), Y: t.axis("predicted"), Series: reference(dots, 1)})
}

const residualLabel = "actual − predicted"

func (t target) residuals() Figure {
	dots := t.dots(func(_ *rows, _ int, actual, predicted float64) (x, y float64) { return predicted, actual - predicted })
	return figure("residuals", "Residuals", "A bend or a funnel is a pattern that the model has missed."+sampleNote(dotted, t.sets...),
		chart.XY{X: t.axis("predicted"), Y: chart.Axis{Label: residualLabel}, Series: reference(dots, 0)})
}

func (t target) residualSpread() Figure {
	set := t.judged()
	var misses []float64
	for i := range set.sampled {
		if actual, predicted := t.values(set, i); !math.IsNaN(actual - predicted) {
			misses = append(misses, actual-predicted)
		}
	}
	bars := chart.Series{Style: chart.Columns, Colour: chart.Category(len(t.sets) - 1), Points: histogram(misses)}
	return figure("residual-histogram", "Spread of the residuals", "The "+set.name+", counted by their error."+sampleNote(sampled, set),
		chart.XY{X: chart.Axis{Label: residualLabel}, Y: chart.Axis{Label: "rows", Whole: true}, Series: []chart.Series{bars}})
}

func histogram(values []float64) []chart.Point {
	if len(values) == 0 {
		return nil
	}
	bins := make([]chart.Point, min(5+int(math.Sqrt(float64(len(values)))), 40))
	low := floats.Min(values)
	width := (floats.Max(values) - low) / float64(len(bins))
	if !(width > 0) || math.IsInf(width, 0) {
		bins, low, width = bins[:1], low-0.5, 1
	}
	for _, value := range values {
		bins[max(0, min(int((value-low)/width), len(bins)-1))].Y++
	}
	for i := range bins {
		from := low + float64(i)*width
		bins[i].X = from + width/2
		bins[i].Tip = tooltip(fmt.Sprintf("%s to %s", present.Number(from), present.Number(from+width)), "rows", int(bins[i].Y))
	}
	return bins
}

// fittedCurve draws the model's answer over the whole range of its one input.
func (t target) fittedCurve(input table.Feature) (Figure, error) {
	low, high, value := input.Min, input.Max, make([]float64, 1)
	raw := map[*rows]*table.Rows{}
	for _, set := range t.sets {
		var err error
		if raw[set], err = t.Preparation.Raw(set.table); err != nil {
			return Figure{}, err
		}
	}
	dots := t.dots(func(set *rows, i int, actual, _ float64) (x, y float64) {
		if raw[set].Read(set.sampled[i], value); !math.IsNaN(value[0]) {
			low, high = min(low, value[0]), max(high, value[0])
		}
		return value[0], actual
	})
	curve := chart.Series{Name: "model", Colour: chart.Vermilion}
	var answer model.Prediction
	for _, x := range floats.Span(make([]float64, 800), low, high) {
		if err := t.PredictRow([]float64{x}, &answer); err != nil {
			return Figure{}, err
		}
		curve.Add(x, answer.Values[t.index], "")
	}
	dots[0].Name = t.sets[0].name
	across := chart.Axis{Label: input.Name}
	if input.Date {
		across.Whole, across.Spell = true, func(days float64) string { return time.Unix(int64(days)*86400, 0).UTC().Format(time.DateOnly) }
	}
	return figure("fitted-curve", "Fitted curve", "The model's answer at every value of its input."+sampleNote(dotted, t.sets...),
		chart.XY{X: across, Y: chart.Axis{Label: t.Name}, Series: slices.Insert(dots, 0, curve)}).sized(wide), nil
}
