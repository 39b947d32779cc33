package trainers

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/layers"
)

// Link joins an input to a radial basis unit. Both count from 0.
type Link struct {
	Input int `json:"input"`
	Unit  int `json:"unit"`
}

// LinkTest asks whether an input's variance s² among the n rows of a unit is unusual.
type LinkTest struct {
	Link
	Statistic float64 // (n − 1)s²/σ², where σ² is the input's usual variance in a cluster
	Freedom   int     // n − 1
}

// P returns the chance of a statistic as far into either tail of χ². It is below α when the statistic lies
// outside the central 1 − α interval. A unit of one row, or a constant input, gives 1.
func (t LinkTest) P() float64 {
	if t.Freedom < 1 || math.IsNaN(t.Statistic) {
		return 1
	}
	if math.IsInf(t.Statistic, 1) {
		return 0
	}
	chi := distuv.ChiSquared{K: float64(t.Freedom)}
	return 2 * min(chi.CDF(t.Statistic), chi.Survival(t.Statistic))
}

// The usual variances are means over this many clusterings of resampled rows.
const linkSimulations = 10

// TestLinks tests each link of a clustering of x that k made, after Sutijo, Subanar and Guritno.
// The most extreme come first.
func (k KMeans) TestLinks(ctx context.Context, runtime graph.Runtime, x graph.Matrix, c Clustering, random *rand.Rand) ([]LinkTest, error) {
	k.Progress = nil
	usual, rows := make([]float64, x.Cols), make([]int, x.Rows)
	for range linkSimulations {
		for i := range rows {
			rows[i] = random.IntN(x.Rows)
		}
		resampled := gather(x, rows)
		simulated, err := k.Fit(ctx, runtime, resampled, random)
		if err != nil {
			return nil, err
		}
		floats.AddScaled(usual, 1.0/linkSimulations, meanVariances(simulated.Variances(resampled)))
	}
	var tests []LinkTest
	variances := c.Variances(x)
	for unit, size := range c.Sizes {
		for input := range x.Cols {
			tests = append(tests, LinkTest{Link{input, unit}, float64(size-1) * variances.At(input, unit) / usual[input], size - 1})
		}
	}
	slices.SortStableFunc(tests, func(a, b LinkTest) int { return cmp.Compare(a.P(), b.P()) })
	return tests, nil
}

// Pruner is the [Trainer] that cuts links. An epoch tries each candidate that is still there: it cuts the link,
// refits the weights, and keeps the cut unless the error on the held-out rows rises. A unit keeps one link at
// least. The loss is that error, and it has converged when an epoch cuts nothing.
type Pruner struct {
	Cut []Link // in the order cut

	net        *layers.RBFNet
	system     *galerkin
	held       RBFSolver
	ridge      float64
	candidates []Link
	solution   graph.Matrix
	loss       float64

	targets   graph.Matrix // of the training rows, in float64
	rows      graph.Matrix // the training rows, and then the held-out rows
	responses graph.Matrix // Gᵀ for those rows
	unit      layers.RBF   // the one on trial
	respond   *graph.Mapper
}

// NewPruner prepares to prune a network whose units have widths of their own. Its weights are those of
// [RBFSolver.LeastSquares] on the solver's rows.
func (s RBFSolver) NewPruner(ctx context.Context, net *layers.RBFNet, ridge float64, held RBFSolver, candidates []Link) (p *Pruner, err error) {
	if err := cmp.Or(s.checkCentres(net), held.check(net)); err != nil {
		return nil, err
	}
	if stretch := net.Hidden.Stretch; stretch == nil || stretch.Matrix().Cols != net.Hidden.Units() {
		return nil, errors.New("only units with widths of their own can be pruned")
	}
	if slices.ContainsFunc(candidates, func(l Link) bool { return uint(l.Input) >= uint(s.X.Cols) || uint(l.Unit) >= uint(net.Hidden.Units()) }) {
		return nil, errors.New("a candidate is no link of the network")
	}
	p = &Pruner{
		net: net, system: s.newGalerkin(*net), held: held, ridge: ridge, candidates: candidates, targets: linalg.Clone(s.T),
		rows: stack(s.X, held.X), unit: net.Hidden,
	}
	p.unit.Centres, p.unit.Stretch = graph.NewParam("centre", s.X.Cols, 1), graph.NewParam("stretch", s.X.Cols, 1)
	if p.respond, err = s.mapper(p.rows, 1, p.unit.Apply, p.unit.Params()...); err != nil {
		return nil, err
	}
	if err = p.system.build(ctx, net.Hidden.Spread); err != nil {
		return nil, err
	}
	if p.responses, err = p.system.designRows(ctx, p.rows); err != nil {
		return nil, err
	}
	p.solution, p.loss, err = p.refit(ctx)
	return p, err
}

