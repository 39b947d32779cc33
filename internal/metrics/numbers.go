package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
)

// formula scores the predictions of one target.
type formula func(actual, predicted, weights []float64) float64

// overTargets makes a metric that is the mean of a formula over the targets.
func overTargets(f formula) func(Outcomes) scorer {
	return func(o Outcomes) scorer {
		targets := make([]Outcomes, len(o.Names))
		for k := range targets {
			targets[k] = o.target(k)
		}
		return func(weights []float64) float64 {
			sum := 0.0
			for _, t := range targets {
				sum += f(t.Actual.Values, t.Predicted.Values, weights)
			}
			return sum / float64(len(targets))
		}
	}
}

// target returns the outcomes of one of several targets.
func (o Outcomes) target(k int) Outcomes {
	if len(o.Names) == 1 {
		return o
	}
	column := func(cells []float64) []float64 {
		values := make([]float64, o.Predicted.Rows)
		for row := range values {
			values[row] = cells[row*len(o.Names)+k]
		}
		return values
	}
	o.Actual.Values, o.Predicted.Values = column(o.Actual.Values), column(o.Predicted.Values)
	o.Targets = Targets{Names: o.Names[k : k+1], Baseline: o.Baseline[k : k+1]}
	return o
}

// withinPeriods is overTargets after the mean target of each period is taken from its targets and predictions.
func withinPeriods(f formula) func(Outcomes) scorer {
	return func(o Outcomes) scorer {
		if periods := o.Actual.Periods; len(periods) > 0 {
			targets := len(o.Names)
			actual := graph.ViewSlice(o.Actual.Values, len(periods), targets)
			moments := stats.GroupMoments(actual, periods, slices.Max(periods)+1)
			o.Actual.Values, o.Predicted.Values = slices.Clone(o.Actual.Values), slices.Clone(o.Predicted.Values)
			for row, period := range periods {
				floats.Sub(o.Actual.Values[row*targets:][:targets], moments[period].Means)
				floats.Sub(o.Predicted.Values[row*targets:][:targets], moments[period].Means)
			}
		}
		return overTargets(f)(o)
	}
}

func meanSquaredError(actual, predicted, weights []float64) float64 {
	return meanOver(func(row int) float64 {
		miss := predicted[row] - actual[row]
		return miss * miss
	})(weights)
}

func rootMeanSquaredError(o Outcomes) scorer {
	squared := overTargets(meanSquaredError)(o)
	return func(weights []float64) float64 { return math.Sqrt(squared(weights)) }
}

func meanAbsoluteError(actual, predicted, weights []float64) float64 {
	return meanOver(func(row int) float64 { return math.Abs(predicted[row] - actual[row]) })(weights)
}

// meanAbsolutePercentageError is a fraction, and is NaN if an actual value is 0.
func meanAbsolutePercentageError(actual, predicted, weights []float64) float64 {
	return meanOver(func(row int) float64 {
		if actual[row] == 0 {
			return math.NaN()
		}
		return math.Abs((predicted[row] - actual[row]) / actual[row])
	})(weights)
}

// rSquared is 1 − MSE/variance, and 0 for a target that does not vary.
func rSquared(actual, predicted, weights []float64) float64 {
	if isConstant(actual, weights) {
		return 0
	}
	return 1 - meanSquaredError(actual, predicted, weights)/stat.PopVariance(actual, weights)
}

// correlation is Pearson's R, and 0 if either side does not vary.
func correlation(actual, predicted, weights []float64) float64 {
	if isConstant(actual, weights) || isConstant(predicted, weights) {
		return 0
	}
	return stat.Correlation(actual, predicted, weights)
}

// isConstant is exact, where a variance would be left with rounding errors.
func isConstant(values, weights []float64) bool {
	first := slices.IndexFunc(weights, func(weight float64) bool { return weight > 0 })
	for row, value := range values {
		if weights[row] > 0 && value != values[first] {
			return false
		}
	}
	return true
}

// mapError is the mean distance from a row to its unit, where a row counts twice if its two nearest units are not
// neighbours. It thus joins the quantization and the topographic error.
func mapError(o Outcomes) scorer {
	return meanOver(func(row int) float64 {
		if o.Predicted.TopographicMisses[row] {
			return 2 * o.Predicted.Distances[row]
		}
		return o.Predicted.Distances[row]
	})
}
