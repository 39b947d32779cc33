package metrics

import (
	"errors"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// Scores say how well a model does on some rows. The parts that do not apply to it are nil, and so is a metric
// that is undefined on those rows. A multi-label classification has the scores of classes, as means over its labels,
// and those of numbers for its probabilities.
type Scores struct {
	Rows int `json:"rows"`
	*ClassScores
	*NumberScores
	*MapScores
	*ReconstructionScores
}

// ClassScores score a classification.
type ClassScores struct {
	Accuracy         float64  `json:"accuracy"`
	BaselineAccuracy float64  `json:"baseline_accuracy"` // of always answering the commonest training class
	BalancedAccuracy *float64 `json:"balanced_accuracy"`
	F1               *float64 `json:"f1"`
	AUC              *float64 `json:"auc"`
	LogLoss          *float64 `json:"log_loss"`
	// Confusion counts the rows of each actual class (first index) by their predicted class.
	Confusion [][]int      `json:"confusion,omitempty"`
	Classes   []ClassScore `json:"classes"`
	Unknown   int          `json:"unknown_class_rows,omitempty"` // rows of classes not seen in training, counted as wrong
}

// MaxClasses is the most classes that get a confusion matrix, which grows as their square, an AUC and a log loss.
const MaxClasses = 1000

// ClassScore scores one class. A fraction of no rows is 0.
type ClassScore struct {
	Label     string  `json:"label"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}

// NumberScores score a regression in the target's units. Over several targets they are means.
type NumberScores struct {
	MSE          float64       `json:"mse"`
	RMSE         float64       `json:"rmse"`
	MAE          float64       `json:"mae"`
	MAPE         *float64      `json:"mape"`          // as a fraction; nil if a target is 0
	R2           float64       `json:"r2"`            // 0 for a target that does not vary
	R            *float64      `json:"r"`             // the correlation of the predictions with the targets
	BaselineRMSE float64       `json:"baseline_rmse"` // of always answering the training mean
	Targets      []TargetScore `json:"targets,omitempty"`
}

// TargetScore scores one of several targets.
type TargetScore struct {
	Name string `json:"name"`
	NumberScores
}

// MapScores score a self-organising map.
type MapScores struct {
	// QuantizationError is the mean distance from a row to its nearest unit, in scaled units.
	QuantizationError float64 `json:"quantization_error"`
	// TopographicError is the fraction of rows whose two nearest units are not neighbours.
	TopographicError float64 `json:"topographic_error"`
}

// Get returns one metric, and whether the scores have it.
func (s Scores) Get(m Metric) (float64, bool) {
	all := map[Metric]*float64{}
	if c := s.ClassScores; c != nil {
		all = map[Metric]*float64{
			Accuracy: &c.Accuracy, BalancedAccuracy: c.BalancedAccuracy, F1: c.F1, AUC: c.AUC, LogLoss: c.LogLoss,
		}
	} else if n := s.NumberScores; n != nil {
		all = map[Metric]*float64{R2: &n.R2, R: n.R, MSE: &n.MSE, RMSE: &n.RMSE, MAE: &n.MAE, MAPE: n.MAPE}
	} else if s.ReconstructionScores != nil {
		all[ReconstructionError] = &s.ReconstructionError
	}
	if all[m] == nil {
		return 0, false
	}
	return *all[m], true
}

// ErrOverflow reports errors whose squares are not finite.
var ErrOverflow = errors.New("the errors are too large to count: check the table for extreme values")

// Scores returns every score that applies to the outcomes.
func (o Outcomes) Scores() (Scores, error) {
	scores := Scores{Rows: o.Predicted.Rows}
	if o.Predicted.Distances != nil {
		scores.Rows, scores.MapScores = o.Predicted.mapScores()
		if scores.Rows == 0 {
			return Scores{}, errors.New("every row is blank in all of the map's inputs")
		}
		if !stats.IsFinite(scores.QuantizationError) {
			return Scores{}, ErrOverflow
		}
		o = o.Select(slices.DeleteFunc(stats.Sequence(o.Predicted.Rows), o.lacksLabel))
	}
	switch {
	case o.Predicted.ReconstructionErrors != nil:
		scores.ReconstructionScores = o.reconstructionScores()
		if !stats.IsFinite(scores.ReconstructionError) {
			return Scores{}, ErrOverflow
		}
	case o.Actual.Classes != nil && o.Predicted.Classes != nil:
		scores.ClassScores = o.classScores()
	case o.Actual.Values != nil && o.Predicted.Values != nil:
		scores.NumberScores = o.numberScores()
		if !stats.IsFinite(scores.MSE + scores.BaselineRMSE + scores.R2) {
			return Scores{}, ErrOverflow
		}
		if o.IsMultiLabel() {
			scores.ClassScores = o.labelScores()
		}
	}
	return scores, nil
}

// lacksLabel reports whether a map's row is without a known target, or has no prediction of a number.
func (o Outcomes) lacksLabel(row int) bool {
	if o.Actual.Classes != nil {
		return o.Actual.Classes[row] < 0
	}
	return slices.ContainsFunc(rowsOf(o.Actual.Values, o.Actual.Rows, row, row+1), math.IsNaN) ||
		slices.ContainsFunc(rowsOf(o.Predicted.Values, o.Predicted.Rows, row, row+1), math.IsNaN)
}

// mapScores also counts the rows that have a unit.
func (p Predictions) mapScores() (placed int, scores *MapScores) {
	total, misses := 0.0, 0
	for row, distance := range p.Distances {
		if !math.IsNaN(distance) {
			placed++
			total += distance
		}
		if p.TopographicMisses[row] {
			misses++
		}
	}
	return placed, &MapScores{
		QuantizationError: stats.Fraction(total, float64(placed)),
		TopographicError:  stats.Fraction(misses, placed),
	}
}

func (o Outcomes) overallClassScores() *ClassScores {
	o.Actual.Weights = o.weights() // made once for all the metrics
	return &ClassScores{
		Accuracy:         Accuracy.Score(o),
		BalancedAccuracy: defined(BalancedAccuracy.Score(o)),
		F1:               defined(F1.Score(o)),
		AUC:              defined(AUC.Score(o)),
		LogLoss:          defined(LogLoss.Score(o)),
	}
}

func (o Outcomes) classScores() *ClassScores {
	totals := o.classTotals(o.weights())
	s := o.overallClassScores()
	s.BaselineAccuracy = stats.Fraction(totals.actual[o.commonestClass()], totals.all)
	for class, label := range o.Names {
		s.Classes = append(s.Classes, ClassScore{
			Label:     label,
			Precision: stats.Fraction(totals.correct[class], totals.predicted[class]),
			Recall:    stats.Fraction(totals.correct[class], totals.actual[class]),
		})
		if len(o.Names) <= MaxClasses {
			s.Confusion = append(s.Confusion, make([]int, len(o.Names)))
		}
	}
	for row, actual := range o.Actual.Classes {
		if actual < 0 {
			s.Unknown++
			continue
		}
		s.Classes[actual].Rows++
		if predicted := o.Predicted.Classes[row]; predicted >= 0 && predicted < len(s.Confusion) {
			s.Confusion[actual][predicted]++
		}
	}
	return s
}

func (o Outcomes) numberScores() *NumberScores {
	o.Actual.Weights = o.weights() // made once for all the metrics
	s := &NumberScores{
		MSE:          MSE.Score(o),
		MAE:          MAE.Score(o),
		MAPE:         defined(MAPE.Score(o)),
		R2:           R2.Score(o),
		R:            defined(R.Score(o)),
		BaselineRMSE: RMSE.Score(o.Trivial()),
	}
	s.RMSE = math.Sqrt(s.MSE)
	if len(o.Names) > 1 {
		for k, name := range o.Names {
			s.Targets = append(s.Targets, TargetScore{name, *o.target(k).numberScores()})
		}
	}
	return s
}

func defined(score float64) *float64 {
	if !stats.IsFinite(score) {
		return nil
	}
	return &score
}
