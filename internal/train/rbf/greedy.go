package rbf

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/internal/train/loop"
	"github.com/gnn/gnn/layers"
)

// Greedy is the [loop.Trainer] that chooses centres by orthogonal least squares (Chen, Cowan and Grant), one in each
// epoch. Each candidate has a column u of responses. The one with the largest (u·t)²/(u·u), summed over the
// targets, is taken, and its direction is removed from the others. The loss is the mean squared error of the
// least-squares fit so far. Flush sets the network's centres, and [Solver.LeastSquares] finds its weights.
//
// Removing a direction from every column would take a pass over all the responses for each centre. Only inner
// products are needed, so Greedy updates those. The columns themselves are refreshed only when the inner products
// have lost their precision.
type Greedy struct {
	// Expected is the number of centres that will be asked for, if that is known. It only affects the speed.
	Expected int

	Chosen []int     // the candidates, in the order chosen
	Losses []float64 // with no centre, with one, and so on
	// Scores hold (u·t)²/(u·u) of each candidate for the next choice, or −1 if it cannot be chosen.
	Scores []float64

	net        *layers.RBFNet
	candidates graph.Matrix
	cores      linalg.Cores
	next       int // the best candidate, or −1

	// columns has a row for each candidate, for each target, and last for the bias if that is fitted afterwards.
	columns  graph.Matrix
	overlaps graph.Matrix // the inner products of each target, and of the bias, with each row of columns

	// The squared norm of each row of columns: now, at the last refresh, and at the start.
	squaredNorms, refreshedNorms, initialNorms []float64

	// Since the last refresh:
	pending      []int        // the choices
	coefficients graph.Matrix // for each choice, the part of every row that lies along its direction
	products     gramCache
}

// NewGreedy prepares to choose the network's centres among the rows of candidates. The tail is fitted first,
// unless asNewrb: MATLAB's newrb chooses by the targets as they are, and only then adds a bias.
func (s Solver) NewGreedy(
	ctx context.Context, net *layers.RBFNet, candidates graph.Matrix, asNewrb bool,
) (*Greedy, error) {
	if err := s.check(net); err != nil {
		return nil, err
	}
	if candidates.Rows == 0 || candidates.Cols != s.X.Cols {
		return nil, errors.New("the candidates for centres must be rows like the solver's")
	}
	rows := candidates.Rows + s.T.Cols + 1
	g := &Greedy{
		Scores:       make([]float64, candidates.Rows),
		net:          net,
		candidates:   candidates,
		cores:        s.cores(),
		columns:      linalg.New(rows, s.X.Rows),
		coefficients: linalg.New(32, rows),
	}
	g.products = gramCache{cores: g.cores, rows: g.columns}
	// The kernel is symmetric, so units on the rows respond to a candidate as it would to them.
	onRows := net.Hidden.WithCentres(s.X)
	if err := s.evaluate(ctx, g.columns, onRows.Apply, candidates); err != nil {
		return nil, err
	}
	g.targetsAndBias().CopyFrom(linalg.Transposed(s.T))
	hasTail := net.Tail != layers.NoTail
	if hasTail && asNewrb {
		linalg.Rows(g.columns, rows-1, 1).Fill(1)
	}
	linalg.ScaleColumns(g.columns, s.rowScales())
	g.initialNorms = squaredNorms(g.columns)
	if hasTail && !asNewrb {
		if err := g.cores.Deflate(g.columns, linalg.Orthonormalise(s.tailRows(net.Tail))); err != nil {
			return nil, err
		}
	}
	if err := g.measure(); err != nil {
		return nil, err
	}
	g.Losses = []float64{g.exactLoss()}
	return g, g.findNext()
}

func (g *Greedy) targetsAndBias() graph.Matrix {
	return linalg.Rows(g.columns, len(g.Scores), g.columns.Rows-len(g.Scores))
}

