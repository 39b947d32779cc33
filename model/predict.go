package model

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/table"
)

// Prediction is a model's answer for one row. Indices count from 0, and are −1 where the model has none.
type Prediction struct {
	Values        []float64 // of a regression: one for each target, in its own units
	Label         string    // of a classification: the class, as it was written
	Class         int       // the label's index in the preparation's classes
	Probabilities []float64 // for each class, if the network gives them

	Unit, RunnerUp int     // of a map: the nearest unit and the second nearest
	Cluster        int     // the nearest unit's cluster
	Distance       float64 // to the nearest unit, in scaled units
}

// Predict returns a prediction for each row of the table, whose columns are matched by name.
func (m *Model) Predict(t *table.Table) ([]Prediction, error) {
	predictions := make([]Prediction, t.Rows())
	var numbers []float64
	keep := func(values []float64) []float64 {
		numbers = append(numbers, values...)
		return slices.Clip(numbers[len(numbers)-len(values):])
	}
	err := m.PredictEach(t, func(row int, p *Prediction) error {
		if row == 0 {
			numbers = make([]float64, 0, len(predictions)*(len(p.Values)+len(p.Probabilities)))
		}
		predictions[row] = *p
		predictions[row].Values, predictions[row].Probabilities = keep(p.Values), keep(p.Probabilities)
		return nil
	})
	return predictions, err
}

// PredictEach calls visit with the prediction for each row in turn. The prediction is valid until visit returns.
func (m *Model) PredictEach(t *table.Table, visit func(row int, p *Prediction) error) error {
	if _, err := m.Preparation.Raw(t); err != nil {
		return err
	}
	for rows := range slices.Chunk(count(t.Rows()), blockRows*max(1, encodedCells/blockRows/m.Preparation.Width())) {
		x, err := m.Preparation.Encode(t, rows, m.Options.Runtime().Dtype())
		if err == nil {
			err = m.each(graph.View(x), func(i int, p *Prediction) error { return visit(rows[i], p) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// About this many cells are encoded at a time, as a short column of text may turn into a thousand inputs.
const encodedCells = 1 << 20

// PredictRow predicts from one value for each of Preparation.Inputs, in the user's units: a category is given
// as its index, and a blank as NaN. It allocates nothing when the same prediction is passed again.
func (m *Model) PredictRow(inputs []float64, into *Prediction) error {
	if len(inputs) != len(m.Preparation.Inputs) {
		return fmt.Errorf("the model takes %d inputs, not %d", len(m.Preparation.Inputs), len(inputs))
	}
	p, err := m.predictor(&m.predictors.single, 1)
	if err != nil {
		return err
	}
	m.Preparation.EncodeRow(inputs, p.encoded)
	p.x.WriteRow(0, p.encoded)
	if err = p.machine.Run(); err == nil {
		p.read(0, into)
	}
	m.predictors.single.Put(p)
	return err
}

// Blocks of this many rows keep the kernels busy and stay in the cache.
const blockRows = 240

// each predicts from encoded rows.
func (m *Model) each(x graph.Matrix, visit func(row int, p *Prediction) error) error {
	p, err := m.predictor(&m.predictors.block, blockRows)
	if err != nil {
		return err
	}
	defer m.predictors.block.Put(p)
	var prediction Prediction
	for start := 0; start < x.Rows; start += blockRows {
		rows := min(blockRows, x.Rows-start)
		p.x.CopyFrom(x.Block(start, 0, rows, x.Cols))
		if err := p.machine.Run(); err != nil {
			return err
		}
		for i := range rows {
			p.read(i, &prediction)
			if err := visit(start+i, &prediction); err != nil {
				return err
			}
		}
	}
	return nil
}

// predictors are idle machines, so that each goroutine has its own and none is compiled twice.
type predictors struct{ single, block sync.Pool }

// predictor is a model's graph, compiled for a number of rows.
type predictor struct {
	machine graph.Machine
	targets []table.Feature
	classes []string
	encoded []float64

	x, values, class, probabilities, unit, runnerUp, cluster, distance graph.Matrix
}

func (m *Model) predictor(pool *sync.Pool, rows int) (*predictor, error) {
	if p, idle := pool.Get().(*predictor); idle {
		return p, nil
	}
	b, x, out := m.Graph(rows)
	machine, err := m.Options.Runtime().Machine(b, out.Nodes()...)
	if err != nil {
		return nil, err
	}
	at := machine.Matrix
	return &predictor{
		machine: machine, targets: m.Preparation.Targets, classes: m.Preparation.Classes(), encoded: make([]float64, m.Preparation.Width()),
		x: at(x), values: at(out.Values), class: at(out.Class), probabilities: at(out.Probabilities),
		unit: at(out.Unit), runnerUp: at(out.RunnerUp), cluster: at(out.Cluster), distance: at(out.Distance),
	}, nil
}

// Nodes returns the outputs that are not nil.
func (o Outputs) Nodes() []*graph.Node {
	all := []*graph.Node{o.Values, o.Class, o.Probabilities, o.Unit, o.RunnerUp, o.Cluster, o.Distance}
	return slices.DeleteFunc(all, func(n *graph.Node) bool { return n == nil })
}

func (p *predictor) read(row int, into *Prediction) {
	into.Values = readRow(&p.values, row, into.Values)
	for k, scaled := range into.Values {
		into.Values[k] = p.targets[k].Restore(scaled)
	}
	into.Probabilities = readRow(&p.probabilities, row, into.Probabilities)
	into.Label, into.Class = "", readIndex(&p.class, row)
	if into.Class >= 0 && into.Class < len(p.classes) {
		into.Label = p.classes[into.Class]
	}
	into.Unit, into.RunnerUp, into.Cluster = readIndex(&p.unit, row), readIndex(&p.runnerUp, row), readIndex(&p.cluster, row)
	if into.Distance = 0; p.distance.Rows > 0 {
		into.Distance = p.distance.At(row, 0)
	}
}

func readRow(m *graph.Matrix, row int, into []float64) []float64 {
	into = slices.Grow(into[:0], m.Cols)[:m.Cols]
	if m.Cols > 0 {
		m.ReadRow(row, into)
	}
	return into
}

func readIndex(m *graph.Matrix, row int) int {
	if m.Rows > 0 && m.At(row, 0) >= 0 {
		return int(m.At(row, 0))
	}
	return -1
}
