package model

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Model is a trained network with the preparation of its data. Its methods are safe to call from many
// goroutines. Its fields must not be changed once it has predicted.
type Model struct {
	Method      Method             `json:"settings"` // with every choice filled in
	Options     Options            `json:"options"`
	Preparation *table.Preparation `json:"preparation"`
	Network     Network            `json:"network"`
	// Baseline is the trivial prediction: the mean of each scaled target, or the share of each class.
	Baseline []float64 `json:"baseline,omitempty"`
	Training Training  `json:"training"`
	// Errors are those on rows that the network did not train on, for [Model.Margins].
	Errors Errors `json:"errors,omitempty"`

	predictors predictors
}

// Training is the record of how a model was trained.
type Training struct {
	trainers.Result
	Data       string        `json:"-"`    // the table's name
	Duration   time.Duration `json:"-"`    // of the fit alone, without reading, preparing and scoring
	Rows       int           `json:"rows"` // taken from the table, for training or validation
	Analysis   time.Duration `json:"-"`    // of what follows the fit: a map's hits and clusters, or cross-validation
	Train      Scores        `json:"train"`
	Validation *Scores       `json:"validation,omitempty"`
	// CrossValidation scores rows by like networks that were trained without them.
	CrossValidation *Scores  `json:"cross_validation,omitempty"`
	Ignored         []string `json:"ignored,omitempty"` // the columns that were left out
	Notes           []string `json:"-"`
	Warnings        []string `json:"-"`

	// TrainRows and HeldRows say which rows of the table, or of the validation table, served for what.
	TrainRows []int `json:"-"`
	HeldRows  []int `json:"-"`
}

// Train fits a network to the table. If the context ends during training, it returns the best model so far,
// whose Training.Stop is [trainers.StopInterrupted], or the context's error when there is none yet.
//
// If the options leave validation open, Train goes on to cross-validate the network where that is cheap or
// intervals need it. A Validation of 0, or a preset, spares that work.
func Train(ctx context.Context, t *table.Table, method Method, options Options) (*Model, error) {
	method = CopyMethod(method)
	j, err := newJob(t, method, options)
	if err != nil {
		return nil, err
	}
	j.warnOfGiveaways()
	m, err := j.fit(ctx, method)
	if err != nil {
		return nil, err
	}
	var unseen *Unseen
	if options.Validation == nil && options.ValidationTable == nil && j.worthCrossChecking(method) {
		start := time.Now()
		unseen = j.crossCheck(ctx, method)
		m.Options.Validation, m.Training.Analysis = nil, time.Since(start) // left open, so that Flags asks for the same
	}
	if err := j.finish(ctx, m, unseen); err != nil {
		return nil, err
	}
	return m, nil
}

// fit returns a model that can predict, and is not yet analysed or scored.
func (j *job) fit(ctx context.Context, method Method) (*Model, error) {
	start := time.Now()
	network, result, err := method.fit(ctx, j)
	if err != nil {
		return nil, err
	}
	m := &Model{
		Method: method, Options: j.Options, Preparation: j.preparation, Network: network, Baseline: j.baseline(),
		Training: Training{Result: result, Data: j.table.Name, Duration: time.Since(start), Rows: len(j.usable), Ignored: j.schema.Ignored},
	}
	m.Options.ValidationTable, m.Options.Progress, m.Options.Warn = nil, nil, nil
	if !finite(network.Params()) {
		return nil, fmt.Errorf("%w: the weights are not finite", &trainers.DivergedError{Epoch: result.Epochs, Loss: result.Loss})
	}
	return m, nil
}

// finish analyses the model, scores it on its own rows and on any unseen ones, and judges those scores.
func (j *job) finish(ctx context.Context, m *Model, unseen *Unseen) (err error) {
	if a, ok := m.Method.(analyst); ok {
		start := time.Now()
		if err := a.analyse(ctx, j, m.Network); err != nil {
			return err
		}
		m.Training.Analysis = time.Since(start)
	}
	if m.Training.Train, err = m.score(j.train); err != nil {
		return err
	}
	if j.held.x.Rows > 0 {
		answers, err := m.answer(j.held.x)
		if err != nil {
			return err
		}
		if m.Training.Validation, err = m.vouch(j.held, answers); err != nil {
			return err
		}
	}
	if unseen != nil {
		truth, err := j.truth(m, unseen.Rows)
		if err != nil {
			return err
		}
		if m.Training.CrossValidation, err = m.vouch(truth, unseen.Answers); err != nil {
			return err
		}
	}
	j.warnOfScores(m)
	m.Training.TrainRows, m.Training.HeldRows = j.train.rows, j.held.rows
	m.Training.Notes, m.Training.Warnings = j.notes, j.warnings
	return nil
}

// CopyMethod returns a method of the same kind with the same settings.
func CopyMethod(method Method) Method {
	original := reflect.ValueOf(method).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(Method)
}

func (j *job) baseline() []float64 {
	if len(j.preparation.Targets) == 0 {
		return nil
	}
	means := make([]float64, j.preparation.Outputs())
	for _, label := range j.train.labels {
		if label >= 0 {
			means[label] += 1 / float64(len(j.train.labels))
		}
	}
	if y := j.train.y; y.Rows > 0 {
		return momentsByGroup(y, make([]int, y.Rows), 1)[0].means // a map's targets may have blanks
	}
	return means
}

func finite(params []*graph.Param) bool {
	return !slices.ContainsFunc(params, func(p *graph.Param) bool {
		return slices.ContainsFunc(p.Data(), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	})
}

// Flags returns the flags of `gnn train` that make this model again from the same table.
func (m *Model) Flags() []string {
	options := m.Options
	options.Threads = 0
	return append(settings.Flags(m.Method), settings.Flags(options)...)
}

// Findings returns the method's own results, such as a map's clusters, under the keys of the JSON output.
func (m *Model) Findings() map[string]any { return m.Network.findings(m.Preparation) }

// Weights returns the network's parameters under the keys of the JSON output.
// Centres, prototypes and units are in the user's units.
func (m *Model) Weights() map[string]any { return m.Network.weights(m.Preparation) }

// Graph builds the graph that predicts from the given number of encoded rows.
func (m *Model) Graph(rows int) (b *graph.Builder, x *graph.Node, outputs Outputs) {
	b = m.Options.Runtime().Builder()
	x = b.Input("x", rows, m.Preparation.Width())
	return b, x, m.Network.Outputs(b, x)
}