// Epoch implements [loop.Trainer].
func (g *Greedy) Epoch(context.Context) (float64, error) {
	if g.next < 0 && len(g.Chosen) > 0 {
		return g.Losses[len(g.Chosen)], loop.ErrConverged
	}
	if g.next >= 0 {
		if err := g.take(g.next); err != nil {
			return 0, err
		}
	}
	g.Chosen = append(g.Chosen, max(g.next, 0)) // a network has one unit at least
	loss, err := g.loss()
	if err != nil {
		return 0, err
	}
	g.Losses = append(g.Losses, loss)
	if err := g.findNext(); err != nil {
		return 0, err
	}
	if g.next < 0 && len(g.Chosen) < len(g.Scores) {
		return loss, loop.ErrConverged
	}
	return loss, nil
}

// Flush implements [loop.Trainer].
func (g *Greedy) Flush() error {
	if len(g.Chosen) > 0 {
		g.net.Hidden = g.net.Hidden.WithCentres(g.candidates.Select(g.Chosen))
	}
	return nil
}

// findNext scores the candidates, and sets next.
func (g *Greedy) findNext() error {
	clear(g.Scores)
	for target := range g.overlaps.Rows - 1 {
		for j, overlap := range linalg.Row(g.overlaps, target)[:len(g.Scores)] {
			g.Scores[j] += overlap * overlap
		}
	}
	for j := range g.Scores {
		g.Scores[j] /= max(g.squaredNorms[j], 64*linalg.Epsilon*g.refreshedNorms[j])
		if g.inSpan(j) {
			g.Scores[j] = -1
		}
	}
	for _, j := range g.Chosen {
		g.Scores[j] = -1
	}
	g.next = linalg.FirstLargest(g.Scores)
	switch {
	case g.Scores[g.next] < 0:
		g.next = -1
	case g.lostPrecision(g.next):
		if err := g.refresh(); err != nil {
			return err
		}
		return g.findNext()
	}
	return nil
}

// inSpan reports whether a row of columns lies in the span of the chosen ones.
func (g *Greedy) inSpan(row int) bool {
	return g.refreshedNorms[row] <= inSpanFraction*g.initialNorms[row]
}

// lostPrecision reports whether subtractions have cancelled too many digits of a row's squared norm.
func (g *Greedy) lostPrecision(row int) bool {
	return g.squaredNorms[row] < minPreciseFraction*g.refreshedNorms[row]
}

// take removes a candidate's direction from the inner products. It is a step of a pivoted Cholesky factorisation.
func (g *Greedy) take(j int) error {
	earlier := linalg.Rows(g.coefficients, 0, len(g.pending))
	if earlier.Rows == g.coefficients.Rows {
		const maxGrowth = 16 // training may end long before it was expected to
		rows := min(max(g.Expected, 2*earlier.Rows), maxGrowth*earlier.Rows, len(g.Scores))
		g.coefficients = linalg.New(rows, earlier.Cols)
		g.coefficients.CopyFrom(earlier)
	}
	latest := linalg.Rows(g.coefficients, earlier.Rows, 1)
	parts := linalg.Row(latest, 0)
	if err := g.products.read(parts, j, g.Scores, max(g.Expected, 2*len(g.pending))); err != nil {
		return err
	}
	if err := g.cores.AddAtB(latest, -1, earlier.Block(0, j, earlier.Rows, 1), earlier); err != nil {
		return err
	}
	floats.Scale(1/math.Sqrt(g.squaredNorms[j]), parts)
	for row, part := range parts {
		g.squaredNorms[row] -= part * part
	}
	for k, part := range parts[len(g.Scores):] {
		floats.AddScaled(linalg.Row(g.overlaps, k), -part, parts)
	}
	g.pending = append(g.pending, j)
	return nil
}

// refresh removes the pending directions from the columns themselves.
func (g *Greedy) refresh() error {
	if err := g.cores.Deflate(g.columns, linalg.Orthonormalise(g.columns.Select(g.pending))); err != nil {
		return err
	}
	g.Expected = min(g.Expected-len(g.pending), len(g.pending)) // the next refresh will come about as soon
	return g.measure()
}

// measure computes the inner products from the columns.
func (g *Greedy) measure() (err error) {
	g.squaredNorms = squaredNorms(g.columns)
	g.refreshedNorms = slices.Clone(g.squaredNorms)
	g.pending = nil
	g.products.reset()
	g.overlaps, err = g.products.with(g.targetsAndBias())
	return err
}

