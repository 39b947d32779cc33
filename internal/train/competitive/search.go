package competitive

import (
	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/compete"
	"github.com/gnn/gnn/internal/linalg"
	"github.com/gnn/gnn/layers"
)

// measureWinners finds each row's nearest unit from its distance to every unit, and returns the squared Euclidean
// distance to it. That suits a small layer, and any metric.
func measureWinners(b *graph.Builder, layer *layers.Competitive, x *graph.Node) (unit, squared *graph.Node) {
	nearest := b.Nearest(layer.Apply(b, x), 1)
	if layer.Euclidean() {
		return b.Column(nearest, 0), b.Column(nearest, 1)
	}
	return b.Column(nearest, 0), b.Square(layer.WinnerDistance(b, x, nearest))
}

// productSearch finds the winners of a large Euclidean layer by matrix products. What depends on the weights alone
// has a machine of its own, which runs once for all the blocks of rows.
type productSearch struct {
	compete.Search
	prepare         graph.Machine
	weights, centre graph.Matrix  // the inputs of prepare
	prepared        compete.Units // the outputs of prepare
	inputs          compete.Units // stand for them in the graph of a block
}

func newProductSearch(runtime graph.Runtime, layer *layers.Competitive, x graph.Matrix, block *compete.Block,
) (*productSearch, error) {
	s := &productSearch{Search: compete.Search{Block: block}}
	isLarge := layer.Units()*x.Cols >= minWeightsForBounds && x.Rows >= minRowsForBounds
	if isLarge && x.Cols >= minInputsForBounds && layer.Units() >= minUnitsForBounds {
		centre := roughCentre(x)
		axes, err := mainAxes(x, centre, linalg.Cores(runtime.Threads))
		if err == nil && axes.Rows > 0 {
			s.Sketches, err = block.Sketch(runtime, axes, centre)
		}
		if err != nil {
			return nil, err
		}
	}
	b := runtime.Builder()
	w, centre := b.Variable(layer.Weights), b.Input("centre", 1, x.Cols)
	s.prepared = s.Prepare(b, w, centre)
	var outputs []*graph.Node
	for _, node := range s.prepared.Nodes() {
		outputs = append(outputs, *node)
	}
	var err error
	if s.prepare, err = runtime.Machine(b, outputs...); err != nil {
		return nil, err
	}
	s.weights, s.centre = s.prepare.Matrix(w), s.prepare.Matrix(centre)
	return s, nil
}

// winners adds the search to the graph of a block.
func (s *productSearch) winners(b *graph.Builder, centre *graph.Node) (unit, squared *graph.Node) {
	s.inputs = s.prepared
	for _, node := range s.inputs.Nodes() {
		rows, cols := graph.Dims(*node)
		*node = b.Input("prepared units", rows, cols)
	}
	return s.Winners(b, centre, s.inputs)
}

// load gives the machine of a block what it needs to know of the weights.
func (s *productSearch) load(block graph.Machine, weights, centre graph.Matrix) error {
	s.centre.CopyFrom(centre)
	s.weights.CopyFrom(weights)
	if err := s.prepare.Run(); err != nil {
		return err
	}
	inputs := s.inputs.Nodes()
	for i, node := range s.prepared.Nodes() {
		block.Matrix(*inputs[i]).CopyFrom(s.prepare.Matrix(*node))
	}
	return nil
}

// mainAxes returns orthonormal columns that roughly span the first principal components of x.
// It finds them by subspace iteration on evenly spaced rows, and starts from some of those rows.
// It returns none if they would leave out too much of the variance to give useful bounds.
func mainAxes(x graph.Matrix, centre []float64, cores linalg.Cores) (graph.Matrix, error) {
	sample := linalg.New(min(x.Rows, axesSampleRows), x.Cols)
	for i := range sample.Rows {
		row := linalg.Row(sample, i)
		readFilled(row, x, i*x.Rows/sample.Rows, centre)
		for j := range row {
			row[j] -= centre[j]
		}
	}
	sketchWidth := min(max(x.Cols/inputsPerAxis/sketchWidthMultiple, 1)*sketchWidthMultiple, maxSketchWidth)
	axes := linalg.New(sketchWidth-1, x.Cols) // a sketch also holds the length of the residual
	for k := range axes.Rows {
		axes.CopyRow(k, sample, k*sample.Rows/axes.Rows)
	}
	var coordinates graph.Matrix // of the sample along the axes
	for iteration := 0; ; iteration++ {
		coordinates = linalg.New(axes.Rows, sample.Rows)
		if err := cores.AddABt(coordinates, 1, axes, sample); err != nil {
			return graph.Matrix{}, err
		}
		if iteration == axesIterations {
			break
		}
		axes.Fill(0)
		if err := cores.AddAB(axes, 1, coordinates, sample); err != nil {
			return graph.Matrix{}, err
		}
		axes = linalg.Orthonormalise(axes)
		if axes.Rows == 0 { // the rows are all alike
			return graph.Matrix{}, nil
		}
	}
	if linalg.SumOfSquares(coordinates) < minExplainedVariance*linalg.SumOfSquares(sample) {
		return graph.Matrix{}, nil
	}
	return linalg.Transposed(axes), nil
}
