package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

// Errors hold, for each target of a regression, the sizes of the errors on unseen rows, in rising order and in
// the target's units. Of more than 999 rows they hold the quantiles, which give the same intervals.
type Errors [][]float64

const mostErrors = 999

// ErrNoErrors is the reason that a model has no intervals.
var ErrNoErrors = errors.New("the model was tested on no rows but its own, so it cannot tell how far off it is")

// Margins returns for each target the half-width of a conformal interval: the true value of a new row lies that
// close to its prediction with the given probability, if the row is drawn as the training rows were.
func (m *Model) Margins(level float64) ([]float64, error) {
	if err := m.checkIntervals(); err != nil {
		return nil, err
	}
	return m.Errors.Margins(level)
}

// Margins returns the ⌈(n + 1)·level⌉-th of each target's n errors.
func (e Errors) Margins(level float64) ([]float64, error) {
	switch {
	case !(level > 0 && level <= mostErrors/(mostErrors+1.0)):
		return nil, settings.Errorf("an interval's level must be above 0 and at most 0.999, such as 0.9, not %v", level)
	case len(e) == 0:
		return nil, ErrNoErrors
	}
	rank := conformalRank(len(e[0]), level)
	if rank > len(e[0]) {
		return nil, fmt.Errorf("an interval of %v needs the errors of %.0f unseen rows, and there are %d: ask for a lower level",
			level, math.Ceil(level/(1-level)-1e-6), len(e[0]))
	}
	margins := make([]float64, len(e))
	for k := range e {
		margins[k] = e[k][rank-1]
	}
	return margins, nil
}

// conformalRank allows for rounding: 10 × 0.9 is not to count as more than 9.
func conformalRank(n int, level float64) int { return max(1, int(math.Ceil(float64(n+1)*level-1e-9))) }

// ErrorsOn returns the errors on the labelled rows of a table, which the model must not have trained on.
func (m *Model) ErrorsOn(t *table.Table) (Errors, error) {
	if err := m.checkIntervals(); err != nil {
		return nil, err
	}
	rows, err := scorableRows(m.Preparation, t)
	if err != nil {
		return nil, err
	}
	e, err := encode(m.Preparation, t, rows, m.Options.Runtime())
	if err != nil {
		return nil, err
	}
	answers, err := m.answer(e.x)
	if err != nil {
		return nil, err
	}
	return m.errorsOf(e, answers), nil
}

func (m *Model) checkIntervals() error {
	if m.isMap() {
		return settings.Errorf("a map gives no intervals: train an mlp or an rbf network")
	} else if m.Preparation.Task != table.Regress {
		return settings.Errorf("intervals are for a target of numbers, and this model predicts classes")
	}
	return nil
}

func (m *Model) isMap() bool {
	_, isMap := m.Network.(topology)
	return isMap
}

// vouch scores answers for unseen rows, and keeps their errors.
func (m *Model) vouch(truth examples, answers Answers) (*Scores, error) {
	scores, err := m.scoreAnswers(truth, answers)
	if err == nil && m.checkIntervals() == nil {
		m.Errors = m.errorsOf(truth, answers)
	}
	return &scores, err
}

func (m *Model) errorsOf(truth examples, answers Answers) Errors {
	all := make(Errors, len(m.Preparation.Targets))
	for k, target := range m.Preparation.Targets {
		sizes := make([]float64, answers.rows)
		for row := range sizes {
			sizes[row] = math.Abs(answers.Values[row*len(all)+k] - target.Restore(truth.y.At(row, k)))
		}
		slices.Sort(sizes)
		all[k] = make([]float64, min(len(sizes), mostErrors))
		for i := range all[k] {
			all[k][i] = sizes[conformalRank(len(sizes), float64(i+1)/float64(len(all[k])+1))-1]
		}
	}
	return all
}

func (e Errors) check(p *table.Preparation) error {
	faulty := func(sizes []float64) bool {
		return len(sizes) == 0 || len(sizes) != len(e[0]) || sizes[0] < 0 || !slices.IsSorted(sizes)
	}
	if len(e) > 0 && (len(e) != len(p.Targets) || slices.ContainsFunc(e, faulty)) {
		return errors.New("its errors do not fit its targets")
	}
	return nil
}

// truth returns the targets of some of the table's rows. Those of a map are left out: its trials predict none.
func (j *job) truth(m *Model, rows []int) (e examples, err error) {
	if m.isMap() {
		return e, nil
	}
	y, labels, err := j.preparation.EncodeTargets(j.table, rows)
	if e.labels = labels; y != nil {
		e.y = graph.View(y)
	}
	return e, err
}