func squaredNorms(m graph.Matrix) []float64 {
	norms := make([]float64, m.Rows)
	for row := range norms {
		norms[row] = linalg.SumOfSquares(linalg.Rows(m, row, 1))
	}
	return norms
}

// biasWeight returns the multiple of the bias's row that best fits what is left of a target.
func (g *Greedy) biasWeight(target int) float64 {
	bias := g.columns.Rows - 1
	if g.inSpan(bias) {
		return 0
	}
	return g.overlaps.At(target, bias) / g.squaredNorms[bias]
}

// loss takes the mean squared error from the inner products, unless it is too small for them to tell.
func (g *Greedy) loss() (float64, error) {
	bias, targets := g.columns.Rows-1, g.overlaps.Rows-1
	sum, atRefresh := 0.0, 0.0
	for target := range targets {
		row := len(g.Scores) + target
		sum += g.squaredNorms[row] - g.biasWeight(target)*g.overlaps.At(target, bias)
		atRefresh += g.refreshedNorms[row]
	}
	if sum >= minPreciseFraction*atRefresh && (g.inSpan(bias) || !g.lostPrecision(bias)) {
		return sum / float64(targets*g.columns.Cols), nil
	}
	if err := g.refresh(); err != nil {
		return 0, err
	}
	return g.exactLoss(), nil
}

// exactLoss takes the mean squared error from columns that are up to date.
func (g *Greedy) exactLoss() float64 {
	rows := linalg.Clone(g.targetsAndBias())
	residuals, bias := linalg.Rows(rows, 0, rows.Rows-1), linalg.Row(rows, rows.Rows-1)
	for target := range residuals.Rows {
		floats.AddScaled(linalg.Row(residuals, target), -g.biasWeight(target), bias)
	}
	return meanSquare(residuals)
}

// gramCache supplies rows of the Gram matrix, which holds the inner products of every two rows of a matrix.
// If few will be read, each pass over the matrix fetches the several that are likeliest to be read next.
// If many will be, one symmetric product computes them all.
type gramCache struct {
	cores linalg.Cores
	rows  graph.Matrix

	fetched  map[int][]float64
	complete bool
	gram     graph.Matrix // its upper triangle, if complete
}

// reset forgets the inner products, because the rows have changed.
func (c *gramCache) reset() { c.fetched, c.complete = map[int][]float64{}, false }

// read copies row j of the Gram matrix into dst. The scores say which rows are likely to follow,
// and expected how many will be read in all.
func (c *gramCache) read(dst []float64, j int, scores []float64, expected int) error {
	if !c.complete && float64(expected) >= wholeGramFraction*float64(len(scores)) {
		if c.gram.Rows == 0 {
			c.gram = linalg.New(c.rows.Rows, c.rows.Rows)
		}
		if err := c.cores.RowProducts(c.gram, c.rows); err != nil {
			return err
		}
		c.complete = true
	}
	if c.complete {
		for row := range dst {
			dst[row] = c.gram.At(min(row, j), max(row, j))
		}
		return nil
	}
	if c.fetched[j] == nil {
		if err := c.fetch(j, scores); err != nil {
			return err
		}
	}
	copy(dst, c.fetched[j])
	delete(c.fetched, j)
	return nil
}

// fetch computes one row of the Gram matrix, and those of the best candidates that are not yet there.
func (c *gramCache) fetch(needed int, scores []float64) error {
	var others []int
	for j, score := range scores {
		if j != needed && score >= 0 && c.fetched[j] == nil {
			others = append(others, j)
		}
	}
	slices.SortFunc(others, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	wanted := append(others[:min(len(others), gramRowsPerFetch-1)], needed)
	products, err := c.with(c.rows.Select(wanted))
	for i, j := range wanted {
		c.fetched[j] = linalg.Row(products, i)
	}
	return err
}

// with returns the inner products of each of some vectors with each row.
func (c *gramCache) with(vectors graph.Matrix) (graph.Matrix, error) {
	products := linalg.New(c.rows.Rows, vectors.Rows)
	err := c.cores.AddABt(products, 1, c.rows, vectors)
	return linalg.Transposed(products), err
}
