package trainers

import (
	"fmt"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// Trace is one step of the delta rule on one row, with every number that working it on paper would give.
type Trace struct {
	Rate    float64       `json:"lr"`
	Inputs  []float64     `json:"inputs"`
	Targets []float64     `json:"targets"`
	Loss    float64       `json:"loss"`
	Layers  [][]UnitTrace `json:"layers"` // the dense layers, from the inputs up
}

// UnitTrace is one unit's part in a [Trace]. Its lists have a weight for each input, and then the bias.
type UnitTrace struct {
	Net        float64   `json:"net"`
	Output     float64   `json:"output"`
	Delta      float64   `json:"delta"` // minus the derivative of the loss by Net
	Weights    []float64 `json:"weights"`
	Changes    []float64 `json:"changes"`
	NewWeights []float64 `json:"new_weights"`
}

// TraceStep works one step of gradient descent on a row of the objective, in float64. It changes no weights.
func TraceStep(o Objective, row int, rate float64, runtime graph.Runtime) (Trace, error) {
	if err := o.check(); err != nil {
		return Trace{}, err
	}
	if row < 0 || row >= o.X.Rows {
		return Trace{}, fmt.Errorf("there is no row %d among %d", row+1, o.X.Rows)
	}
	runtime.Float32 = false
	b := runtime.Builder()
	in := o.batch(b, 1)
	in.factor = b.Const(o.rowWeight(row))
	cost, w := o.cost(b, in), deltaRule(b, o.Layer, o.Loss, in)
	var traced []tracedLayer
	outputs := []*graph.Node{cost}
	for i, layer := range w.stack {
		if dense, ok := layer.(*layers.Dense); ok {
			l := tracedLayer{dense, dense.Net(b, w.signals[i]), w.signals[i+1], w.deltas[i], w.gradients[dense.Weights], w.gradients[dense.Bias]}
			traced, outputs = append(traced, l), append(outputs, l.net, l.output, l.delta, l.byWeights, l.byBias)
		}
	}
	machine, err := runtime.Machine(b, outputs...)
	if err != nil {
		return Trace{}, err
	}
	x, targets := machine.Matrix(in.x), machine.Matrix(in.targets)
	x.CopyRow(0, o.X, row)
	targets.CopyRow(0, o.Targets, row)
	if err := machine.Run(); err != nil {
		return Trace{}, err
	}
	t := Trace{Rate: rate, Inputs: pack(nil, x), Targets: pack(nil, targets), Loss: machine.Matrix(cost).At(0, 0)}
	for _, l := range traced {
		t.Layers = append(t.Layers, l.read(machine.Matrix, rate))
	}
	return t, nil
}

type tracedLayer struct {
	*layers.Dense
	net, output, delta, byWeights, byBias *graph.Node
}

func (l tracedLayer) read(value func(*graph.Node) graph.Matrix, rate float64) []UnitTrace {
	units := make([]UnitTrace, l.Units())
	for j := range units {
		u := UnitTrace{Net: value(l.net).At(0, j), Output: value(l.output).At(0, j), Delta: value(l.delta).At(0, j)}
		u.Weights = append(l.Incoming(j), l.Bias.Data()[j])
		for i, gradient := range pack(nil, value(l.byWeights).Block(0, j, l.Inputs(), 1), value(l.byBias).Block(0, j, 1, 1)) {
			u.Changes, u.NewWeights = append(u.Changes, -rate*gradient), append(u.NewWeights, u.Weights[i]-rate*gradient)
		}
		units[j] = u
	}
	return units
}
