package trainers

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// search is a [Trainer] that moves a point over a surface.
type search struct {
	*surface
	method    searchMethod
	at, trial point
}

// searchMethod is a way to find the next point.
type searchMethod interface {
	// start is called once, before the first point is evaluated.
	start(*search) error
	// improve does an epoch's work. It leaves s.at as it was, or accepts a trial.
	improve(context.Context, *search) error
}

// newSearch starts at the parameters' present values.
func newSearch(ctx context.Context, over *surface, method searchMethod) (*search, error) {
	s := &search{surface: over, method: method}
	s.at.weights = s.read(nil)
	s.at.gradient, s.trial = s.vector(), point{weights: s.vector(), gradient: s.vector()}
	if err := method.start(s); err != nil {
		return nil, err
	}
	return s, s.evaluate(ctx, &s.at)
}

// searchTrainer also returns the starting loss.
func searchTrainer(ctx context.Context, over *surface, method searchMethod) (Trainer, float64, error) {
	s, err := newSearch(ctx, over, method)
	if err != nil {
		return nil, 0, err
	}
	return s, s.at.loss, nil
}

func (s *search) vector() []float64 { return make([]float64, len(s.at.weights)) }

func (s *search) Epoch(ctx context.Context) (float64, error) {
	err := s.method.improve(ctx, s)
	return s.at.loss, err
}

func (s *search) Flush() error {
	unpack(s.memory, s.at.weights)
	return nil
}

// try evaluates the trial that lies so far along a direction.
func (s *search) try(ctx context.Context, length float64, direction []float64) error {
	floats.AddScaledTo(s.trial.weights, s.at.weights, length, direction)
	return s.evaluate(ctx, &s.trial)
}

func (s *search) accept() { s.at, s.trial = s.trial, s.at }

// flat reports whether the gradient is too small to follow.
func (s *search) flat() bool { return floats.Dot(s.at.gradient, s.at.gradient) < 1e-24 }

// adaptiveRate is GDA, or with momentum GDX, with MATLAB's constants.
type adaptiveRate struct {
	rate, momentum float64
	change         []float64
	moving         bool // the last step was kept
}

func (a *adaptiveRate) start(s *search) error {
	a.change = s.vector()
	return nil
}

func (a *adaptiveRate) improve(ctx context.Context, s *search) error {
	const tolerated, cut, growth = 0.04, 0.7, 1.05
	if s.flat() {
		return ErrConverged
	}
	carried := 0.0
	if a.moving {
		carried = a.momentum
	}
	for i, g := range s.at.gradient {
		a.change[i] = carried*a.change[i] - (1-carried)*a.rate*g
	}
	if err := s.try(ctx, 1, a.change); err != nil {
		return err
	}
	if a.moving = s.trial.value <= s.at.value+tolerated*math.Abs(s.at.value); !a.moving {
		a.rate *= cut
		return nil
	}
	if s.trial.value < s.at.value {
		a.rate *= growth
	}
	s.accept()
	return nil
}

// conjugateGradient is Møller's scaled conjugate gradient (Neural Networks 6, 1993).
type conjugateGradient struct {
	direction []float64
	curvature float64 // along the direction, per unit of its squared length
	known     bool    // the curvature is that of the present direction
	lambda    float64 // added to the curvature: large when the quadratic model has been poor
	moves     int     // since the direction was last that of steepest descent
}

func (c *conjugateGradient) start(s *search) error {
	c.direction, c.lambda = s.vector(), 5e-7
	return nil
}

func (c *conjugateGradient) improve(ctx context.Context, s *search) error {
	if s.flat() || c.lambda > 1e50 {
		return ErrConverged
	}
	if c.moves == 0 {
		floats.ScaleTo(c.direction, -1, s.at.gradient)
	}
	length2, slope := floats.Dot(c.direction, c.direction), floats.Dot(c.direction, s.at.gradient)
	if !c.known {
		sigma := 5e-5 / math.Sqrt(length2)
		if err := s.try(ctx, sigma, c.direction); err != nil {
			return err
		}
		c.curvature, c.known = (floats.Dot(c.direction, s.trial.gradient)-slope)/sigma/length2, true
	}
	if c.curvature+c.lambda <= 0 {
		c.lambda = -2 * c.curvature
	}
	step := -slope / ((c.curvature + c.lambda) * length2)
	if err := s.try(ctx, step, c.direction); err != nil {
		return err
	}
	gain := 2 * (s.trial.value - s.at.value) / (step * slope) // the fall in the value, over the fall foretold
	switch {
	case math.IsNaN(gain) || math.IsInf(gain, 0):
		c.lambda, c.moves, c.known = 4*c.lambda+math.Abs(c.curvature), 0, false
		return nil
	case gain >= 0.75:
		c.lambda = max(c.lambda/4, 1e-20)
	case gain < 0.25:
		c.lambda += (c.curvature + c.lambda) * (1 - gain)
	}
	if gain >= 0 {
		g := s.trial.gradient
		floats.Scale((floats.Dot(g, s.at.gradient)-floats.Dot(g, g))/slope, c.direction)
		floats.Sub(c.direction, g)
		c.moves, c.known = (c.moves+1)%len(g), false
		s.accept()
	}
	return nil
}

// quasiNewton drives gonum's L-BFGS, one line search an epoch.
type quasiNewton struct {
	method   *optimize.LinesearchMethod // nil until the first epoch, and after a failure
	location optimize.Location
}

func (*quasiNewton) start(*search) error { return nil }

var errLineSearch = errors.New("the line search failed")

// improve forgets the curvature when a line search fails, and has converged if one fails even then.
func (q *quasiNewton) improve(ctx context.Context, s *search) error {
	for !s.flat() {
		fresh := q.method == nil
		if err := q.lineSearch(ctx, s); !errors.Is(err, errLineSearch) {
			return err
		}
		if q.method = nil; fresh {
			break
		}
	}
	return ErrConverged
}

func (q *quasiNewton) lineSearch(ctx context.Context, s *search) error {
	const mostTrials = 40
	here := &q.location
	var next func(*optimize.Location) (optimize.Operation, error)
	if q.method == nil {
		*here = optimize.Location{X: slices.Clone(s.at.weights), F: s.at.value, Gradient: slices.Clone(s.at.gradient)}
		q.method = &optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: 15}, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}}
		next = q.method.Init
	} else {
		next = q.method.Iterate
	}
	operation, err := next(here)
	for trials := 0; err == nil && trials < mostTrials; trials++ {
		if operation == optimize.MajorIteration {
			s.accept()
			return nil
		}
		copy(s.trial.weights, here.X)
		if err := s.evaluate(ctx, &s.trial); err != nil {
			return err
		}
		if here.F = s.trial.value; math.IsNaN(here.F) || math.IsInf(here.F, 0) {
			break
		}
		copy(here.Gradient, s.trial.gradient)
		operation, err = q.method.Iterate(here)
	}
	return errLineSearch
}
