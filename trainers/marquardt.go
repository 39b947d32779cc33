package trainers

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gnn/gnn/graph"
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
	normal   *normalEquations
	factor   blas64.Symmetric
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
	if err := memory.Check(3*8*float64(size)*float64(size), fmt.Sprintf("lm on %d weights", size), "use the trainer scg or adam"); err != nil {
		return err
	}
	s.at.gradient, s.trial.gradient = nil, nil
	if s.decay == nil {
		s.decay = s.vector()
	}
	m.damping, m.scale = firstDamping, s.rowShare(s.X.Rows)*loss.squareFactor(s.Targets.Cols)
	m.step, m.factor = s.vector(), blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: make([]float64, size*size)}
	if m.jacobian, err = newJacobian(s.surface); err != nil {
		return err
	}
	m.normal, err = newNormalEquations(s.runtime, s.X.Rows*s.Targets.Cols, size)
	return err
}

func (m *marquardt) improve(ctx context.Context, s *search) error {
	m.normal.reset()
	if err := errors.Join(m.jacobian.addTo(ctx, m.normal, s.at.weights), m.normal.finish()); err != nil {
		return err
	}
	settled := m.bayesian && m.reestimate(s)
	m.epochs++
	for ; m.damping <= mostDamping && ctx.Err() == nil; m.damping *= dampingFactor {
		if !m.solve(s) {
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
func (m *marquardt) factorise(s *search, damping float64) (blas64.Triangular, bool) {
	size := m.factor.N
	graph.ViewSlice(m.factor.Data, size, size).CopyFrom(m.normal.sum.Block(0, 0, size, size))
	for i, decay := range s.decay {
		m.factor.Data[i*size+i] += decay/(2*m.scale) + damping
	}
	return lapack64.Potrf(m.factor)
}

func (m *marquardt) solve(s *search) bool {
	factor, ok := m.factorise(s, m.damping)
	if !ok {
		return false
	}
	for i, w := range s.at.weights {
		m.step[i] = -(m.normal.sum.At(i, len(m.step)) + s.decay[i]/(2*m.scale)*w)
	}
	step := blas64.Vector{N: len(m.step), Inc: 1, Data: m.step}
	blas64.Trsv(blas.Trans, factor, step)
	blas64.Trsv(blas.NoTrans, factor, step)
	return true
}

// The first epochs of BR keep a faint decay: a network that has yet to fit takes the signal for noise, and would be shrunk to nothing.
const (
	bayesianWait = 5
	faintDecay   = 1e-3
)

// reestimate sets the decay λ = α/β of βΣe² + αΣw² as Foresee and Hagan do, and reports whether it has settled.
// Of P weights, γ = P − λ·tr (JᵀJ + λI)⁻¹ are fixed by the N errors; then α = γ/2Σw² and β = (N − γ)/2Σe².
func (m *marquardt) reestimate(s *search) bool {
	before := s.decay[0] / (2 * m.scale)
	lambda := before
	if m.epochs < bayesianWait {
		lambda = faintDecay
	} else if factor, ok := m.factorise(s, 0); ok && lapack64.Trtri(factor) {
		effective := float64(factor.N)
		for i := range factor.N {
			row := factor.Data[i*factor.Stride+i : (i+1)*factor.Stride]
			effective -= lambda * floats.Dot(row, row)
		}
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
