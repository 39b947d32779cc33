package trainers

import (
	"fmt"
	"math"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// Adam's constants, as in the paper.
const (
	adamBeta1   = 0.9
	adamBeta2   = 0.999
	adamEpsilon = 1e-8
)

// Rprop's steps, as in MATLAB. The floor lets a step that has long been shrinking grow again.
const (
	rpropFirst, rpropLeast, rpropMost = 0.07, 1e-12, 50
	rpropGrowth, rpropCut             = 1.2, 0.5
)

// updater writes the update of GD, GDM, Rprop or Adam into a graph.
type updater struct {
	Descent
	b *graph.Builder
	// These scalars are set before each step: the gradient's factor, and Adam's ε and what its decay leaves of a weight.
	size, epsilon, kept *graph.Node
}

// addUpdates makes each run of the graph move the parameters against their gradients.
func (d Descent) addUpdates(b *graph.Builder, params []*graph.Param, gradients []*graph.Node) updater {
	u := updater{Descent: d, b: b, size: b.Const(d.Rate)}
	if math.IsNaN(d.Schedule.factor(0, 1)) {
		b.Fail(fmt.Errorf("unknown schedule %q", string(d.Schedule)))
	}
	if u.paced() {
		u.size, u.epsilon, u.kept = b.Scalar("step size", 0), b.Scalar("epsilon", 0), b.Scalar("kept", 1)
	}
	for i, p := range params {
		b.Update(b.Param(p), u.moved(b.Param(p), gradients[i], d.Decay > 0 && p.Name != layers.BiasName))
	}
	return u
}

// paced reports whether the formulas have numbers that change from step to step.
func (u updater) paced() bool {
	return u.Algorithm == Adam || u.Algorithm == GDM || u.Schedule != "" && u.Schedule != ConstantRate
}

// moved returns the new value of the weights w, whose gradient is g.
func (u updater) moved(w, g *graph.Node, decays bool) *graph.Node {
	b := u.b
	switch {
	case decays && u.Algorithm == Adam:
		w = b.Mul(u.kept, w)
	case decays:
		g = b.Add(g, b.Scale(u.Decay, w))
	}
	switch {
	case u.Algorithm == Adam:
		return b.Sub(w, b.Mul(u.size, u.adam(g)))
	case u.Algorithm == Rprop:
		return b.Sub(w, u.rprop(g))
	case u.Momentum > 0:
		return b.Sub(w, u.running("velocity", u.Momentum, b.Mul(u.size, g)))
	}
	return b.Sub(w, b.Mul(u.size, g))
}

// running returns a sum of the terms so far, in which the older ones fade: s ← fade·s + term.
func (u updater) running(name string, fade float64, term *graph.Node) *graph.Node {
	rows, cols := graph.Dims(term)
	sum := u.b.Input(name, rows, cols)
	next := u.b.Add(u.b.Scale(fade, sum), term)
	u.b.Update(sum, next)
	return next
}

// adam is η·m/(√v + ε), where m and v are fading means of g and g². The graph keeps sums, whose divisors pace puts in the scalars.
func (u updater) adam(g *graph.Node) *graph.Node {
	b := u.b
	sum, squares := u.running("gradients", adamBeta1, g), u.running("squares", adamBeta2, b.Square(g))
	return b.Div(sum, b.Add(b.Sqrt(squares), u.epsilon))
}

func (u updater) rprop(g *graph.Node) *graph.Node {
	b := u.b
	rows, cols := graph.Dims(g)
	first := graph.NewParam("step", rows, cols)
	first.Matrix().Fill(rpropFirst)
	step, lastSign, sign := b.Variable(first), b.Input("sign", rows, cols), b.Sign(g)
	agreement := b.Mul(sign, lastSign)
	grows := b.Scale(rpropGrowth-1, b.Greater(agreement, b.Const(0)))
	shrinks := b.Scale(rpropCut-1, b.Greater(b.Const(0), agreement))
	next := b.Mul(step, b.Add(b.Const(1), b.Add(grows, shrinks)))
	next = b.Add(b.Sub(next, b.ReLU(b.Sub(next, b.Const(rpropMost)))), b.ReLU(b.Sub(b.Const(rpropLeast), next)))
	b.Update(step, next)
	b.Update(lastSign, sign)
	return b.Mul(next, sign)
}

// pace returns the function that sets the scalars before each of so many steps, or nil if none changes.
func (u updater) pace(machine graph.Machine, steps float64) func(step int) {
	if !u.paced() {
		return nil
	}
	size, epsilon, kept := machine.Matrix(u.size), machine.Matrix(u.epsilon), machine.Matrix(u.kept)
	terms, squares := 0.0, 0.0 // the fading counts of what is in Adam's sums
	return func(step int) {
		rate := u.Rate * u.Schedule.factor(float64(step), steps)
		switch {
		case u.Algorithm == Adam:
			terms, squares = adamBeta1*terms+1, adamBeta2*squares+1
			root := math.Sqrt(squares)
			kept.Set(0, 0, 1-rate*u.Decay)
			epsilon.Set(0, 0, adamEpsilon*root)
			rate *= root / terms
		case u.Algorithm == GDM && step > 0:
			rate *= 1 - u.Momentum
		}
		size.Set(0, 0, rate)
	}
}
