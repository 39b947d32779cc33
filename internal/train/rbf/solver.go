// Package rbf trains radial basis function networks, mostly by linear algebra.
package rbf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/layers"
)

// Solver fits radial basis networks to rows, by linear algebra on the outputs of a [layers.RBF].
// It always solves in float64. The runtime's precision is that in which the weights will be used:
// a solution that its rounding errors would swamp counts as singular.
type Solver struct {
	Runtime graph.Runtime
	X, T    graph.Matrix // the inputs and the targets, with a row for each example

	// RowWeights multiply the rows' squared errors. They are above 0 and average about 1, or are nil for 1.
	RowWeights []float64
	// Groups give one number to the rows that depend on one another, such as copies of a row. Cross-validation
	// leaves them out together. Nil means that the rows are independent.
	Groups []int
}

// Sample returns a solver for at most count of the rows, drawn at random and left in their order.
func (s Solver) Sample(count int, random *rand.Rand) Solver {
	if s.X.Rows <= count {
		return s
	}
	return s.subset(drawRows(s.X.Rows, count, random))
}

func (s Solver) subset(rows []int) Solver {
	return Solver{
		Runtime:    s.Runtime,
		X:          s.X.Select(rows),
		T:          s.T.Select(rows),
		RowWeights: stats.Gather(s.RowWeights, rows),
		Groups:     stats.Gather(s.Groups, rows),
	}
}

// drawRows returns at most count of the numbers below total, in rising order.
func drawRows(total, count int, random *rand.Rand) []int {
	rows := stats.Sample(total, count, random)
	slices.Sort(rows)
	return rows
}

// fixedRandom is for samples that must be the same in every trial of a search.
func fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// design says how the rows may be split. Rows that all lie in one group can only be split singly.
func (s Solver) design() resample.Design {
	design := resample.Design{Rows: s.X.Rows, Groups: s.Groups}
	_, count := design.Units()
	if count == 1 || count == s.X.Rows {
		design.Groups = nil
	}
	return design
}

// members lists the rows of each group. It returns nil if the rows are independent.
func (s Solver) members() [][]int {
	design := s.design()
	if design.Independent() {
		return nil
	}
	groups, count := design.Units()
	members := make([][]int, count)
	for row, group := range groups {
		members[group] = append(members[group], row)
	}
	return members
}

// Halves splits at least two rows at random between two solvers, and keeps each group whole.
func Halves(s Solver, random *rand.Rand) (first, second Solver) {
	split := s.design().Folds(2, random)[0]
	return s.subset(split.Train()), s.subset(split.Held)
}

// Distinct returns a solver in which the rows that have the same inputs are one row, with their mean target.
// It also gives, for each row, the first that has its inputs.
func (s Solver) Distinct() (distinct Solver, firsts []int) {
	x, order := linalg.Clone(s.X), stats.Sequence(s.X.Rows)
	compare := func(a, b int) int { return slices.Compare(linalg.Row(x, a), linalg.Row(x, b)) }
	slices.SortStableFunc(order, compare)
	firsts = stats.Sequence(s.X.Rows)
	for i := 1; i < len(order); i++ {
		if compare(order[i], order[i-1]) == 0 {
			firsts[order[i]] = firsts[order[i-1]]
		}
	}
	var kept []int
	means, totals := linalg.Clone(s.T), make([]float64, len(order))
	for row, first := range firsts {
		totals[first] += s.rowWeight(row)
		if first == row {
			kept = append(kept, row)
			continue
		}
		fraction := s.rowWeight(row) / totals[first]
		floats.Scale(1-fraction, linalg.Row(means, first))
		floats.AddScaled(linalg.Row(means, first), fraction, linalg.Row(means, row))
	}
	s.T = means
	return s.subset(kept), firsts
}

func (s Solver) rowWeight(row int) float64 {
	if s.RowWeights == nil {
		return 1
	}
	return s.RowWeights[row]
}

// rowScales returns the square roots of the row weights, or nil. Weighted least squares is ordinary least squares
// on equations that have been multiplied by them, and every system in this package is scaled in that way.
func (s Solver) rowScales() []float64 {
	scales := slices.Clone(s.RowWeights)
	for i, weight := range scales {
		scales[i] = math.Sqrt(weight)
	}
	return scales
}

// scaledTargets returns a float64 copy of the targets, multiplied by the row scales.
func (s Solver) scaledTargets() graph.Matrix {
	targets := linalg.Clone(s.T)
	linalg.ScaleRows(targets, s.rowScales())
	return targets
}

// scaledErrors returns t − y, multiplied by the row scales.
func (s Solver) scaledErrors(y graph.Matrix) graph.Matrix {
	residuals := difference(s.T, y)
	linalg.ScaleRows(residuals, s.rowScales())
	return residuals
}

