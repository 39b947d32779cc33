package layers

import (
	"fmt"
	"math"

	"github.com/gnn/gnn/graph"
)

// Activation is the function that turns a unit's net input into its output. It is also a [Layer] with no weights.
type Activation string

// The activations.
const (
	Linear  Activation = "linear"  // x
	Logsig  Activation = "logsig"  // σ(x) = 1/(1 + e⁻ˣ)
	Bipolar Activation = "bipolar" // 2σ(x) − 1
	Tansig  Activation = "tansig"  // tanh x
	ReLU    Activation = "relu"    // max(x, 0)
	GELU    Activation = "gelu"    // ½x(1 + tanh(GELUScale·(x + GELUCubic·x³)))
	Softmax Activation = "softmax" // eˣ/Σeˣ over the layer's units
)

// The constants in Hendrycks and Gimpel's tanh form of [GELU].
const (
	GELUScale = math.Sqrt2 / math.SqrtPi
	GELUCubic = 0.044715
)

// Apply implements [Layer].
func (a Activation) Apply(b *graph.Builder, net *graph.Node) *graph.Node {
	switch a {
	case Linear:
		return net
	case Logsig:
		return b.Sigmoid(net)
	case Bipolar:
		return b.Tanh(b.Scale(0.5, net))
	case Tansig:
		return b.Tanh(net)
	case ReLU:
		return b.ReLU(net)
	case GELU:
		inner := b.Mul(net, b.Add(b.Const(GELUScale), b.Scale(GELUScale*GELUCubic, b.Square(net))))
		return b.Mul(b.Scale(0.5, net), b.Add(b.Const(1), b.Tanh(inner)))
	case Softmax:
		return b.Softmax(net)
	}
	return b.Fail(fmt.Errorf("unknown activation %q", string(a)))
}

// Params implements [Layer].
func (Activation) Params() []*graph.Param { return nil }

// Range returns the bounds of the output, which may be infinite.
func (a Activation) Range() (lo, hi float64) {
	switch a {
	case Logsig, Softmax:
		return 0, 1
	case Bipolar, Tansig:
		return -1, 1
	case ReLU:
		return 0, math.Inf(1)
	case GELU:
		return -0.171, math.Inf(1)
	}
	return math.Inf(-1), math.Inf(1)
}
