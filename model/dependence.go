package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/table"
)

// Dependence is the mean prediction when one input is set to each of some values, and the others are as in the rows.
type Dependence struct {
	Values  []float64   // of the input: numbers in its own units, or indices of its categories
	Outputs []string    // the targets, or the classes
	Means   [][]float64 // for each of the values, the mean of each target or of each class's probability
}

const (
	dependenceRows       = method.BlockRows
	dependenceValues     = 21 // quantiles of a number
	dependenceCategories = 12
)

// PartialDependence shows how the prediction changes with the named input, over a sample of the table's rows.
// A number runs from its 2nd to its 98th percentile, and categories are the commonest ones.
func (m *Model) PartialDependence(t *table.Table, input string) (Dependence, error) {
	if err := m.checkWith(t); err != nil {
		return Dependence{}, err
	}
	if err := m.checkExplainable(); err != nil {
		return Dependence{}, err
	}
	p := m.Preparation
	index := slices.Index(table.FeatureNames(p.Inputs), input)
	if index < 0 {
		return Dependence{}, fmt.Errorf("the model has no input %q", input)
	}
	raw, err := p.Raw(t)
	if err != nil {
		return Dependence{}, err
	}
	var rows [][]float64
	var own []float64
	for _, row := range stats.Sample(t.Rows(), dependenceRows, m.Options.Random("dependence")) {
		inputs := make([]float64, len(p.Inputs))
		raw.Read(row, inputs)
		rows, own = append(rows, inputs), append(own, inputs[index])
	}
	d := Dependence{Outputs: m.outputNames()}
	if rows == nil {
		return d, fmt.Errorf("%s has no rows", t.Name)
	}
	d.Values = valuesToTry(&p.Inputs[index], own)
	x := graph.ViewSlice(make([]float64, len(rows)*p.Width()), len(rows), p.Width())
	for _, value := range d.Values {
		for i, inputs := range rows {
			inputs[index] = value
			p.EncodeRow(inputs, graph.Row[float64](x, i))
		}
		means := make([]float64, len(d.Outputs))
		err := m.sharedPredictor().Each(x, func(_ int, prediction *Prediction) error {
			floats.AddScaled(means, 1/float64(len(rows)), outputsOf(prediction))
			return nil
		})
		if err != nil {
			return d, err
		}
		d.Means = append(d.Means, means)
	}
	return d, nil
}

func valuesToTry(input *table.Feature, own []float64) (values []float64) {
	if input.Categories != nil {
		commonest := stats.Sequence(len(input.Categories))
		commonerFirst := func(a, b int) int { return cmp.Compare(input.Frequencies[b], input.Frequencies[a]) }
		slices.SortStableFunc(commonest, commonerFirst)
		for _, category := range commonest[:min(len(commonest), dependenceCategories)] {
			values = append(values, float64(category))
		}
		slices.Sort(values)
		return values
	}
	own = slices.DeleteFunc(own, math.IsNaN)
	if len(own) == 0 {
		return []float64{input.Fill}
	}
	slices.Sort(own)
	for _, level := range floats.Span(make([]float64, dependenceValues), 0.02, 0.98) {
		values = append(values, stat.Quantile(level, stat.Empirical, own, nil))
	}
	return slices.Compact(values)
}
