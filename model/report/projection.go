package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/model/report/internal/chart"
	"github.com/gnn/gnn/trainers"
)

// projection puts encoded rows, units and prototypes on a page.
type projection struct {
	x, y chart.Axis
	note string // for the caption
	// place is given the number of the row's unit or class, which serves as y when there is one input.
	place func(encoded []float64, group int) (x, y float64)
}

// project uses the inputs themselves if they are one or two, and else the plane in which the rows vary most,
// under the learned metric if there is one.
func (s *subject) project(set *rows, groups string, metric *graph.Param) (projection, error) {
	if names := s.Preparation.Names(); len(names) <= 2 {
		p := projection{x: chart.Axis{Label: names[0]}, y: chart.Axis{Label: append(names, groups)[1], Whole: len(names) == 1}}
		p.place = func(encoded []float64, group int) (x, y float64) {
			values := []float64{0, float64(group + 1)}
			s.Preparation.DecodeRow(encoded, values[:len(names)])
			return values[0], values[1]
		}
		return p, nil
	}
	p := projection{x: chart.Axis{Label: "principal component 1"}, y: chart.Axis{Label: "principal component 2"}}
	p.note = " Seen in the plane in which the scaled rows vary most."
	stretch := slices.Clone[[]float64]
	if metric != nil {
		omega := metric.Matrix()
		p.note = " Seen in the plane in which the rows vary most under the learned metric."
		stretch = func(encoded []float64) []float64 {
			var stretched mat.VecDense
			stretched.MulVec(mat.NewDense(omega.Rows, omega.Cols, metric.Data()).T(), mat.NewVecDense(len(encoded), encoded))
			return stretched.RawVector().Data
		}
	}
	var cells []float64
	dots := set.dots
	for _, i := range dots {
		cells = append(cells, stretch(graph.Row[float64](set.x, i))...)
	}
	plane, err := trainers.PrincipalPlane(graph.ViewSlice(cells, len(dots), len(cells)/len(dots)), s.Options.Random("plane"))
	p.place = func(encoded []float64, _ int) (x, y float64) {
		offset := stretch(encoded)
		for j := range offset {
			if offset[j] -= plane.Centre[j]; math.IsNaN(offset[j]) {
				offset[j] = 0 // a blank counts as the mean
			}
		}
		return floats.Dot(offset, plane.Axes[0]), floats.Dot(offset, plane.Axes[1])
	}
	return p, err
}
