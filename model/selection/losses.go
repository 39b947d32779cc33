package selection

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// judge gives each held-out row a loss, whose mean is 1 − accuracy, 1 − R², or a map's error. Losses are listed
// fold after fold, so the first so many of any two candidates are of the same rows.
type judge struct {
	metric    Metric
	classes   []int       // for each of the table's rows
	targets   [][]float64 // for each target, for each of the table's rows
	variances []float64   // of each target in the held-out rows; 1 if it is constant
	units     []int       // for each held-out row: see layout
}

func newJudge(d *model.Data, l layout, isMap bool) (*judge, error) {
	j := &judge{metric: MapError}
	var held []int
	for _, fold := range l.folds {
		held = append(held, fold.Held...)
	}
	if j.units = at(l.units, held); isMap {
		return j, nil
	}
	if d.Schema.Task == table.Classify {
		p, err := table.Fit(d.Table, table.Schema{Inputs: d.Schema.Inputs[:1], Targets: d.Schema.Targets, Task: table.Classify}, d.Rows, table.Recipe{})
		if err == nil {
			_, j.classes, err = p.EncodeTargets(d.Table, nil)
		}
		j.metric = Accuracy
		return j, err
	}
	j.metric = R2
	for _, name := range d.Schema.Targets {
		column, err := d.Table.Column(name)
		if err != nil {
			return nil, err
		}
		values := column.Floats()
		variance := stat.PopVariance(at(values, held), nil)
		if !(variance > 0) {
			variance = 1
		}
		j.targets, j.variances = append(j.targets, values), append(j.variances, variance)
	}
	return j, nil
}

func at[T any](all []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}

func (j *judge) losses(rows []int, a *model.Answers) []float64 {
	losses := make([]float64, len(rows))
	for i, row := range rows {
		switch {
		case j.metric == MapError && a.Torn[i]:
			losses[i] = 2 * a.Distances[i]
		case j.metric == MapError:
			losses[i] = a.Distances[i]
		case j.metric == Accuracy && a.Classes[i] != j.classes[row]:
			losses[i] = 1
		}
		for k, target := range j.targets {
			miss := a.Values[i*len(j.targets)+k] - target[row]
			losses[i] += miss * miss / j.variances[k] / float64(len(j.targets))
		}
	}
	return losses
}

// trivial gives so many answers of the commonest class of the rows, or of their mean. Taking that fold by fold
// would flatter the networks, since whatever a small fold holds is rarer among its training rows.
func (j *judge) trivial(rows []int, answers int) *model.Answers {
	if j.metric == Accuracy {
		counts := make([]int, slices.Max(j.classes)+1)
		for _, row := range rows {
			counts[j.classes[row]]++
		}
		return &model.Answers{Classes: slices.Repeat([]int{slices.Index(counts, slices.Max(counts))}, answers)}
	}
	var means []float64
	for _, target := range j.targets {
		means = append(means, stat.Mean(at(target, rows), nil))
	}
	return &model.Answers{Values: slices.Repeat(means, answers)}
}

func (j *judge) score(loss float64) float64 {
	if j.metric == MapError {
		return loss
	}
	return 1 - loss
}

// estimate returns the mean of a value for each of the first held-out rows, and its standard error.
// The rows of one unit count as one observation.
func (j *judge) estimate(values []float64) (mean, standardError float64) {
	mean = stat.Mean(values, nil)
	sums, units := make([]float64, slices.Max(j.units)+1), map[int]bool{}
	for i, value := range values {
		sums[j.units[i]] += (value - mean) / float64(len(values))
		units[j.units[i]] = true
	}
	for _, sum := range sums {
		standardError = math.Hypot(standardError, sum)
	}
	return mean, standardError * math.Sqrt(float64(len(units))/float64(max(len(units)-1, 1)))
}

// excess returns by how much the first losses exceed the second on the rows that both have, and its standard error.
func (j *judge) excess(losses, over []float64) (mean, standardError float64) {
	differences := make([]float64, min(len(losses), len(over)))
	for i := range differences {
		differences[i] = losses[i] - over[i]
	}
	return j.estimate(differences)
}
