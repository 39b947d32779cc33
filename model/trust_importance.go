package model

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

// Importance is how much worse a model does when one input is shuffled among the rows.
type Importance struct {
	Input  string  `json:"input"`
	Drop   float64 `json:"drop"`   // in accuracy, or in R²
	Spread float64 `json:"spread"` // its standard deviation over the shuffles
}

// ErrTooWide is the reason that [Model.Importance] gives up on a model.
var ErrTooWide = errors.New("the model is too large to measure the importance of each input in a few seconds")

const (
	// The work of importance is inputs × shuffles × rows × weights. It aims at the first figure, and never passes the second.
	usualImportanceWork, mostImportanceWork = 1e10, 1e11
	leastShuffles, mostShuffles             = 2, 10
	leastImportanceRows, mostImportanceRows = blockRows, 20 * blockRows
)

// Importance measures each input by permutation on the labelled rows of the table, or on a sample of many, and lists
// the most important first. An input of categories is shuffled as a whole. Inputs that say the same thing share the
// credit, so each of them may seem idle.
func (m *Model) Importance(t *table.Table) ([]Importance, error) {
	if m.isMap() {
		return nil, settings.Errorf("a map is not trained to predict, so its inputs have no importance")
	}
	rows, err := scorableRows(m.Preparation, t)
	if err != nil {
		return nil, err
	}
	size, shuffles, err := m.importanceEffort(len(rows))
	if err != nil {
		return nil, err
	}
	random := m.Options.Random("importance")
	e, err := encode(m.Preparation, t, pick(rows, random.Perm(len(rows))[:size]), m.Options.Runtime())
	if err != nil {
		return nil, err
	}
	intact, err := m.score(e)
	if err != nil {
		return nil, err
	}
	all, drops, first := make([]Importance, len(m.Preparation.Inputs)), make([]float64, shuffles), 0
	for i, input := range m.Preparation.Inputs {
		columns := e.x.Block(0, first, size, input.Width())
		original := columns.Select(count(size))
		for k := range drops {
			columns.Gather(original, random.Perm(size))
			shuffled, err := m.score(e)
			if err != nil {
				return nil, err
			}
			drops[k] = intact.headline() - shuffled.headline()
		}
		columns.CopyFrom(original)
		all[i].Input, first = input.Name, first+input.Width()
		all[i].Drop, all[i].Spread = stat.MeanStdDev(drops, nil)
	}
	slices.SortStableFunc(all, func(a, b Importance) int { return cmp.Compare(b.Drop, a.Drop) })
	return all, nil
}

// importanceEffort spends the work on rows first, and then on shuffles.
func (m *Model) importanceEffort(available int) (rows, shuffles int, err error) {
	const overhead = 500 // of reading and scoring a row's answer, in multiplications
	classes := float64(min(len(m.Preparation.Classes()), MaxConfusion))
	perRow := float64(len(m.Preparation.Inputs)) * (float64(m.Size()) + overhead + classes*classes/8)
	if perRow*leastShuffles*leastImportanceRows > mostImportanceWork {
		return 0, 0, ErrTooWide
	}
	affordable := int(math.Min(usualImportanceWork/perRow, mostShuffles*mostImportanceRows))
	rows = min(available, mostImportanceRows, max(affordable/leastShuffles, leastImportanceRows))
	return rows, min(max(affordable/max(rows, blockRows), leastShuffles), mostShuffles), nil
}

// Size counts the network's parameters.
func (m *Model) Size() (weights int) {
	for _, p := range m.Network.Params() {
		weights += len(p.Data())
	}
	return weights
}

// headline is the accuracy, or R².
func (s Scores) headline() float64 {
	if s.ClassScores != nil {
		return s.Accuracy
	}
	return s.R2
}