// Epoch implements [Trainer].
func (p *Pruner) Epoch(ctx context.Context) (float64, error) {
	before := len(p.Cut)
	for _, link := range p.candidates {
		if err := p.try(ctx, link); err != nil {
			return 0, err
		}
	}
	if len(p.Cut) == before {
		return p.loss, ErrConverged
	}
	return p.loss, nil
}

// Flush implements [Trainer].
func (p *Pruner) Flush() error {
	setWeights(p.net, p.system.units(p.solution), linalg.Rows(p.solution, 0, p.system.terms))
	return nil
}

func (p *Pruner) try(ctx context.Context, link Link) error {
	stretch, links := p.net.Hidden.Stretch.Matrix(), 0
	for input := range stretch.Rows {
		if stretch.At(input, link.Unit) != 0 {
			links++
		}
	}
	was := stretch.At(link.Input, link.Unit)
	if was == 0 || links == 1 {
		return nil
	}
	err := p.setStretch(link, 0)
	solution, loss, refitErr := p.refit(ctx)
	if err = cmp.Or(err, refitErr); err == nil && loss <= p.loss {
		p.Cut, p.solution, p.loss = append(p.Cut, link), solution, loss
		return nil
	}
	return cmp.Or(p.setStretch(link, was), err)
}

// setStretch changes one link, and with it one unit's responses and one row and column of the normal equations.
func (p *Pruner) setStretch(link Link, value float64) error {
	g, layer := p.system, &p.net.Hidden
	layer.Stretch.Matrix().Set(link.Input, link.Unit, value)
	p.unit.Centres.Matrix().CopyFrom(layer.Centres.Matrix().Block(0, link.Unit, g.X.Cols, 1))
	p.unit.Stretch.Matrix().CopyFrom(layer.Stretch.Matrix().Block(0, link.Unit, g.X.Cols, 1))
	at := g.terms + link.Unit
	responses := linalg.Row(p.responses, at)
	if err := mapInto(context.Background(), graph.ViewSlice(responses, len(responses), 1), p.respond, p.rows); err != nil {
		return err
	}
	for other := range g.gram.Rows {
		g.gram.Set(min(at, other), max(at, other), floats.Dot(responses[:g.X.Rows], linalg.Row(p.responses, other)[:g.X.Rows]))
	}
	clear(linalg.Row(g.moments, at))
	g.cores().AddAB(linalg.Rows(g.moments, at, 1), 1, p.responses.Block(at, 0, 1, g.X.Rows), p.targets)
	return nil
}

// refit returns the weights for the present links, and their error on the held-out rows.
// G₀ stays that of the network before pruning, so that each trial changes the links alone.
func (p *Pruner) refit(ctx context.Context) (solution graph.Matrix, loss float64, err error) {
	if solution, err = p.system.solveSteadily(ctx, p.ridge); err != nil {
		return solution, 0, err
	}
	misses := linalg.Clone(p.held.T)
	p.system.cores().AddAtB(misses, -1, p.responses.Block(0, p.system.X.Rows, solution.Rows, misses.Rows), solution)
	return solution, meanSquare(misses), nil
}
