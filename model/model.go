package model

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model/internal/conformal"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/model/internal/validation"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Model is a trained network with the preparation of its data. Its methods are safe to call from many goroutines.
// Its fields must not be changed once it has predicted.
type Model struct {
	Method      Method             `json:"settings"` // with every choice filled in
	Options     Options            `json:"options"`  // likewise
	Preparation *table.Preparation `json:"preparation"`
	Network     Network            `json:"network"`
	// Baseline is the trivial prediction: the mean of each scaled target, or the fraction of the rows in each class.
	Baseline []float64 `json:"baseline,omitempty"`
	Training Training  `json:"training"`

	// Residuals and ErrorModels size the intervals. Each has an entry for each target of a regression.
	Residuals   []conformal.Quantiles  `json:"errors,omitempty"`
	ErrorModels []conformal.ErrorModel `json:"error_models,omitempty"`
	// Seen keeps resumed training from validating on rows that were trained on.
	Seen *resample.Record `json:"seen,omitempty"`

	scoring       Scoring
	makePredictor sync.Once
	predictor     *method.Predictor
	rowReaders    sync.Pool
}

// clone returns a model that shares this one's parts, and has not yet predicted.
func (m *Model) clone() *Model {
	return &Model{
		Method: m.Method, Options: m.Options, Preparation: m.Preparation, Network: m.Network, Baseline: m.Baseline,
		Training: m.Training, Residuals: m.Residuals, ErrorModels: m.ErrorModels, Seen: m.Seen, scoring: m.scoring,
	}
}

// Training is the record of how a model was trained.
type Training struct {
	trainers.Result
	Data     string        `json:"-"`    // the table's name
	Duration time.Duration `json:"-"`    // of the fit alone, without reading, preparing and scoring
	Analysis time.Duration `json:"-"`    // of what follows the fit: a map's clusters, or cross-validation
	Rows     int           `json:"rows"` // taken from the table, for training or validation

	Train      Scores  `json:"train"`
	Validation *Scores `json:"validation,omitempty"`
	// CrossValidation scores each row by a network that was trained in the same way without it.
	CrossValidation *Scores `json:"cross_validation,omitempty"`
	Test            *Scores `json:"test,omitempty"`
	// Expected is the score to expect on new rows, from the cross-validation or else the validation rows.
	Expected *Expected `json:"expected,omitempty"`
	// Repeats has the result of each seed, if the options ask for several. The model is that of the first.
	Repeats []Repeat `json:"repeats,omitempty"`

	Ignored  []string `json:"ignored,omitempty"` // the columns that were left out
	Trace    *Trace   `json:"-"`                 // the first steps, if the options ask for them
	Notes    []string `json:"-"`
	Warnings []string `json:"-"`

	// TrainRows, HeldRows and TestRows say which rows served for what. The last two are of the validation table or
	// the test table, if there was one.
	TrainRows []int `json:"-"`
	HeldRows  []int `json:"-"`
	TestRows  []int `json:"-"`
	// OutOfFold holds the predictions behind CrossValidation.
	OutOfFold *metrics.Outcomes `json:"-"`

	splits func() []Split
}

// Splits returns an entry for each row of the table, or none if the model was loaded from a file.
func (t *Training) Splits() []Split {
	if t.splits == nil {
		return nil
	}
	return t.splits()
}

// Expected is a score on rows that were not trained on, with its standard error.
type Expected struct {
	metrics.Estimate
	Rows  int                  `json:"rows"`
	Split validation.Splitting `json:"split"`
}

// Split says what one row of the table was used for.
type Split struct {
	Part string // "train", "validation", "test" or "unused"
	Fold int    // that held it out in cross-validation, from 1; 0 if none did
}

var (
	errNoModel = errors.New("there is no model")
	errNoTable = errors.New("there is no table")
)

// check refuses a model that is nil or was not trained.
func (m *Model) check() error {
	if m == nil || m.Method == nil || m.Network == nil || m.Preparation == nil {
		return errNoModel
	}
	return nil
}

// checkWith also refuses a nil table.
func (m *Model) checkWith(t *table.Table) error {
	if t == nil {
		return errNoTable
	}
	return m.check()
}

// Command returns the command of gnn that made this model: "train" and the method's name, or "compare" for a blend.
func (m *Model) Command() []string {
	if _, isBlend := m.Method.(*Blend); isBlend {
		return []string{"compare"}
	}
	return []string{"train", m.Method.Name()}
}

// Flags returns the flags of [Model.Command] that make this model again from the same table.
func (m *Model) Flags() []string {
	if mix, isBlend := m.Method.(*Blend); isBlend {
		return slices.Clone(mix.CompareFlags)
	}
	options := m.Options
	options.Threads = 0
	return append(settings.Flags(m.Method), settings.Flags(options)...)
}

// Findings returns the method's own results, such as a map's clusters, under the keys of the JSON output.
func (m *Model) Findings() map[string]any {
	if network, ok := m.Network.(method.Inspectable); ok {
		return network.Findings(m.Preparation)
	}
	return map[string]any{}
}

// Weights returns the network's parameters under the keys of the JSON output.
// Centres, prototypes and units are in the user's units.
func (m *Model) Weights() map[string]any {
	if network, ok := m.Network.(method.Inspectable); ok {
		return network.UserWeights(m.Preparation)
	}
	return map[string]any{"parameters": method.ListParams(m.Network.Params())}
}

// Size counts the network's parameters.
func (m *Model) Size() int { return method.Size(m.Network) }

// IsMap reports whether the model places rows on a map, and so needs no target.
func (m *Model) IsMap() bool {
	_, isMap := m.Network.(method.Map)
	return isMap
}

// IsAutoencoder reports whether the model reconstructs its inputs, and flags the rows where it cannot.
func (m *Model) IsAutoencoder() bool { return !m.IsMap() && len(m.Preparation.Targets) == 0 }

// IsSupervised reports whether the model was trained to predict a target.
func (m *Model) IsSupervised() bool { return !m.IsMap() && !m.IsAutoencoder() }

// Graph builds the graph that predicts from the given number of encoded rows.
func (m *Model) Graph(rows int) (b *graph.Builder, x *graph.Node, outputs Outputs) {
	return m.newPredictor().Graph(rows)
}

// Checkpoint returns what resumed training needs of the model. It is empty for a nil model.
func (m *Model) Checkpoint() method.Checkpoint {
	if m.check() != nil {
		return method.Checkpoint{}
	}
	options := m.Options
	if options.Validation == nil && m.Training.Rows > m.Training.Train.Rows {
		options.Validation = new(1 - float64(m.Training.Train.Rows)/float64(m.Training.Rows))
	}
	return method.Checkpoint{
		Settings: m.Method, Options: options, Preparation: m.Preparation, Network: m.Network, Seen: m.Seen,
	}
}
