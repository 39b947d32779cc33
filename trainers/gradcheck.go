package trainers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// The largest disagreements that rounding explains, in float64.
const (
	DeltaTolerance   = 1e-10
	NumericTolerance = 1e-6
)

// Central differences cost two passes for each weight, so a large job is checked on a spread of its rows and weights.
const (
	checkedRows    = 64
	checkedWeights = 128 // of each parameter
)

// Disagreement is the largest difference between two gradients, over the largest entry of the whole network's.
type Disagreement struct {
	Delta   float64 `json:"autodiff_vs_delta"`
	Numeric float64 `json:"autodiff_vs_numeric"`
}

// LayerCheck is the disagreement within one layer.
type LayerCheck struct {
	Layer       int    `json:"layer"` // counts the layers that have weights, from 1
	Kind        string `json:"kind"`
	Weights     int    `json:"weights"`
	Differenced int    `json:"differenced"` // the weights that central differences tried
	Disagreement
}

// GradientCheck compares three ways to a gradient.
type GradientCheck struct {
	Disagreement              // the largest in any layer
	Rows         int          `json:"checked_rows"`
	Layers       []LayerCheck `json:"layers"`
}

// Err names the layer whose gradients disagree. A fault spreads downwards, so it is the highest such layer.
func (c GradientCheck) Err() error {
	for _, l := range slices.Backward(c.Layers) {
		switch {
		case !(l.Numeric <= NumericTolerance):
			return fmt.Errorf("in layer %d (%s), autodiff and central differences disagree by %.2g", l.Layer, l.Kind, l.Numeric)
		case !(l.Delta <= DeltaTolerance):
			return fmt.Errorf("in layer %d (%s), the hand-derived gradient is off by %.2g: check its derivatives and the error that reaches it", l.Layer, l.Kind, l.Delta)
		}
	}
	return nil
}

// CheckGradient finds the objective's gradient at its present weights by autodiff, by the delta rule and by
// central differences, always in float64. Layers of your own must be [HandDerived].
func CheckGradient(ctx context.Context, o Objective, runtime graph.Runtime) (GradientCheck, error) {
	if err := o.check(); err != nil {
		return GradientCheck{}, err
	}
	o, runtime.Float32 = o.sample(checkedRows), false
	auto, hand := newSurface(o, runtime, 0), newSurface(o, runtime, 0)
	auto.ByHand, hand.ByHand = false, true
	weights := auto.read(nil)
	at, byHand := point{weights: weights, gradient: slices.Clone(weights)}, point{weights: weights, gradient: slices.Clone(weights)}
	if err := errors.Join(auto.evaluate(ctx, &at), hand.evaluate(ctx, &byHand)); err != nil {
		return GradientCheck{}, err
	}
	c := checker{surface: auto, at: at, byHand: byHand.gradient, largest: floats.Norm(at.gradient, math.Inf(1))}
	if math.IsNaN(at.loss+floats.Sum(at.gradient)) || math.IsInf(at.loss+c.largest, 0) || c.largest == 0 {
		return GradientCheck{}, errors.New("the gradient is 0 or not finite, which leaves nothing to compare: scale the inputs, or start from other weights")
	}
	check := GradientCheck{Rows: o.X.Rows}
	for _, layer := range layers.Flatten(o.Layer) {
		if len(layer.Params()) == 0 {
			continue
		}
		l, err := c.layer(ctx, layer)
		if err != nil {
			return GradientCheck{}, err
		}
		l.Layer = len(check.Layers) + 1
		check.Layers, check.Delta, check.Numeric = append(check.Layers, l), max(check.Delta, l.Delta), max(check.Numeric, l.Numeric)
	}
	return check, nil
}

type checker struct {
	*surface
	at      point // with the gradient by autodiff
	byHand  []float64
	largest float64
}

func (c *checker) layer(ctx context.Context, layer layers.Layer) (LayerCheck, error) {
	l := LayerCheck{Kind: fmt.Sprintf("%T", layer)}
	if dense, ok := layer.(*layers.Dense); ok {
		l.Kind = string(dense.Activation)
	}
	end := 0
	for _, p := range c.params {
		start, size := end, len(p.Data())
		if end += size; !slices.Contains(layer.Params(), p) {
			continue
		}
		l.Weights += size
		for i := start; i < end; i++ {
			l.Delta = max(l.Delta, math.Abs(c.at.gradient[i]-c.byHand[i])/c.largest)
		}
		tried := min(size, checkedWeights)
		for k := range tried {
			miss, err := c.difference(ctx, start+k*(size-1)/max(tried-1, 1))
			if err != nil || ctx.Err() != nil {
				return l, errors.Join(err, ctx.Err())
			}
			l.Numeric, l.Differenced = max(l.Numeric, miss), l.Differenced+1
		}
	}
	return l, nil
}

// difference returns how far autodiff is from a central difference in one weight. No one step suits every scale of
// input, and a step may cross a ReLU's corner, so others are tried while they disagree, each also with Richardson's
// extrapolation. On a corner itself, where even a small step gives two slopes, anything between those is right.
func (c *checker) difference(ctx context.Context, i int) (float64, error) {
	slope, miss := c.at.gradient[i], math.Inf(1)
	agrees := func(estimate float64) bool {
		if gap := math.Abs(estimate-slope) / c.largest; gap < miss {
			miss = gap
		}
		return miss < NumericTolerance/10
	}
	for _, step := range []float64{1e-5, 1e-7, 1e-3, 1e-9, 1e-11, 1e-13} {
		left, right, err := c.slopes(ctx, i, step)
		if err != nil || agrees((left+right)/2) {
			return miss, err
		}
		corner := step == 1e-7 && math.Abs(left-right) > NumericTolerance*c.largest
		if corner && agrees(min(max(slope, min(left, right)), max(left, right))) {
			break
		}
		farLeft, farRight, err := c.slopes(ctx, i, 2*step)
		if err != nil || agrees((4*(left+right)-(farLeft+farRight))/6) {
			return miss, err
		}
	}
	return miss, nil
}

// slopes returns the loss's slope over a step to each side of one weight.
func (c *checker) slopes(ctx context.Context, i int, step float64) (left, right float64, err error) {
	weight := c.at.weights[i]
	over := func(move float64) float64 {
		c.at.weights[i] = weight + move
		loss, failure := c.loss(ctx, c.at.weights)
		move, c.at.weights[i], err = c.at.weights[i]-weight, weight, cmp.Or(err, failure)
		return (loss - c.at.loss) / move
	}
	left, right = over(-step), over(step)
	return left, right, err
}