func (s Solver) cores() linalg.Cores { return linalg.Cores(s.Runtime.Threads) }

// check refuses rows and a network that do not belong together.
func (s Solver) check(net *layers.RBFNet) error {
	notPositive := func(weight float64) bool { return !(weight > 0) || math.IsInf(weight, 1) }
	switch {
	case net == nil:
		return errors.New("there is no network to fit")
	case s.X.Rows < 1 || s.X.Cols < 1 || s.T.Cols < 1 || s.T.Rows != s.X.Rows:
		return fmt.Errorf("cannot fit %d×%d targets to %d×%d inputs", s.T.Rows, s.T.Cols, s.X.Rows, s.X.Cols)
	case s.RowWeights != nil && len(s.RowWeights) != s.X.Rows || slices.ContainsFunc(s.RowWeights, notPositive):
		return fmt.Errorf("each of the %d rows needs a finite weight above 0", s.X.Rows)
	case s.Groups != nil && len(s.Groups) != s.X.Rows:
		return fmt.Errorf("there are %d rows, and groups for %d", s.X.Rows, len(s.Groups))
	case !slices.Contains([]layers.Tail{layers.NoTail, layers.ConstantTail, layers.LinearTail}, net.Tail):
		return fmt.Errorf("unknown tail %q", net.Tail)
	case net.Hidden.Kernel == layers.ThinPlateKernel && net.Tail != layers.LinearTail:
		return fmt.Errorf("a thin-plate kernel needs a linear tail, not %q", net.Tail)
	}
	return net.Hidden.Check(s.X.Cols)
}

// checkCentres is check for a network that must already have its centres.
func (s Solver) checkCentres(net *layers.RBFNet) error {
	if net != nil && net.Hidden.Centres == nil {
		return errors.New("the network has no centres")
	}
	return s.check(net)
}

// checkRounding returns [linalg.ErrSingular] for weights so large that their products with responses
// of the given size would cancel to noise, or for weights that are not finite.
func (s Solver) checkRounding(weights graph.Matrix, response float64) error {
	epsilon, tolerance := linalg.Epsilon, maxRoundingError64
	if s.Runtime.Float32 {
		epsilon, tolerance = 0x1p-23, maxRoundingError32
	}
	target := math.Sqrt(linalg.SumOfSquares(linalg.Clone(s.T)) / float64(s.T.Rows))
	if epsilon*response*math.Sqrt(linalg.SumOfSquares(weights)) <= tolerance*target {
		return nil
	}
	return linalg.ErrSingular
}

// Loss returns the weighted mean squared error of the network on the rows.
func (s Solver) Loss(ctx context.Context, net *layers.RBFNet) (float64, error) {
	residuals, err := s.residuals(ctx, net)
	return meanSquare(residuals), err
}

// residuals returns the network's errors t − y, multiplied by the row scales.
func (s Solver) residuals(ctx context.Context, net *layers.RBFNet) (graph.Matrix, error) {
	if err := s.checkCentres(net); err != nil {
		return graph.Matrix{}, err
	}
	y := linalg.New(s.T.Rows, s.T.Cols)
	err := s.eachBlock(ctx, net.Apply, s.X, net.Hidden.Units(), func(start int, block graph.Matrix) error {
		if block.Cols != y.Cols {
			return fmt.Errorf("a network of %d outputs cannot predict %d targets", block.Cols, y.Cols)
		}
		linalg.Rows(y, start, block.Rows).CopyFrom(block)
		return nil
	})
	return s.scaledErrors(y), err
}

// SampleByError is [Solver.Sample], but draws each row with a chance in proportion to the network's squared error.
func SampleByError(ctx context.Context, s Solver, net *layers.RBFNet, count int, random *rand.Rand) (Solver, error) {
	residuals, err := s.residuals(ctx, net)
	if err != nil {
		return Solver{}, err
	}
	// The rows with the largest keys are a weighted sample without replacement (Efraimidis and Spirakis).
	keys := squaredNorms(residuals)
	for row := range keys {
		keys[row] /= random.ExpFloat64()
	}
	order := stats.Sequence(len(keys))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[b], keys[a]) })
	return s.subset(slices.Sorted(slices.Values(order[:min(count, len(order))]))), nil
}

// difference returns a − b, where b is float64.
func difference(a, b graph.Matrix) graph.Matrix {
	d := linalg.Clone(a)
	for i := range d.Rows {
		floats.Sub(linalg.Row(d, i), linalg.Row(b, i))
	}
	return d
}

func meanSquare(m graph.Matrix) float64 { return linalg.SumOfSquares(m) / float64(m.Rows*m.Cols) }
