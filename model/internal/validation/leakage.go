package validation

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/internal/method"
)

// warnOfLeakage names the inputs that tell the target all alone, as a copy of it in other units does.
// A table's only input is meant to.
func warnOfLeakage(job *method.Job) {
	p, x := job.Preparation, job.Train.X
	if len(p.Inputs) < 2 || p.KeepMissing || x.Rows < minLeakageRows {
		return
	}
	sample := stats.Sample(x.Rows, maxLeakageRows, job.Random("leakage"))
	targets := make([]targetSample, len(p.Targets))
	for k := range targets {
		targets[k] = sampleTarget(job.Train, k, sample)
	}
	first, found := 0, 0
	for _, input := range p.Inputs {
		// Equal keys stay in their order, which in a sample is random.
		order := stats.SortedOrder(sortKeys(x.Block(0, first, x.Rows, input.Width()), sample))
		first += input.Width()
		for k, target := range targets {
			if found < maxLeakageWarnings && target.isSmoothIn(order) {
				found++
				job.Warnf("the input %q gives the target %q away (leakage): "+
					"if it will not be known when you predict, leave it out with --ignore", input.Name, p.Targets[k].Name)
			}
		}
	}
}

// sortKeys returns an input's number in each row or, from the columns of its categories, a number for the category.
func sortKeys(columns graph.Matrix, rows []int) []float64 {
	keys, cells := make([]float64, len(rows)), make([]float64, columns.Cols)
	for i, row := range rows {
		columns.ReadRow(row, cells)
		for k, cell := range cells {
			keys[i] += float64(k+1) * cell
		}
	}
	return keys
}

// targetSample is a target's classes, or the ranks of its numbers, in some rows. Its roughness in an order is
// the sum of the gaps between neighbours: 1 for a change of class, or the square of the change of rank.
type targetSample struct {
	values    []float64
	isClasses bool
	sorted    float64 // the lowest roughness of any order
	shuffled  float64 // the roughness to be expected in a random order
}

func sampleTarget(e method.Examples, k int, rows []int) targetSample {
	s := targetSample{values: make([]float64, len(rows)), isClasses: e.Labels != nil}
	for i, row := range rows {
		if s.isClasses {
			s.values[i] = float64(e.Labels[row])
		} else {
			s.values[i] = e.Y.At(row, k)
		}
	}
	s.values = ranksOf(s.values)
	s.sorted = s.roughness(stats.SortedOrder(s.values))
	if s.isClasses {
		s.shuffled = s.roughness(stats.Sequence(len(rows)))
	} else {
		s.shuffled = 2 * float64(len(rows)-1) * stat.Variance(s.values, nil)
	}
	return s
}

func (s targetSample) roughness(order []int) (total float64) {
	for i := 1; i < len(order); i++ {
		gap := s.values[order[i]] - s.values[order[i-1]]
		if s.isClasses {
			gap = min(math.Abs(gap), 1)
		}
		total += gap * gap
	}
	return total
}

// isSmoothIn is false for a target that is nearly constant, which any order leaves smooth.
func (s targetSample) isSmoothIn(order []int) bool {
	return s.shuffled > 4*s.sorted && s.roughness(order)-s.sorted < leakageRoughness*(s.shuffled-s.sorted)
}
