package conformal

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
)

// ErrorModel predicts the size of the error on a row, up to a constant, as a product of steps in the prediction and
// in the inputs. It is gradient boosting of stumps on the gamma likelihood of the errors' sizes.
type ErrorModel struct {
	Steps []Step `json:"steps,omitempty"`
	// Ratios are the held-out errors, each divided by the scale that was predicted for it.
	Ratios Quantiles `json:"ratios"`
}

// Step multiplies the expected error by Below where a feature is at most Threshold, and else by Above.
type Step struct {
	Feature   int     `json:"feature"` // an encoded input, or −1 for the prediction itself
	Threshold float64 `json:"threshold"`
	Below     float64 `json:"below"`
	Above     float64 `json:"above"`
}

const (
	predictionFeature = -1

	maxSteps    = 64
	maxFeatures = 8    // the boosting uses only those with the best first steps
	maxRows     = 5000 // of the held-out rows
	maxCells    = 2e6  // rows × inputs; a wider table uses the prediction alone
	minSideRows = 20   // on either side of a step
	shrinkage   = 0.5  // the power of its best factors that a step applies
	crossFits   = 4
	// minGain is the gain in log-likelihood below which a step is taken for noise. On errors of one size, the best
	// of all thresholds gains about 2, and the best of d features log(d) more.
	minGain = 3
)

// Scale returns the size of error to expect on a row of x that has the given prediction.
func (m ErrorModel) Scale(x graph.Matrix, row int, prediction float64) float64 {
	scale := 1.0
	for _, step := range m.Steps {
		value := prediction
		if step.Feature != predictionFeature {
			value = x.At(row, step.Feature)
		}
		scale *= step.factor(value)
	}
	return scale
}

func (s Step) factor(value float64) float64 {
	if value <= s.Threshold {
		return s.Below
	}
	return s.Above
}

// Check refuses a model from a file that does not fit that many encoded inputs.
func (m ErrorModel) Check(inputs int) error {
	isFaulty := func(s Step) bool {
		return s.Feature < predictionFeature || s.Feature >= inputs || !(s.Below > 0 && s.Above > 0)
	}
	if len(m.Steps) > maxSteps || slices.ContainsFunc(m.Steps, isFaulty) {
		return errors.New("its error model does not fit its inputs")
	}
	return m.Ratios.Check()
}

// FitErrorModel learns from held-out rows: their encoded inputs x, their predictions and the sizes of their errors.
// Each ratio comes from a model that was fitted without its row, or the ratios would be too small.
func FitErrorModel(x graph.Matrix, predictions, sizes []float64, design resample.Design, random *rand.Rand) ErrorModel {
	sample := stats.Sample(x.Rows, maxRows, random)
	model := ErrorModel{Steps: boost(x, predictions, sizes, sample), Ratios: NewQuantiles(sizes)}
	if model.Steps == nil {
		return model
	}
	// Forward folds would leave the earliest rows without a ratio, so spans of time serve as groups.
	units, _ := design.Select(sample).Units()
	var ratios []float64
	for _, fold := range (resample.Design{Rows: len(sample), Groups: units}).Folds(crossFits, random) {
		without := ErrorModel{Steps: boost(x, predictions, sizes, stats.Gather(sample, fold.Train()))}
		for _, row := range stats.Gather(sample, fold.Held) {
			ratios = append(ratios, sizes[row]/without.Scale(x, row, predictions[row]))
		}
	}
	if ratios == nil {
		return ErrorModel{Ratios: model.Ratios}
	}
	model.Ratios = NewQuantiles(ratios)
	return model
}

// feature is one column's values in the rows that are boosted on.
type feature struct {
	index  int
	values []float64
	rising []int // the rows in the order of their values
	gain   float64
}

func newFeature(index int, values []float64) feature {
	return feature{index: index, values: values, rising: stats.SortedOrder(values)}
}

// boost adds steps for as long as they explain more of the errors' sizes than chance would.
func boost(x graph.Matrix, predictions, sizes []float64, rows []int) []Step {
	ratios := stats.Gather(sizes, rows)
	mean := floats.Sum(ratios) / float64(len(rows))
	if len(rows) < 2*minSideRows || !(mean > 0) {
		return nil
	}
	floats.AddConst(0.02*mean, ratios) // or a few exact predictions would get intervals of no width
	features := []feature{newFeature(predictionFeature, stats.Gather(predictions, rows))}
	for input := 0; input < x.Cols && len(rows)*x.Cols <= maxCells; input++ {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = x.At(row, input)
		}
		f := newFeature(input, values)
		_, f.gain = f.bestStep(ratios)
		features = append(features, f)
	}
	inputPenalty := math.Log(float64(len(features)))
	slices.SortStableFunc(features[1:], func(a, b feature) int { return cmp.Compare(b.gain, a.gain) })
	features = features[:min(len(features), maxFeatures)]

	var steps []Step
	for len(steps) < maxSteps {
		var best Step
		var bestValues []float64
		bestGain := float64(minGain)
		for _, f := range features {
			step, gain := f.bestStep(ratios)
			if f.index != predictionFeature {
				gain -= inputPenalty
			}
			if gain > bestGain {
				best, bestValues, bestGain = step, f.values, gain
			}
		}
		if bestValues == nil {
			break
		}
		steps = append(steps, best)
		for i, value := range bestValues {
			ratios[i] /= best.factor(value)
		}
	}
	return steps
}

// bestStep finds the threshold that best separates large ratios from small ones. Its gain is that in the
// log-likelihood of exponential ratios, n·log(mean) − n₁·log(mean₁) − n₂·log(mean₂).
func (f feature) bestStep(ratios []float64) (best Step, bestGain float64) {
	const maxThresholds = 64
	n, total := float64(len(ratios)), floats.Sum(ratios)
	below, next := 0.0, minSideRows
	for i, row := range f.rising[:len(ratios)-minSideRows] {
		below += ratios[row]
		above := f.values[f.rising[i+1]]
		if i+1 < next || above == f.values[row] {
			continue
		}
		next = i + 1 + len(ratios)/maxThresholds
		count := float64(i + 1)
		low, high := below/count/(total/n), (total-below)/(n-count)/(total/n)
		if gain := -count*math.Log(low) - (n-count)*math.Log(high); gain > bestGain {
			bestGain = gain
			best = Step{f.index, (f.values[row] + above) / 2, math.Pow(low, shrinkage), math.Pow(high, shrinkage)}
		}
	}
	return best, bestGain
}
