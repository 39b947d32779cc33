// Package competitive trains self-organising maps, k-means and LVQ.
package competitive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/internal/train/loop"
	"github.com/gnn/gnn/layers"
)

// Kohonen trains a competitive layer as a self-organising map (Kohonen, 1982), so that units near each other on the
// grid come to represent similar rows. An epoch's loss is the mean Euclidean distance from a row to its winner.
type Kohonen struct {
	Layer         *layers.Competitive
	Grid          layers.Grid
	Neighbourhood layers.Neighbourhood
	Radius        Span
	Annealing     Annealing
	Epochs        int // over which the radius and the rate fall
	// OrderingSteps is the length of [Phased] annealing's first phase: rows for online training, and epochs for
	// batch training. It is 0 for MATLAB's defaults.
	OrderingSteps int
	// Tolerance, if set, ends training after an epoch that changes no weight by more than it.
	Tolerance *float64
	// Trace, if set, records the first steps.
	Trace *Trace

	// NeighbourhoodRows, unless it is 0, lets batch training save time while the radius R is large. An epoch then takes
	// only a sample of the rows, large enough to put this many in a disc of πR² units.
	NeighbourhoodRows int

	// The settings below are for online training alone.

	Rate Span
	// RateFactor, unless it is 0, multiplies the rate after each epoch, in place of annealing.
	RateFactor float64
	// Conscience, unless it is 0, is the rate of MATLAB's learncon, which handicaps units that win often.
	Conscience float64
}

var errNoLayer = errors.New("there is no layer to train, or it has no weights")

func checkLayer(layer *layers.Competitive, x graph.Matrix) error {
	switch {
	case layer == nil || layer.Weights == nil || layer.Weights.Value == nil:
		return errNoLayer
	case x.Rows == 0:
		return errors.New("there are no rows to train on")
	case layer.Weights.Matrix().Rows != x.Cols:
		return fmt.Errorf("units of %d inputs do not fit rows of %d", layer.Weights.Matrix().Rows, x.Cols)
	}
	return nil
}

func (k Kohonen) check(x graph.Matrix) error {
	err := cmp.Or(checkLayer(k.Layer, x), k.Grid.Check(), k.Annealing.Check(k.Radius), k.Annealing.Check(k.Rate))
	if err == nil && k.Layer.Units() != k.Grid.Units() {
		return fmt.Errorf("%d units do not fit a grid of %d", k.Layer.Units(), k.Grid.Units())
	}
	return err
}

// annealingSteps returns the step at which the radius reaches its last value.
func (k Kohonen) annealingSteps(whole, usualOrderingSteps int) int {
	if k.Annealing == Phased {
		return cmp.Or(k.OrderingSteps, usualOrderingSteps)
	}
	return whole
}

// oneHot returns a row with 1 for the unit that a 1×1 index names, and 0 for the others.
func oneHot(b *graph.Builder, index *graph.Node, units int) *graph.Node {
	numbers := b.Transpose(b.Indices("units", stats.Sequence(units)))
	return b.Greater(b.Const(0.5), b.Abs(b.Sub(numbers, b.Sum(index))))
}

func (k Kohonen) withTolerance(trainer loop.Trainer) loop.Trainer {
	if k.Tolerance == nil {
		return trainer
	}
	weights := k.Layer.Weights.Data()
	return &untilStill{Trainer: trainer, weights: weights, before: slices.Clone(weights), tolerance: *k.Tolerance}
}

// untilStill reports [loop.ErrConverged] after an epoch that changes no weight by more than the tolerance.
type untilStill struct {
	loop.Trainer
	weights, before []float64
	tolerance       float64
}

func (u *untilStill) Epoch(ctx context.Context) (float64, error) {
	loss, err := u.Trainer.Epoch(ctx)
	if err != nil {
		return loss, err
	}
	if err := u.Flush(); err != nil {
		return loss, err
	}
	if floats.Distance(u.weights, u.before, math.Inf(1)) <= u.tolerance {
		return loss, loop.ErrConverged
	}
	copy(u.before, u.weights)
	return loss, nil
}
