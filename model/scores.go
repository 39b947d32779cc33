package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/table"
)

// Scores say how well a model does on some rows. The parts that do not apply to it are nil.
type Scores struct {
	Rows int `json:"rows"`
	*ClassScores
	*NumberScores
	*MapScores
}

// ClassScores score a classification.
type ClassScores struct {
	Accuracy         float64 `json:"accuracy"`
	BaselineAccuracy float64 `json:"baseline_accuracy"` // of always answering the commonest training class
	// Confusion counts the rows of each actual class (first index) by their predicted class. It is nil past [MaxConfusion] classes.
	Confusion [][]int      `json:"confusion,omitempty"`
	Classes   []ClassScore `json:"classes"`
	Unknown   int          `json:"unknown_class_rows,omitempty"` // rows of classes not seen in training, counted as wrong
}

// MaxConfusion is the most classes that get a confusion matrix, which grows as their square.
const MaxConfusion = 1000

// ClassScore scores one class. A share of no rows is 0.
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
	R2           float64       `json:"r2"`            // 0 for a target that does not vary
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
	// TopographicError is the share of rows whose two nearest units are not neighbours.
	TopographicError float64 `json:"topographic_error"`
}

// Evaluate scores the model on the rows of the table that have a target. A map needs no target.
func (m *Model) Evaluate(t *table.Table) (Scores, error) {
	p := m.Preparation
	rows, err := scorableRows(p, t)
	if m.isMap() && t.Rows() > 0 {
		rows = count(t.Rows())
		if err != nil {
			unlabelled := *p
			unlabelled.Targets = nil
			p = &unlabelled
		}
	} else if err != nil {
		return Scores{}, err
	}
	e, err := encode(p, t, rows, m.Options.Runtime())
	if err != nil {
		return Scores{}, err
	}
	return m.score(e)
}

// Warnings says what a user should know about the rows of a table that [Model.Evaluate] gave these scores.
func (m *Model) Warnings(t *table.Table, scores Scores) ([]string, error) {
	var review table.Review
	if err := m.Preparation.Review(t, &review); err != nil {
		return nil, err
	}
	warnings := review.Warnings()
	if left := t.Rows() - scores.Rows; left > 0 {
		lack := "target"
		if m.isMap() {
			lack = "inputs"
		}
		warnings = append(warnings, fmt.Sprintf("%d of %d rows have no %s and were not scored", left, t.Rows(), lack))
	}
	return warnings, nil
}

// scorableRows returns the rows that have every target.
func scorableRows(p *table.Preparation, t *table.Table) ([]int, error) {
	t, err := p.Match(t)
	if err != nil {
		return nil, err
	}
	var schema table.Schema
	for _, target := range p.Targets {
		column, err := t.Column(target.Name)
		if err != nil {
			return nil, err
		}
		schema.Targets = append(schema.Targets, column.Name)
	}
	rows := t.Labelled(schema)
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows that can be scored", t.Name)
	}
	return rows, nil
}

func (m *Model) score(e examples) (Scores, error) {
	answers, err := m.answer(e.x)
	if err != nil {
		return Scores{}, err
	}
	return m.scoreAnswers(e, answers)
}

// scoreAnswers needs only the targets of the examples.
func (m *Model) scoreAnswers(e examples, a Answers) (Scores, error) {
	scores := Scores{Rows: a.rows}
	isMap := m.isMap()
	if isMap {
		if scores.Rows, scores.MapScores = a.MapScores(); scores.Rows == 0 {
			return Scores{}, errors.New("every row is blank in all of the map's inputs")
		}
		e.y, a.Values = scorable(e.y, a.Values)
	}
	if e.labels != nil {
		scores.ClassScores = m.scoreClasses(e.labels, a.Classes, isMap)
	} else if len(a.Values) > 0 && e.y.Rows > 0 {
		scores.NumberScores = m.scoreNumbers(e, a.Values)
	}
	if !scores.finite() {
		return Scores{}, fmt.Errorf("the errors are too large for %s: check the table for extreme values", m.Options.Dtype)
	}
	return scores, nil
}

