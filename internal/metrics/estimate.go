package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/internal/stats"
)

// Score returns the metric of the outcomes. It is NaN where the metric is undefined, as AUC is for rows of one class.
func (m Metric) Score(o Outcomes) float64 { return m.scorer(o)(o.weights()) }

func (m Metric) scorer(o Outcomes) scorer {
	d := m.definition()
	if o.IsMultiLabel() && d.kind == Classes {
		return m.overLabels(o)
	}
	if d.prepare == nil || d.needsProbabilities && o.Predicted.Probabilities == nil {
		return func([]float64) float64 { return math.NaN() }
	}
	return d.prepare(o)
}

// Gain returns by how much the first score is better than the second.
func (m Metric) Gain(score, over float64) float64 {
	if m.IsError() {
		return over - score
	}
	return score - over
}

// Blocks is the most blocks of rows that a [Jackknife] leaves out in turn.
const Blocks = 30

// Jackknife holds a score, and the same score with each block of rows left out in turn. That gives a standard error
// for any metric, and for the difference between two models on the same rows.
type Jackknife struct {
	Score   float64
	Without [Blocks]float64 // NaN for a block that has no rows, or without which the metric is undefined

	metric   Metric
	minError float64 // the standard error that so few observations leave, however alike they are
}

// Jackknife scores the outcomes. Row i is in the unit units[i], and rows of one unit count as one observation.
// The units must be numbered at random, or be at most [Blocks] in number.
func (m Metric) Jackknife(o Outcomes, units []int) Jackknife {
	score, weights := m.scorer(o), o.weights()
	j := Jackknife{Score: score(weights), metric: m, minError: m.minError(o, units)}
	remaining := make([]float64, len(weights))
	for block := range j.Without {
		copy(remaining, weights)
		empty := true
		for row, unit := range units {
			if unit%Blocks == block {
				remaining[row], empty = 0, false
			}
		}
		j.Without[block] = math.NaN()
		if !empty {
			j.Without[block] = score(remaining)
		}
	}
	return j
}

// minError bounds the standard error of a score of classes from below. A perfect score on n observations still leaves
// room for a mistake in about 1/(n + 2) of new ones. In a mean over the classes, each has its own n.
func (m Metric) minError(o Outcomes, units []int) float64 {
	if m.Kind() != Classes || m.IsError() || len(units) == 0 {
		return 0
	}
	countedIn, counts := make([]int, slices.Max(units)+1), 0
	countDistinct := func(units []int) (distinct float64) {
		counts++
		for _, unit := range units {
			if countedIn[unit] != counts {
				countedIn[unit] = counts
				distinct++
			}
		}
		return distinct
	}
	overall := 1 / (countDistinct(units) + 2)
	if !m.definition().perClass || o.IsMultiLabel() {
		return overall
	}
	unitsByClass := make([][]int, len(o.Names))
	for row, class := range o.Actual.Classes {
		if class >= 0 {
			unitsByClass[class] = append(unitsByClass[class], units[row])
		}
	}
	var errors []float64
	for _, own := range unitsByClass {
		if own != nil {
			errors = append(errors, 1/(countDistinct(own)+2))
		}
	}
	return max(overall, stats.Fraction(floats.Norm(errors, 2), float64(len(errors))))
}

// StandardError returns the standard error of the score.
func (j Jackknife) StandardError() float64 { return max(jackknifeError(j.Without[:]), j.minError) }

// Gain returns by how much the score is better than another of the same rows, and the standard error of that.
func (j Jackknife) Gain(over Jackknife) (gain, standardError float64) {
	gains := make([]float64, Blocks)
	for block := range gains {
		gains[block] = j.Without[block] - over.Without[block]
	}
	return j.metric.Gain(j.Score, over.Score), jackknifeError(gains)
}

// jackknifeError is √((n − 1)/n · Σ(xᵢ − x̄)²) over the values that are defined.
func jackknifeError(values []float64) float64 {
	defined := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(defined) < 2 {
		return 0
	}
	return math.Sqrt(float64(len(defined)-1) * stat.PopVariance(defined, nil))
}

// Estimate is what to expect of a model on new rows.
type Estimate struct {
	Metric   Metric  `json:"metric"`
	Score    float64 `json:"score"`
	Spread   float64 `json:"spread"`   // the standard error of the score
	Baseline float64 `json:"baseline"` // the score of the commonest class, or of the mean
	// Skill says that the score beats the baseline by more than chance would. It is false for a map.
	Skill bool `json:"skill"`
}

// A claim of skill takes this many standard errors.
const skillStandardErrors = 2

// Estimate scores held-out rows, and judges the score against the baseline's. The units are as for [Metric.Jackknife].
// Standard errors are multiplied by the correction, which is 1 unless the rows come from a cross-validation.
func (m Metric) Estimate(o Outcomes, units []int, correction float64, random *rand.Rand) Estimate {
	own := m.Jackknife(o, units)
	e := Estimate{Metric: m, Score: own.Score, Spread: correction * own.StandardError()}
	if m.Kind() == Classes && !m.IsError() {
		e.Spread = min(e.Spread, 0.5) // no score between 0 and 1 can vary more
	}
	if m.Kind() == Maps || m.Kind() == Reconstructions {
		return e
	}
	beats := func(other Jackknife) bool {
		gain, noise := own.Gain(other)
		return gain > skillStandardErrors*correction*max(noise, own.minError)
	}
	trivial := m.Jackknife(o.Trivial(), units)
	e.Baseline, e.Skill = trivial.Score, beats(trivial)
	if e.Skill && m.definition().beatableWithoutInputs {
		o.Predicted = o.Predicted.Select(random.Perm(o.Predicted.Rows))
		e.Skill = beats(m.Jackknife(o, units))
	}
	return e
}

// IsDefined reports whether the estimate's numbers are all finite.
func (e Estimate) IsDefined() bool { return stats.IsFinite(e.Score + e.Spread + e.Baseline) }
