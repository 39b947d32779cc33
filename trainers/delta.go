package trainers

import (
	"errors"
	"fmt"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// This file is backpropagation as the textbooks derive it. It never calls Grad, and shares no derivative with it.
// With target t, output y, net input net and activation f, for each row:
//
//	at the output   δₖ = (tₖ − yₖ)·f′(netₖ)
//	below it        δⱼ = f′(netⱼ)·Σₖ δₖwⱼₖ
//	and then        Δwᵢⱼ = η·δⱼ·xᵢ
//
// Each node has a row for each example, so the sums over units and over examples are matrix products.
// A unit's error is what multiplies f′ in its δ: minus the derivative of the loss by the unit's output.

// HandDerived is a layer of your own with derivatives worked out by hand, which the delta rule can pass through
// and [CheckGradient] can check.
type HandDerived interface {
	layers.Layer
	// Backward is given the layer's input and the gradient of the loss by its output.
	// It returns the gradient by the input, and by each of Params, summed over the rows.
	Backward(b *graph.Builder, x, byOutput *graph.Node) (byInput *graph.Node, byParams []*graph.Node)
}

// workings are the nodes of one pass forward and back.
type workings struct {
	stack     layers.Sequence
	signals   []*graph.Node // the input of each layer, and then the network's output
	deltas    []*graph.Node // of each dense layer
	gradients map[*graph.Param]*graph.Node
}

// deltaRule adds the nodes that find the gradient of a batch's loss.
func deltaRule(b *graph.Builder, network layers.Layer, loss Loss, in batchNodes) *workings {
	w := feedForward(b, network, in.x)
	miss := b.Mul(in.factor, b.Sub(in.targets, w.signals[len(w.stack)]))
	switch _, outputs := graph.Dims(miss); loss {
	case HalfSSE:
		w.propagateBack(b, miss, false)
	case MSE: // has no ½ to cancel the 2, and is a mean over the outputs
		w.propagateBack(b, b.Scale(2/float64(outputs), miss), false)
	case CrossEntropy: // whose derivative cancels the output's f′, so that δₖ = tₖ − yₖ
		w.propagateBack(b, miss, true)
	default:
		b.Fail(errors.New("the delta rule knows only mse, half-sse and cross-entropy"))
	}
	return w
}

func feedForward(b *graph.Builder, network layers.Layer, x *graph.Node) *workings {
	w := &workings{stack: layers.Flatten(network), signals: []*graph.Node{x}, gradients: map[*graph.Param]*graph.Node{}}
	w.deltas = make([]*graph.Node, len(w.stack))
	for i, layer := range w.stack {
		w.signals = append(w.signals, layer.Apply(b, w.signals[i]))
	}
	return w
}

// propagateBack carries the errors of the outputs down through the layers. If cancelled, they are already the top's δ.
func (w *workings) propagateBack(b *graph.Builder, errs *graph.Node, cancelled bool) {
	for i := len(w.stack) - 1; i >= 0; i, cancelled = i-1, false {
		x, y := w.signals[i], w.signals[i+1]
		switch layer := w.stack[i].(type) {
		case *layers.Dense:
			if w.deltas[i] = errs; !cancelled {
				w.deltas[i] = delta(b, layer.Activation, layer.Net(b, x), y, errs)
			}
			// The gradient is minus the change that a rate of 1 would make.
			downhill := b.Neg(w.deltas[i])
			w.add(b, layer.Weights, b.MatMul(b.Transpose(x), downhill))
			w.add(b, layer.Bias, b.ColumnSums(downhill))
			errs = b.MatMul(w.deltas[i], b.Transpose(b.Param(layer.Weights)))
		case layers.Activation:
			if !cancelled {
				errs = delta(b, layer, x, y, errs)
			}
		case layers.Dropout: // A unit that was silenced has no error.
			errs = layer.Apply(b, errs)
		case HandDerived:
			errs = b.Neg(w.passThrough(b, layer, x, b.Neg(errs)))
		default:
			b.Fail(fmt.Errorf("the delta rule cannot pass through a %T, which has no Backward method", layer))
		}
	}
}

// delta returns errs·f′(net), where y = f(net).
func delta(b *graph.Builder, f layers.Activation, net, y, errs *graph.Node) *graph.Node {
	one := b.Const(1)
	switch f {
	case layers.Logsig: // f′ = y(1 − y)
		return b.Mul(errs, b.Mul(y, b.Sub(one, y)))
	case layers.Bipolar: // f′ = ½(1 + y)(1 − y)
		return b.Mul(errs, b.Scale(0.5, b.Mul(b.Add(one, y), b.Sub(one, y))))
	case layers.Tansig: // f′ = (1 + y)(1 − y)
		return b.Mul(errs, b.Mul(b.Add(one, y), b.Sub(one, y)))
	case layers.ReLU: // f′ = 1 where the unit is on, and 0 elsewhere
		return b.Mul(errs, b.Greater(y, b.Const(0)))
	case layers.GELU: // With h = tanh u and u = s·(net + c·net³), f′ = ½(1 + h)(1 + net·(1 − h)·u′)
		const s, c = layers.GELUScale, layers.GELUCubic
		square := b.Mul(net, net)
		h := b.Tanh(b.Scale(s, b.Add(net, b.Scale(c, b.Mul(net, square)))))
		uSlope := b.Scale(s, b.Add(one, b.Scale(3*c, square)))
		return b.Mul(errs, b.Scale(0.5, b.Mul(b.Add(one, h), b.Add(one, b.Mul(b.Mul(net, b.Sub(one, h)), uSlope)))))
	case layers.Softmax: // Each output depends on every net input: δⱼ = yⱼ(eⱼ − Σₖ eₖyₖ)
		return b.Mul(y, b.Sub(errs, b.RowSums(b.Mul(errs, y))))
	}
	return errs // A linear unit has f′ = 1.
}

func (w *workings) passThrough(b *graph.Builder, layer HandDerived, x, byOutput *graph.Node) *graph.Node {
	byInput, byParams := layer.Backward(b, x, byOutput)
	if byInput == nil || len(byParams) != len(layer.Params()) {
		return b.Fail(fmt.Errorf("the Backward method of %T must return a gradient for its input and for each parameter", layer))
	}
	for i, p := range layer.Params() {
		if byParams[i] == nil || !byParams[i].Shape().Eq(p.Value.Shape()) {
			return b.Fail(fmt.Errorf("the Backward method of %T must return a gradient of %v for %s", layer, p.Value.Shape(), p.Name))
		}
		w.add(b, p, byParams[i])
	}
	return byInput
}

// add sums the gradients of a parameter that several layers share.
func (w *workings) add(b *graph.Builder, p *graph.Param, gradient *graph.Node) {
	if earlier := w.gradients[p]; earlier != nil {
		gradient = b.Add(earlier, gradient)
	}
	w.gradients[p] = gradient
}

func (w *workings) gradientsOf(b *graph.Builder, params []*graph.Param) []*graph.Node {
	gradients := make([]*graph.Node, len(params))
	for i, p := range params {
		if gradients[i] = w.gradients[p]; gradients[i] == nil {
			gradients[i] = b.Fail(fmt.Errorf("the delta rule found no gradient for %s", p.Name))
		}
	}
	return gradients
}
