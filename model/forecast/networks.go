package forecast

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/trainers"
)

const (
	leastNetworkRows = 20
	mostNetworkRows  = 1000
	leastNetworkLags = 2
	mostNetworkLags  = 8
	exactFit         = 1e-3 // a linear fit whose errors deviate less leaves nothing to learn
)

// networks learn, from lagged values, the errors of a member's linear fit. Their outputs are bounded,
// so far from the data the linear fit still leads. A nil *networks always gives 0.
type networks struct {
	runtime graph.Runtime
	lags    []int
	layers  []layers.Layer
	scale   float64 // turns the sum of the layers' outputs into an error of the linear fit
}

// fitNetworks returns nil if there are too few rows to learn from, or nothing to learn.
func (j *job) fitNetworks(ctx context.Context, m *member, random *rand.Rand) (*networks, error) {
	n := &networks{runtime: graph.Runtime{Tape: j.Engine == "tape", Threads: 1}, lags: j.Lags}
	if n.lags == nil {
		n.lags = networkLags(m)
	}
	rows := latest(m.rows[min(len(n.lags), len(m.rows)):], mostNetworkRows)
	if len(rows) < leastNetworkRows || m.line.deviation < exactFit {
		return nil, nil
	}
	x, misses := graph.NewMatrix(n.runtime.Dtype(), len(rows), len(n.lags)), graph.NewMatrix(n.runtime.Dtype(), len(rows), 1)
	past := m.track(m.past)
	for i, t := range rows {
		n.writeLags(x, i, past.w, t)
		misses.Set(i, 0, past.e[t]/m.line.deviation)
	}
	fits := learners[j.Method]
	n.scale = m.line.deviation / float64(len(fits))
	for _, fit := range fits {
		layer, err := fit(ctx, n.runtime, x, misses, random)
		if err != nil {
			return nil, err
		}
		if layer != nil {
			n.layers = append(n.layers, layer)
		}
	}
	if n.layers == nil {
		return nil, nil
	}
	return n, nil
}

// learner fits a network to the targets t, or returns nil if it finds nothing in them.
type learner func(ctx context.Context, runtime graph.Runtime, x, t graph.Matrix, random *rand.Rand) (layers.Layer, error)

// learners lists the networks that each method averages. Each starts from other random centres or weights.
var learners = map[string][]learner{
	"both": {fitRBF, fitMLP, fitMLP},
	"rbf":  {fitRBF, fitRBF},
	"mlp":  {fitMLP, fitMLP, fitMLP},
}

// networkLags are the latest few, which a straight line may have no use for though a curve has,
// and the weightiest of the linear fit.
func networkLags(m *member) []int {
	order := upTo(len(m.line.lagged.lags))
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(math.Abs(m.line.lagged.weights[b-1]), math.Abs(m.line.lagged.weights[a-1]))
	})
	lags := upTo(leastNetworkLags)
	for _, i := range order {
		if lag := m.line.lagged.lags[i-1]; len(lags) < mostNetworkLags && !slices.Contains(lags, lag) {
			lags = append(lags, lag)
		}
	}
	slices.Sort(lags)
	return lags
}

// fitRBF centres Gaussian units on some of the rows. Their width and ridge have the lowest leave-one-out error,
// which must be clearly below that of no network.
func fitRBF(ctx context.Context, runtime graph.Runtime, x, t graph.Matrix, random *rand.Rand) (layers.Layer, error) {
	const units, leastGain = 32, 0.9
	targets := make([]float64, t.Rows)
	for i := range targets {
		targets[i] = t.At(i, 0)
	}
	solver := trainers.RBFSolver{Runtime: runtime, X: x, T: t}
	centres, _ := solver.Sample(units, random).Distinct()
	net := &layers.RBFNet{Hidden: layers.RBF{Kernel: layers.GaussianKernel}.WithCentres(centres.X), Tail: layers.ConstantTail}
	tuning, err := solver.Tune(ctx, *net, nil)
	if err != nil || !(tuning.Loss < leastGain*meanSquare(targets)) {
		return nil, err
	}
	net.Hidden.Spread = tuning.Spread
	_, err = solver.LeastSquares(ctx, net, tuning.Ridge)
	return net, err
}

// fitMLP trains a small network with Bayesian regularisation, which shrinks it to nothing if the targets are noise.
func fitMLP(ctx context.Context, runtime graph.Runtime, x, t graph.Matrix, random *rand.Rand) (layers.Layer, error) {
	const units, epochs = 4, 25
	net := layers.Sequence{layers.NewDense(x.Cols, units, layers.Tansig, random), layers.NewDense(units, 1, layers.Linear, random)}
	_, err := trainers.Descend(ctx, trainers.Objective{Layer: net, Loss: trainers.MSE, X: x, Targets: t},
		trainers.Descent{Algorithm: trainers.BR, Runtime: runtime}, trainers.Loop{Epochs: epochs})
	return net, err
}

func (n *networks) depth() int {
	if n == nil {
		return 0
	}
	return slices.Max(n.lags)
}

func (n *networks) writeLags(x graph.Matrix, row int, w []float64, t int) {
	for i, lag := range n.lags {
		x.Set(row, i, lagged(w, t, lag))
	}
}

// predictor returns a function that gives a column with the output at step t of each track.
func (n *networks) predictor(tracks []track) (func(t int) (graph.Matrix, error), error) {
	count := len(tracks)
	if n == nil {
		zeros := graph.ViewSlice(make([]float64, count), count, 1)
		return func(int) (graph.Matrix, error) { return zeros, nil }, nil
	}
	b := n.runtime.Builder()
	x := b.Input("lags", count, len(n.lags))
	sum := n.layers[0].Apply(b, x)
	for _, layer := range n.layers[1:] {
		sum = b.Add(sum, layer.Apply(b, x))
	}
	sum = b.Scale(n.scale, sum)
	machine, err := n.runtime.Machine(b, sum)
	return func(t int) (graph.Matrix, error) {
		inputs := machine.Matrix(x)
		for row, k := range tracks {
			n.writeLags(inputs, row, k.w, t)
		}
		return machine.Matrix(sum), machine.Run()
	}, err
}
