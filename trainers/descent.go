package trainers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
)

// Algorithm names a gradient trainer.
type Algorithm string

// The gradient trainers. Below, g is the gradient, η the rate and α the momentum.
// GD, GDM and Adam take batches of any size; the others take all the rows at each step.
const (
	GD    Algorithm = "gd"    // Δ = −ηg + αΔ
	GDM   Algorithm = "gdm"   // Δ = αΔ − (1−α)ηg, after a first step of −ηg
	GDA   Algorithm = "gda"   // GD whose rate grows while the loss falls; a step that raises it by 4% is undone
	GDX   Algorithm = "gdx"   // GDA with the momentum of GDM
	Rprop Algorithm = "rp"    // Riedmiller and Braun's steps by the gradient's sign
	SCG   Algorithm = "scg"   // Møller's scaled conjugate gradient
	LM    Algorithm = "lm"    // Levenberg–Marquardt, for squared errors and up to [MaxLMWeights]
	BR    Algorithm = "br"    // LM with MacKay's Bayesian estimate of the weight decay
	LBFGS Algorithm = "lbfgs" // gonum's limited-memory BFGS
	Adam  Algorithm = "adam"  // Kingma and Ba's, with β₁ = 0.9, β₂ = 0.999, ε = 1e−8
)

// Descent says how to lower an [Objective]. The zero value is full-batch Adam, compiled, in float64.
type Descent struct {
	Algorithm Algorithm
	Rate      float64      // of GD, GDM, GDA, GDX and Adam; 0 for 0.01
	Schedule  RateSchedule // of GD, GDM and Adam
	Momentum  float64      // of GD, GDM and GDX
	// Decay adds ½·Decay·Σw² to the loss that is lowered, though not to the one that is reported. Biases are exempt.
	// Adam instead shrinks each weight by η·Decay at each step, as AdamW does.
	Decay   float64
	Batch   int        // rows in a step; 0 for all
	Shuffle *rand.Rand // orders the rows of each epoch; nil leaves them as they are
	Runtime graph.Runtime
}

// So many rows estimate the starting loss for a trainer that works in batches.
const startingLossRows = 240

// Descend trains the objective's layer, whose parameters receive the result.
//
// When a step takes all the rows, an epoch's loss is that of the weights it ends with, so the weights that meet
// a goal are the ones returned. Otherwise it is the mean over the epoch, each batch taken before its update.
// The loop's ceiling is raised to twice the starting loss, and under validation the best weights are kept.
// If the context ends within the first epoch, the result is its error.
func Descend(ctx context.Context, o Objective, d Descent, loop Loop) (Result, error) {
	if err := o.check(); err != nil {
		return Result{}, err
	}
	d.Algorithm, d.Rate = cmp.Or(d.Algorithm, Adam), cmp.Or(d.Rate, 0.01)
	if d.Batch <= 0 || d.Batch > o.X.Rows {
		d.Batch = o.X.Rows
	}
	trainer, start, err := d.trainer(ctx, o, loop)
	if err != nil {
		return Result{}, err
	}
	if loop.Goal != nil && start <= *loop.Goal && d.Batch == o.X.Rows {
		return Result{Stop: StopGoal, Loss: start}, nil
	}
	loop.Ceiling = max(loop.Ceiling, start+math.Abs(start))
	if loop.Keep == nil {
		loop.Keep = o.params()
	}
	result, err := loop.Run(ctx, trainer)
	if result.Stop == StopInterrupted && result.Epochs == 0 {
		return Result{}, ctx.Err()
	}
	return result, err
}

// trainer also returns the loss at the starting weights.
func (d Descent) trainer(ctx context.Context, o Objective, loop Loop) (Trainer, float64, error) {
	if d.Batch < o.X.Rows && d.Algorithm != GD && d.Algorithm != GDM && d.Algorithm != Adam {
		return nil, 0, fmt.Errorf("%s takes all the rows at each step: use gd, gdm or adam for batches", d.Algorithm)
	}
	var method searchMethod
	switch d.Algorithm {
	case GD, GDM, Rprop, Adam:
		return d.ruleTrainer(ctx, o, loop)
	case GDA:
		method = &adaptiveRate{rate: d.Rate}
	case GDX:
		method = &adaptiveRate{rate: d.Rate, momentum: d.Momentum}
	case SCG:
		method = &conjugateGradient{}
	case LBFGS:
		method = &quasiNewton{}
	case LM, BR:
		method = &marquardt{bayesian: d.Algorithm == BR}
	default:
		return nil, 0, fmt.Errorf("unknown trainer %q", string(d.Algorithm))
	}
	return searchTrainer(ctx, newSurface(o, d.Runtime, d.Decay), method)
}

// RateSchedule says how the learning rate changes between the first step and the epoch limit.
// The zero value is [ConstantRate].
type RateSchedule string

// The schedules.
const (
	ConstantRate    RateSchedule = "constant"
	LinearRate      RateSchedule = "linear"      // falls evenly to 0
	CosineRate      RateSchedule = "cosine"      // falls to 0 along half a cosine
	ExponentialRate RateSchedule = "exponential" // falls to a hundredth
	SteppedRate     RateSchedule = "step"        // a tenth from half way, and a hundredth from three quarters
	OneCycleRate    RateSchedule = "one-cycle"   // climbs for the first tenth, then falls evenly to 0
)

// factor returns the share of the rate that applies to a step, counted from 0, of so many.
func (s RateSchedule) factor(step, steps float64) float64 {
	switch done := step / steps; s {
	case "", ConstantRate:
		return 1
	case LinearRate:
		return 1 - done
	case CosineRate:
		return (1 + math.Cos(math.Pi*done)) / 2
	case ExponentialRate:
		return math.Pow(0.01, done)
	case SteppedRate:
		return [...]float64{1, 1, 0.1, 0.01}[min(int(4*done), 3)]
	case OneCycleRate:
		return min(10*(step+1)/steps, 1, (1-done)/0.9)
	}
	return math.NaN()
}
