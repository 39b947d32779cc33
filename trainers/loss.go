package trainers

import (
	"fmt"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// Loss says how wrong a layer is.
type Loss interface {
	// Terms adds the nodes of a matrix with a row for each row of x, whose sum is that row's loss.
	Terms(b *graph.Builder, layer layers.Layer, x, targets *graph.Node) *graph.Node
}

// LossFunc is a [Loss] written as a formula of the layer's output y. Training lowers its mean over the rows.
type LossFunc func(b *graph.Builder, y, targets *graph.Node) *graph.Node

// Terms implements [Loss].
func (f LossFunc) Terms(b *graph.Builder, layer layers.Layer, x, targets *graph.Node) *graph.Node {
	return f(b, layer.Apply(b, x), targets)
}

// ClassicLoss is one of the losses that the delta rule knows.
type ClassicLoss string

// The classic losses, in which e is target minus output.
const (
	MSE          ClassicLoss = "mse"           // the mean of e² over rows and outputs
	HalfSSE      ClassicLoss = "half-sse"      // ½Σe², summed over rows and outputs
	CrossEntropy ClassicLoss = "cross-entropy" // the mean over rows of −ln p(target), for softmax or logsig outputs
)

// Terms implements [Loss].
func (l ClassicLoss) Terms(b *graph.Builder, layer layers.Layer, x, targets *graph.Node) *graph.Node {
	net, activation := layers.Net(b, layer, x)
	_, outputs := graph.Dims(net)
	if _, wanted := graph.Dims(targets); outputs != wanted {
		return b.Fail(fmt.Errorf("the network has %d outputs and there are %d targets", outputs, wanted))
	}
	switch {
	case l == MSE || l == HalfSSE:
		return b.Scale(l.squareFactor(outputs), b.Square(b.Sub(activation.Apply(b, net), targets)))
	case l != CrossEntropy:
		return b.Fail(fmt.Errorf("unknown loss %q", string(l)))
	case activation == layers.Softmax:
		return b.Neg(b.Mul(targets, b.LogSoftmax(net)))
	case activation == layers.Logsig:
		// ln(1 + eᶻ) − t·z, in a form that cannot overflow and has the right slope at 0.
		size := b.Abs(net)
		softplus := b.Add(b.Scale(0.5, b.Add(net, size)), b.Log(b.Add(b.Const(1), b.Exp(b.Neg(size)))))
		return b.Sub(softplus, b.Mul(targets, net))
	}
	return b.Fail(fmt.Errorf("cross-entropy needs a softmax or logsig output, not %s", activation))
}

// squareFactor is what each e² counts for in its row's loss.
func (l ClassicLoss) squareFactor(outputs int) float64 {
	if l == HalfSSE {
		return 0.5
	}
	return 1 / float64(outputs)
}
