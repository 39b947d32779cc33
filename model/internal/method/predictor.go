package method

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/metrics"
	"github.com/gnn/gnn/model/internal/conformal"
	"github.com/gnn/gnn/table"
)

// Prediction is a model's answer for one row. Indices count from 0, and are −1 where the model has none.
type Prediction struct {
	Values []float64 // of a regression: one for each target, in its own units
	// ErrorScales say, for each of the values, how large an error to expect on this row beside a typical one.
	// They set the widths of intervals, and are empty if all rows get one width.
	ErrorScales []float64
	// Present says, in a multi-label classification, which labels are predicted. Values are then their probabilities.
	Present []bool

	Label         string    // of a classification: the class, as it was written
	Class         int       // the label's index in the preparation's classes
	Probabilities []float64 // for each class

	Unit, RunnerUp int     // of a map: the nearest unit and the second nearest
	Cluster        int     // the nearest unit's cluster
	Distance       float64 // to the nearest unit, in scaled units

	ReconstructionError float64 // of an autoencoder: the mean squared error over the scaled inputs
	Anomaly             bool    // whether that is above the model's threshold
}

// BlockRows is the number of rows that are predicted at a time. It keeps the kernels busy and stays in the cache.
const BlockRows = 240

// Predictor runs a network's graph. It is safe to use from many goroutines, and must not be changed once used.
type Predictor struct {
	Network     Network
	Preparation *table.Preparation
	Runtime     graph.Runtime
	Calibration Calibration
	ErrorModels []conformal.ErrorModel // for each target; may be nil

	// Threshold, unless it is 0, is the probability from which the class Positive is predicted in place of the other,
	// or from which each label of a multi-label classification is.
	Threshold float64
	Positive  int

	// Idle machines, so that each goroutine has its own and none is compiled twice.
	single, block sync.Pool
}

// Graph builds the graph that predicts from the given number of encoded rows.
func (p *Predictor) Graph(rows int) (b *graph.Builder, x *graph.Node, outputs Outputs) {
	b = p.Runtime.Builder()
	x = b.Input("x", rows, p.Preparation.Width())
	return b, x, p.Calibration.addTo(b, p.Network.Outputs(b, x))
}

// Row predicts from one row of raw inputs. It allocates nothing when the same prediction is passed again.
func (p *Predictor) Row(inputs []float64, into *Prediction) error {
	m, err := p.machine(&p.single, 1)
	if err != nil {
		return err
	}
	defer p.single.Put(m)
	p.Preparation.EncodeRow(inputs, m.encoded)
	m.x.WriteRow(0, m.encoded)
	if err := m.Run(); err != nil {
		return err
	}
	p.read(m, 0, into)
	return nil
}

// Each calls visit with the prediction for each encoded row. The prediction is valid until visit returns.
func (p *Predictor) Each(x graph.Matrix, visit func(row int, prediction *Prediction) error) error {
	m, err := p.machine(&p.block, BlockRows)
	if err != nil {
		return err
	}
	defer p.block.Put(m)
	var prediction Prediction
	for start := 0; start < x.Rows; start += m.x.Rows {
		rows := min(m.x.Rows, x.Rows-start)
		m.x.CopyFrom(x.Block(start, 0, rows, x.Cols))
		if err := m.Run(); err != nil {
			return err
		}
		for i := range rows {
			p.read(m, i, &prediction)
			if err := visit(start+i, &prediction); err != nil {
				return err
			}
		}
	}
	return nil
}

// All returns as much of the predictions for encoded rows as scores need.
func (p *Predictor) All(x graph.Matrix) (metrics.Predictions, error) {
	all := metrics.Predictions{Rows: x.Rows}
	classes := len(p.Preparation.Classes())
	keepsProbabilities := classes > 0 && classes <= metrics.MaxClasses
	if keepsProbabilities {
		what := fmt.Sprintf("scoring %d classes on %d rows", classes, x.Rows)
		if err := memory.Check(12*float64(classes)*float64(x.Rows), what, "use fewer rows"); err != nil {
			return all, err
		}
	}
	grid, isMap := p.Network.(Map)
	err := p.Each(x, func(row int, one *Prediction) error {
		all.Values = slices.Grow(all.Values, (x.Rows-row)*len(one.Values))
		all.Values = append(all.Values, one.Values...)
		if classes > 0 {
			all.Classes = slices.Grow(all.Classes, x.Rows-row)
			all.Classes = append(all.Classes, one.Class)
		}
		if keepsProbabilities && len(one.Probabilities) > 0 {
			all.Probabilities = slices.Grow(all.Probabilities, (x.Rows-row)*classes)
			all.Probabilities = append(all.Probabilities, one.Probabilities...)
		}
		if !isMap && len(p.Preparation.Targets) == 0 {
			all.ReconstructionErrors = append(all.ReconstructionErrors, one.ReconstructionError)
			all.Anomalies = append(all.Anomalies, one.Anomaly)
		}
		if isMap {
			distance := one.Distance
			if one.Unit < 0 {
				distance = math.NaN()
			}
			missed := one.Unit >= 0 && one.RunnerUp >= 0 && !grid.Adjacent(one.Unit, one.RunnerUp)
			all.Distances = append(all.Distances, distance)
			all.TopographicMisses = append(all.TopographicMisses, missed)
		}
		return nil
	})
	return all, err
}

