package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Gradcheck sets autodiff beside the hand-derived delta rule on one network. Its Err says whether they agree.
type Gradcheck struct {
	Architecture string   `json:"architecture"`
	Settings     *MLP     `json:"settings"`
	Inputs       []string `json:"inputs"` // as encoded
	trainers.GradientCheck

	// Autodiff and ByHand are trainings from the same weights, and Drift is the largest difference in a weight after them.
	Autodiff TimedRun `json:"autodiff"`
	ByHand   TimedRun `json:"delta"`
	Drift    float64  `json:"weight_drift"`

	Trace    *trainers.Trace `json:"trace,omitempty"`
	Notes    []string        `json:"notes"`
	Warnings []string        `json:"warnings"`
}

// TimedRun is a training run, whose History is its loss curve.
type TimedRun struct {
	trainers.Result
	Seconds float64 `json:"seconds"`
}

// CheckGradients compares the gradients at the starting weights and then trains each way, by default with gd in
// float64 on every row. Unless traceRow is 0, it also works the first step on that row of the table, counted from 1.
func CheckGradients(ctx context.Context, t *table.Table, method *MLP, options Options, traceRow int) (*Gradcheck, error) {
	if err := settings.Unused(method, "gradcheck, which takes both ways", "gradient"); err != nil {
		return nil, err
	}
	m := CopyMethod(method).(*MLP)
	if m.Resume == "" {
		m.Trainer = cmp.Or(m.Trainer, trainers.GD)
		options.defaults("", "float64", 0)
	}
	j, err := newJob(t, m, options)
	if err != nil {
		return nil, err
	}
	network, err := m.startingNetwork(j)
	if err != nil {
		return nil, err
	}
	g := &Gradcheck{Architecture: network.Architecture(), Settings: m, Inputs: j.preparation.Names()}
	if traceRow != 0 {
		if g.Trace, err = m.trace(j, network, traceRow); err != nil {
			return nil, err
		}
	}
	if g.GradientCheck, err = trainers.CheckGradient(ctx, m.objective(j, network, j.train), j.Runtime()); err != nil {
		return nil, err
	}
	if g.Err() == nil {
		err = g.race(ctx, j, network)
	}
	g.Notes, g.Warnings = append([]string{}, j.notes...), append([]string{}, j.warnings...)
	return g, err
}

func (m *MLP) trace(j *job, network *MLPNetwork, tableRow int) (*trainers.Trace, error) {
	row := slices.Index(j.train.rows, tableRow-1)
	switch {
	case row < 0:
		return nil, settings.Errorf("row %d is not among the %d that are trained on: choose another --row", tableRow, len(j.train.rows))
	case !m.trainerIs(trainers.GD, trainers.GDM, trainers.GDA, trainers.GDX) || orZero(m.Decay) > 0 || orZero(m.Dropout) > 0:
		return nil, settings.Errorf("--trace works a step of plain gradient descent: use --trainer gd, with no decay or dropout")
	}
	trace, err := trainers.TraceStep(m.objective(j, network, j.train), row, m.Rate, j.Runtime())
	return &trace, err
}

// race trains a copy of the network each way.
func (g *Gradcheck) race(ctx context.Context, j *job, network *MLPNetwork) error {
	autodiff, byHand := network.clone(), network.clone()
	var err error
	if g.Autodiff, err = g.Settings.timedRun(ctx, j, autodiff, "autodiff"); err != nil {
		return err
	}
	if g.ByHand, err = g.Settings.timedRun(ctx, j, byHand, "delta"); err != nil {
		return fmt.Errorf("by the delta rule: %w", err)
	}
	for i, p := range autodiff.Params() {
		g.Drift = max(g.Drift, floats.Distance(p.Data(), byHand.Params()[i].Data(), math.Inf(1)))
	}
	return nil
}

func (m MLP) timedRun(ctx context.Context, j *job, network *MLPNetwork, gradient string) (TimedRun, error) {
	m.Gradient = gradient
	start := time.Now()
	result, err := m.train(ctx, j, network)
	return TimedRun{result, time.Since(start).Seconds()}, cmp.Or(err, ctx.Err())
}

func (n *MLPNetwork) clone() *MLPNetwork {
	twin := &MLPNetwork{Classes: n.Classes}
	for _, layer := range n.Layers {
		twin.Layers = append(twin.Layers, layers.NewDense(layer.Inputs(), layer.Units(), layer.Activation, nil))
	}
	originals := n.Params()
	for i, p := range twin.Params() {
		copy(p.Data(), originals[i].Data())
	}
	return twin
}
