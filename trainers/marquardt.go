package trainers

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/internal/memory"
)

// MaxLMWeights is the most weights that [LM] and [BR] take. Their time grows with its cube.
const MaxLMWeights = 5000

// The damping μ, as in MATLAB.
const (
	firstDamping, leastDamping, mostDamping = 1e-3, 1e-20, 1e10
	dampingFactor                           = 10
)

// marquardt is Levenberg–Marquardt: (JᵀJ + Λ + μI)Δ = −(Jᵀe + Λw), where the diagonal Λ is the weight decay.
// A step that fails is tried again with more damping μ.
type marquardt struct {
	bayesian bool
	jacobian *jacobian
	normal   normalEquations
	factor   linalg.Matrix
	step     []float64
	damping  float64
	scale    float64 // the loss is scale·Σe²
	epochs   int
}

func (m *marquardt) start(s *search) (err error) {
	size := len(s.at.weights)
	loss, _ := s.Loss.(ClassicLoss)
	if loss != MSE && loss != HalfSSE {
		return errors.New("lm and br lower squared errors: use the loss mse, or the trainer lbfgs")
	}
	if size > MaxLMWeights {
		return fmt.Errorf("the network has %d weights, and lm and br take at most %d: use the trainer scg or adam", size, MaxLMWeights)
	}
	if err := memory.Check(2*8*float64(size)*float64(size), fmt.Sprintf("lm on %d weights", size), "use the trainer scg or adam"); err != nil {
		return err
	}
	s.at.gradient, s.trial.gradient = nil, nil
	if s.decay == nil {
		s.decay = s.vector()
	}
	m.damping, m.scale = firstDamping, s.rowShare(s.X.Rows)*loss.squareFactor(s.Targets.Cols)
	m.step, m.factor = s.vector(), linalg.New(size, size)
	m.normal = normalEquations{
		cores: linalg.Cores(s.runtime.Threads),
		block: linalg.New(min(s.X.Rows*s.Targets.Cols, mostBlockRows), size+1), sum: linalg.New(size+1, size+1),
	}
	m.jacobian, err = newJacobian(s.surface)
	return err
}

func (m *marquardt) improve(ctx context.Context, s *search) error {
	if err := m.jacobian.fill(ctx, &m.normal, s.at.weights); err != nil {
		return err
	}
	settled := m.bayesian && m.reestimate(ctx, s)
	m.epochs++
	for ; m.damping <= mostDamping && ctx.Err() == nil; m.damping *= dampingFactor {
		if !m.solve(ctx, s) {
			continue
		}
		if err := s.try(ctx, 1, m.step); err != nil {
			return err
		}
		if gain := s.at.value - s.trial.value; gain > 0 {
			s.accept()
			if m.damping = max(m.damping/dampingFactor, leastDamping); settled && gain < 1e-6*s.at.value {
				return ErrConverged
			}
			return nil
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return ErrConverged
}

// factorise finds the Cholesky factor of JᵀJ + Λ + μI, or reports that rounding has left none.
func (m *marquardt) factorise(ctx context.Context, s *search, damping float64) (linalg.Cholesky, bool) {
	m.factor.CopyFrom(m.normal.sum.Block(0, 0, m.factor.Rows, m.factor.Cols))
	for i, decay := range s.decay {
		linalg.Row(m.factor, i)[i] += decay/(2*m.scale) + damping
	}
	factor, err := m.normal.cores.Cholesky(ctx, m.factor, 0)
	return factor, err == nil
}

func (m *marquardt) solve(ctx context.Context, s *search) bool {
	factor, ok := m.factorise(ctx, s, m.damping)
	if !ok {
		return false
	}
	for i, w := range s.at.weights {
		m.step[i] = -(m.normal.sum.At(i, len(m.step)) + s.decay[i]/(2*m.scale)*w)
	}
	factor.Solve(graph.ViewSlice(m.step, len(m.step), 1))
	return true
}

// BR keeps a faint decay for its first epochs, and for good on a few rows such as a truth table's.
// In both cases the estimate takes the signal for noise, and would shrink the network to nothing.
const (
	bayesianWait = 5
	bayesianRows = 10
	faintDecay   = 1e-3
)

// reestimate sets the decay λ = α/β of βΣe² + αΣw² as Foresee and Hagan do, and reports whether it has settled.
// Of P weights, γ = P − λ·tr (JᵀJ + λI)⁻¹ are fixed by the N errors; then α = γ/2Σw² and β = (N − γ)/2Σe².
func (m *marquardt) reestimate(ctx context.Context, s *search) bool {
	before := s.decay[0] / (2 * m.scale)
	lambda := before
	if m.epochs < bayesianWait || s.X.Rows < bayesianRows {
		lambda = faintDecay
	} else if factor, ok := m.factorise(ctx, s, 0); ok {
		effective := float64(len(m.step)) - lambda*floats.Sum(factor.InverseDiagonal())
		if free := float64(s.X.Rows*s.Targets.Cols) - effective; effective > 0 && free > 0 {
			lambda = min(effective*s.at.loss/m.scale/(free*floats.Dot(s.at.weights, s.at.weights)), mostDamping)
		}
	}
	for i := range s.decay {
		s.decay[i] = 2 * m.scale * lambda
	}
	s.at.value = s.at.loss + s.penalty(s.at.weights)
	return m.epochs > bayesianWait && math.Abs(lambda-before) < 1e-3*before
}
