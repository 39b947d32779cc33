package model

import (
	"cmp"
	"math"

	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// A table of fewer rows cannot spare any for validation, and a score on so few would be mostly noise.
const rowsForValidation = 1000

// chooseForTable fills in what must be known before the rows are encoded.
func (m *MLP) chooseForTable(j *job) error {
	rows := len(j.usable)
	if m.Trainer == "" {
		m.recommend(j)
	}
	m.chooseOutput(j.schema.Task)
	if !m.takesBatches() {
		m.Batch = cmp.Or(m.Batch, FullBatch)
	}
	scale, dtype, validation := "standard", "float64", 0.0
	if lo, hi := m.Output.Range(); j.schema.Task != table.Classify && !math.IsInf(lo, 0) {
		if scale = "0.1:0.9"; lo == -hi {
			scale = "-0.9:0.9"
		}
	}
	if m.Trainer == trainers.Adam || m.takesBatches() && rows >= rowsForValidation {
		dtype = "float32"
	}
	switch {
	case j.Validation != nil || j.ValidationTable != nil:
	case m.Patience != nil && rows < rowsForValidation:
		validation = 0.2
	case m.Patience != nil || rows >= rowsForValidation && m.Goal == nil && m.Trainer != trainers.BR:
		validation = 0.1
	case rows < rowsForValidation:
		j.note("%d rows are too few to spare any for validation, so all were trained on; gnn tune mlp gives a cross-validated score", rows)
	}
	j.defaults(scale, dtype, validation)
	return nil
}

func (m *MLP) chooseOutput(task table.Task) {
	switch {
	case task == table.Classify:
		m.Output = cmp.Or(m.Output, layers.Softmax)
	case m.Loss == trainers.CrossEntropy:
		m.Output = cmp.Or(m.Output, layers.Logsig)
	default:
		m.Output = cmp.Or(m.Output, layers.Linear)
	}
	if m.Output == layers.Softmax && !m.leastSquares() {
		m.Loss = cmp.Or(m.Loss, trainers.CrossEntropy)
	}
	m.Loss = cmp.Or(m.Loss, trainers.MSE)
}

// recommend chooses the trainer, and the regularisation and schedule that go with it.
func (m *MLP) recommend(j *job) {
	if m.Momentum != nil {
		m.Trainer = trainers.GD
		return
	}
	m.Trainer = trainers.Adam
	m.RateSchedule = cmp.Or(m.RateSchedule, trainers.OneCycleRate)
}

// chooseForRows fills in the rest.
func (m *MLP) chooseForRows(j *job) {
	rows := j.train.x.Rows
	if m.Hidden == nil {
		if m.Hidden = (Sizes{10}); m.Trainer == trainers.Adam {
			m.Hidden = Sizes{128, 128}
		}
	}
	if len(m.Hidden) > 0 && m.Trainer == trainers.Adam {
		m.Activation = cmp.Or(m.Activation, layers.ReLU)
	} else if len(m.Hidden) > 0 {
		m.Activation = cmp.Or(m.Activation, layers.Tansig)
	}
	if m.trainerIs(trainers.GDM, trainers.GDX) {
		m.Momentum = cmp.Or(m.Momentum, new(0.9))
	}
	m.Batch = cmp.Or(m.Batch, Batch(min(32, rows)))
	if m.hasRate() {
		m.Rate = cmp.Or(m.Rate, 0.003)
	}
	m.Epochs = cmp.Or(m.Epochs, 100)
	if j.held.x.Rows > 0 {
		m.Patience = cmp.Or(m.Patience, new(0))
	}
}
