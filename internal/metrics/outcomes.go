// Package metrics scores predictions against the truth. Its definitions are scikit-learn's.
package metrics

import (
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// Predictions are a model's answers for some rows. Each list goes row by row, and is nil if the model gives none.
type Predictions struct {
	Rows          int
	Classes       []int     // an index into the classes, or −1
	Probabilities []float64 // one for each class
	Values        []float64 // one for each target, in its own units

	Distances         []float64 // of a map: to the nearest unit, or NaN for a row that is all blank
	TopographicMisses []bool    // of a map: whether the two nearest units are not neighbours

	ReconstructionErrors []float64 // of an autoencoder
	Anomalies            []bool
}

// Append adds the rows from start to end of other predictions.
func (p *Predictions) Append(from Predictions, start, end int) {
	p.Rows += end - start
	p.Classes = append(p.Classes, rowsOf(from.Classes, from.Rows, start, end)...)
	p.Probabilities = append(p.Probabilities, rowsOf(from.Probabilities, from.Rows, start, end)...)
	p.Values = append(p.Values, rowsOf(from.Values, from.Rows, start, end)...)
	p.Distances = append(p.Distances, rowsOf(from.Distances, from.Rows, start, end)...)
	p.TopographicMisses = append(p.TopographicMisses, rowsOf(from.TopographicMisses, from.Rows, start, end)...)
	p.ReconstructionErrors = append(p.ReconstructionErrors, rowsOf(from.ReconstructionErrors, from.Rows, start, end)...)
	p.Anomalies = append(p.Anomalies, rowsOf(from.Anomalies, from.Rows, start, end)...)
}

// Select returns the predictions for some of the rows.
func (p Predictions) Select(rows []int) Predictions {
	var selected Predictions
	for _, row := range rows {
		selected.Append(p, row, row+1)
	}
	return selected
}

func rowsOf[T any](cells []T, rows, start, end int) []T {
	width := len(cells) / max(rows, 1)
	return cells[start*width : end*width]
}

// Truth is what some rows really hold. Its lists go row by row, and are nil where they do not apply.
type Truth struct {
	Rows    int
	Classes []int     // −1 for a class that the model does not know
	Values  []float64 // one for each target, in its own units
	Weights []float64 // how much each row counts; nil for all alike
	// Periods number the spans of time of a forward validation. R² and R are then measured within them, as they
	// will be on the rows to come: the drift from one period to the next is no variance for a model to explain.
	Periods []int
}

// Select returns the truth of some of the rows.
func (t Truth) Select(rows []int) Truth {
	selected := Truth{
		Rows:    len(rows),
		Classes: stats.Gather(t.Classes, rows),
		Weights: stats.Gather(t.Weights, rows),
		Periods: stats.Gather(t.Periods, rows),
	}
	for _, row := range rows {
		selected.Values = append(selected.Values, rowsOf(t.Values, t.Rows, row, row+1)...)
	}
	return selected
}

// Targets describe what a model predicts.
type Targets struct {
	// Names are the classes of a classifier, or else the names of the targets.
	Names []string
	// Baseline has, for each name, the fraction of the training rows in the class, or the mean of the target.
	Baseline []float64
	// LabelThreshold is above 0 for a multi-label classification. Each target is then 0 or 1, and its predicted value
	// is a probability, which counts as 1 from this threshold.
	LabelThreshold float64

	isLabel bool // the two classes are the absence and the presence of one such label
}

// IsMultiLabel reports whether the targets are labels that may be true together.
func (t Targets) IsMultiLabel() bool { return t.LabelThreshold > 0 }

// Outcomes set predictions beside the truth.
type Outcomes struct {
	Targets
	Actual    Truth
	Predicted Predictions
}

// Select returns the outcomes of some of the rows.
func (o Outcomes) Select(rows []int) Outcomes {
	return Outcomes{o.Targets, o.Actual.Select(rows), o.Predicted.Select(rows)}
}

// weights returns how much each row counts. It must not be changed.
func (o Outcomes) weights() []float64 {
	if o.Actual.Weights != nil {
		return o.Actual.Weights
	}
	return slices.Repeat([]float64{1}, o.Predicted.Rows)
}

// Trivial returns the outcomes of ignoring the inputs: the commonest class with the training rows' class
// frequencies as its probabilities, or the mean.
func (o Outcomes) Trivial() Outcomes {
	answer := Predictions{Rows: 1}
	if o.Actual.Classes == nil {
		answer.Values = o.Baseline
	} else {
		answer.Classes = []int{o.commonestClass()}
		if o.Predicted.Probabilities != nil {
			answer.Probabilities = o.Baseline
		}
	}
	rows := o.Predicted.Rows
	o.Predicted = Predictions{
		Rows: rows, Classes: repeat(answer.Classes, rows), Probabilities: repeat(answer.Probabilities, rows),
		Values: repeat(answer.Values, rows),
	}
	return o
}

// repeat is [slices.Repeat], except that it keeps nil.
func repeat[T any](row []T, count int) []T {
	if len(row) == 0 {
		return nil
	}
	return slices.Repeat(row, count)
}

func (t Targets) commonestClass() int {
	commonest := 0
	for class, fraction := range t.Baseline {
		if fraction > t.Baseline[commonest] {
			commonest = class
		}
	}
	return commonest
}

// PositiveClass returns the rarer of two classes, or the second if they are equally common.
func (t Targets) PositiveClass() int {
	if t.isLabel {
		return 1
	}
	return 1 - t.commonestClass()
}