// scorable keeps the rows that have both their targets and a prediction. A map's rows may lack either.
func scorable(y graph.Matrix, predicted []float64) (graph.Matrix, []float64) {
	var actual, kept []float64
	for row := range min(y.Rows, len(predicted)) {
		targets, values := graph.Row[float64](y, row), predicted[row*y.Cols:][:y.Cols]
		if !slices.ContainsFunc(targets, math.IsNaN) && !slices.ContainsFunc(values, math.IsNaN) {
			actual, kept = append(actual, targets...), append(kept, values...)
		}
	}
	return graph.ViewSlice(actual, len(actual)/max(y.Cols, 1), y.Cols), kept
}

func (s Scores) finite() bool {
	total := 0.0
	if s.NumberScores != nil {
		total += s.MSE + s.BaselineRMSE + s.R2
	}
	if s.MapScores != nil {
		total += s.QuantizationError
	}
	return !math.IsNaN(total) && !math.IsInf(total, 0)
}

// scoreClasses counts rows of no known class as wrong, or skips them where labels are optional.
func (m *Model) scoreClasses(actual, predicted []int, optional bool) *ClassScores {
	labels := m.Preparation.Classes()
	s := &ClassScores{}
	for _, label := range labels {
		if s.Classes = append(s.Classes, ClassScore{Label: label}); len(labels) <= MaxConfusion {
			s.Confusion = append(s.Confusion, make([]int, len(labels)))
		}
	}
	answered, hits := make([]int, len(labels)), make([]int, len(labels))
	rows, right := 0, 0
	for i, class := range actual {
		if class < 0 && optional {
			continue
		}
		rows++
		if class < 0 {
			s.Unknown++
		} else {
			s.Classes[class].Rows++
		}
		if answer := predicted[i]; answer >= 0 && answer < len(labels) {
			if answered[answer]++; answer == class {
				hits[class]++
			}
			if class >= 0 && s.Confusion != nil {
				s.Confusion[class][answer]++
			}
		}
	}
	for k := range s.Classes {
		s.Classes[k].Precision, s.Classes[k].Recall = share(hits[k], answered[k]), share(hits[k], s.Classes[k].Rows)
		right += hits[k]
	}
	commonest := slices.Index(m.Baseline, slices.Max(m.Baseline))
	s.Accuracy, s.BaselineAccuracy = share(right, rows), share(s.Classes[commonest].Rows, rows)
	return s
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

func (m *Model) scoreNumbers(e examples, predicted []float64) *NumberScores {
	targets := m.Preparation.Targets
	rows, weight := float64(e.y.Rows), 1/float64(len(targets))
	all := &NumberScores{}
	for k, target := range targets {
		var s NumberScores
		var mean, spread, baselineMSE float64
		for row := range e.y.Rows {
			actual := target.Restore(e.y.At(row, k))
			miss, trivialMiss := predicted[row*len(targets)+k]-actual, target.Restore(m.Baseline[k])-actual
			s.MSE += miss * miss / rows
			s.MAE += math.Abs(miss) / rows
			baselineMSE += trivialMiss * trivialMiss / rows
			step := actual - mean // Welford's running variance
			mean += step / float64(row+1)
			spread += step * (actual - mean) / rows
		}
		if s.RMSE, s.BaselineRMSE = math.Sqrt(s.MSE), math.Sqrt(baselineMSE); spread > 0 {
			s.R2 = 1 - s.MSE/spread
		}
		if len(targets) == 1 {
			return &s
		}
		all.Targets = append(all.Targets, TargetScore{target.Name, s})
		all.MSE, all.MAE, all.R2 = all.MSE+weight*s.MSE, all.MAE+weight*s.MAE, all.R2+weight*s.R2
		all.BaselineRMSE = math.Hypot(all.BaselineRMSE, math.Sqrt(weight*baselineMSE))
	}
	all.RMSE = math.Sqrt(all.MSE)
	return all
}
