package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/model/internal/validation"
	"github.com/gnn/gnn/table"
)

// Importance is how much worse a model does when one input is shuffled among the rows.
type Importance struct {
	Input  string  `json:"input"`
	Drop   float64 `json:"drop"`   // how much worse the model's metric gets
	Spread float64 `json:"spread"` // its standard deviation over the shuffles
}

// ErrNoImportance wraps the reasons that [Model.Importance] gives up on a model that is otherwise sound.
var ErrNoImportance = errors.New("the importance of the inputs was not measured")

const (
	// The work of importance is inputs × shuffles × rows × weights. It aims at the first figure, which takes about
	// a second, and never passes the second.
	usualImportanceWork = 1e10
	maxImportanceWork   = 1e11

	minShuffles, maxShuffles             = 2, 10
	minImportanceRows, maxImportanceRows = method.BlockRows, 20 * method.BlockRows
)

// Importance measures each input by permutation on the labelled rows of the table, or on a sample of many, and lists
// the most important first. An input of categories is shuffled as a whole. Inputs that say the same thing share the
// credit, so each of them may seem idle.
func (m *Model) Importance(t *table.Table) ([]Importance, error) {
	if err := m.checkWith(t); err != nil {
		return nil, err
	}
	if !m.IsSupervised() {
		return nil, settings.Errorf("a map or an autoencoder is not trained to predict, so its inputs have no importance")
	}
	rows, weights, err := validation.ScorableRows(m.Preparation, t, m.scoring.RowWeights)
	if err != nil {
		return nil, err
	}
	size, shuffles, err := m.importanceEffort(len(rows))
	if err != nil {
		return nil, err
	}
	random := m.Options.Random("importance")
	rows = stats.Gather(rows, stats.Sample(len(rows), size, random))
	e, err := method.Encode(m.Preparation, t, rows, m.Options.Runtime())
	if err != nil {
		return nil, err
	}
	e.Weights = stats.Gather(weights, rows)
	metric := m.Metric()
	score := func() (float64, error) {
		outcomes, err := m.sharedPredictor().Outcomes(e, m.Baseline)
		if err != nil {
			return 0, err
		}
		if score := metric.Score(outcomes); !math.IsNaN(score) && !math.IsInf(score, 0) {
			return score, nil
		}
		return 0, fmt.Errorf("%w: the %s is undefined on these rows", ErrNoImportance, metric.Label())
	}
	intact, err := score()
	if err != nil {
		return nil, err
	}
	all, drops := make([]Importance, len(m.Preparation.Inputs)), make([]float64, shuffles)
	first := 0
	for i, input := range m.Preparation.Inputs {
		columns := e.X.Block(0, first, size, input.Width())
		first += input.Width()
		original := columns.Select(stats.Sequence(size))
		for k := range drops {
			columns.Gather(original, random.Perm(size))
			shuffled, err := score()
			if err != nil {
				return nil, err
			}
			drops[k] = metric.Gain(intact, shuffled)
		}
		columns.CopyFrom(original)
		all[i].Input = input.Name
		all[i].Drop, all[i].Spread = stat.MeanStdDev(drops, nil)
	}
	slices.SortStableFunc(all, func(a, b Importance) int { return cmp.Compare(b.Drop, a.Drop) })
	return all, nil
}

// importanceEffort spends the work on rows first, and then on shuffles.
func (m *Model) importanceEffort(available int) (rows, shuffles int, err error) {
	const costOfOutput = 250 // of reading and scoring one output, in multiplications
	work := method.Work(m.Network, m.Preparation.Width())
	perRow := float64(len(m.Preparation.Inputs)) * float64(work+costOfOutput*(1+m.Preparation.Outputs()))
	if perRow*minShuffles*minImportanceRows > maxImportanceWork {
		return 0, 0, fmt.Errorf("%w: the model is too large to do that in a few seconds", ErrNoImportance)
	}
	affordable := int(math.Min(usualImportanceWork/perRow, maxShuffles*maxImportanceRows))
	rows = min(available, maxImportanceRows, max(affordable/minShuffles, minImportanceRows))
	shuffles = affordable / max(rows, method.BlockRows)
	return rows, min(max(shuffles, minShuffles), maxShuffles), nil
}