// Outcomes sets the predictions for some examples beside their targets. The baseline is from [Examples.Baseline].
func (p *Predictor) Outcomes(e Examples, baseline []float64) (metrics.Outcomes, error) {
	predicted, err := p.All(e.X)
	targets := DescribeTargets(p.Preparation, baseline)
	if targets.IsMultiLabel() && p.Threshold > 0 {
		targets.LabelThreshold = p.Threshold
	}
	return metrics.Outcomes{Targets: targets, Actual: e.Truth(), Predicted: predicted}, err
}

// machine is the graph, compiled for a number of rows, with the matrices of its input and outputs.
type machine struct {
	graph.Machine
	encoded []float64 // room for one row

	x, values, class, probabilities, unit, runnerUp, cluster, distance graph.Matrix
	reconstructionError, anomaly                                       graph.Matrix
}

func (p *Predictor) machine(pool *sync.Pool, rows int) (*machine, error) {
	if m, idle := pool.Get().(*machine); idle {
		return m, nil
	}
	if limiter, isLimited := p.Network.(RowLimiter); isLimited && rows > 1 {
		rows = min(rows, limiter.MaxRows(p.Preparation.Width()))
	}
	b, x, out := p.Graph(rows)
	m, err := p.Runtime.Machine(b, out.Nodes()...)
	if err != nil {
		return nil, err
	}
	return &machine{
		Machine:       m,
		encoded:       make([]float64, p.Preparation.Width()),
		x:             m.Matrix(x),
		values:        m.Matrix(out.Values),
		class:         m.Matrix(out.Class),
		probabilities: m.Matrix(out.Probabilities),
		unit:          m.Matrix(out.Unit),
		runnerUp:      m.Matrix(out.RunnerUp),
		cluster:       m.Matrix(out.Cluster),
		distance:      m.Matrix(out.Distance),

		reconstructionError: m.Matrix(out.ReconstructionError),
		anomaly:             m.Matrix(out.Anomaly),
	}, nil
}

func (p *Predictor) read(m *machine, row int, into *Prediction) {
	into.Values = readRow(&m.values, row, into.Values)
	for k, scaled := range into.Values {
		target := &p.Preparation.Targets[k]
		into.Values[k] = target.Limit(target.Restore(scaled))
	}
	into.Present = into.Present[:0]
	if p.Preparation.MultiLabel {
		for _, probability := range into.Values {
			into.Present = append(into.Present, probability >= cmp.Or(p.Threshold, defaultLabelThreshold))
		}
	}
	into.ErrorScales = into.ErrorScales[:0]
	for k, model := range p.ErrorModels {
		into.ErrorScales = append(into.ErrorScales, model.Scale(m.x, row, into.Values[k]))
	}
	into.Probabilities = readRow(&m.probabilities, row, into.Probabilities)
	into.Label, into.Class = "", readIndex(&m.class, row)
	if p.Threshold > 0 && !p.Preparation.MultiLabel {
		into.Class = 1 - p.Positive
		if into.Probabilities[p.Positive] >= p.Threshold {
			into.Class = p.Positive
		}
	}
	if classes := p.Preparation.Classes(); into.Class >= 0 && into.Class < len(classes) {
		into.Label = classes[into.Class]
	} else {
		into.Class = -1 // a stored graph can give any number
	}
	into.Unit = readIndex(&m.unit, row)
	into.RunnerUp = readIndex(&m.runnerUp, row)
	into.Cluster = readIndex(&m.cluster, row)
	into.Distance = readNumber(&m.distance, row)
	into.ReconstructionError, into.Anomaly = readNumber(&m.reconstructionError, row), readNumber(&m.anomaly, row) > 0
}

func readNumber(m *graph.Matrix, row int) float64 {
	if m.Rows == 0 {
		return 0
	}
	return m.At(row, 0)
}

func readRow(m *graph.Matrix, row int, into []float64) []float64 {
	into = slices.Grow(into[:0], m.Cols)[:m.Cols]
	for j := range into {
		into[j] = m.At(row, j)
	}
	return into
}

func readIndex(m *graph.Matrix, row int) int {
	if m.Rows > 0 && m.At(row, 0) >= 0 {
		return int(m.At(row, 0))
	}
	return -1
}
