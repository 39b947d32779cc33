package layers

import (
	"fmt"
	"math"

	"github.com/gnn/gnn/graph"
)

// Kernel is a radial function of the distance r from a centre, with a spread s.
type Kernel string

// The kernels.
const (
	GaussianKernel            Kernel = "gaussian"             // 2^(−r²/s²), which is ½ at r = s, as in MATLAB
	ThinPlateKernel           Kernel = "thin-plate"           // r²·ln r, which has no spread
	MultiquadricKernel        Kernel = "multiquadric"         // √(r² + s²)
	InverseMultiquadricKernel Kernel = "inverse-multiquadric" // 1/√(r² + s²)
)

// Local reports whether the kernel falls with distance. Those that do are positive definite.
func (k Kernel) Local() bool { return k == GaussianKernel || k == InverseMultiquadricKernel }

// RBF is a layer of radial basis units. It is differentiable in its centres and, through Stretch, in its widths.
type RBF struct {
	Kernel  Kernel       `json:"kernel"`
	Spread  float64      `json:"spread,omitempty"`
	Centres *graph.Param `json:"centres"` // inputs × units
	// Stretch, if there is one, multiplies each gap x − c before it is squared, so that the width along an
	// input is Spread/Stretch, and 0 cuts the link. It is inputs × units, or inputs × 1 if the units share it.
	Stretch *graph.Param `json:"stretch,omitempty"`
}

// WithCentres returns a layer like r with a unit at each row of positions.
func (r RBF) WithCentres(positions graph.Matrix) RBF {
	r.Centres = NewCompetitive(positions).Weights
	r.Centres.Name = "centres"
	return r
}

// Units returns the number of units.
func (r *RBF) Units() int { return r.Centres.Matrix().Cols }

// OwnWidths reports whether the units differ in their widths.
func (r *RBF) OwnWidths() bool { return r.Stretch != nil && r.Stretch.Matrix().Cols > 1 }

// Position returns a copy of one unit's centre.
func (r *RBF) Position(unit int) []float64 { return unitWeights(r.Centres, unit) }

// Apply implements [Layer]. It gives each unit's response to each row.
func (r *RBF) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	squared := r.Distances(b, x)
	switch r.Kernel {
	case GaussianKernel:
		return b.Exp(r.exponent(b, squared))
	case ThinPlateKernel:
		const nearZero = 1e-30 // keeps 0·ln 0 at 0
		return b.Mul(b.Scale(0.5, squared), b.Log(b.Add(squared, b.Const(nearZero))))
	case MultiquadricKernel:
		return b.Sqrt(b.Add(squared, b.Const(r.Spread*r.Spread)))
	case InverseMultiquadricKernel:
		return b.Div(b.Const(1), b.Sqrt(b.Add(squared, b.Const(r.Spread*r.Spread))))
	}
	return b.Fail(fmt.Errorf("unknown kernel %q", r.Kernel))
}

// Exponents gives the logarithm of each Gaussian unit's response, which does not underflow far from the centres.
func (r *RBF) Exponents(b *graph.Builder, x *graph.Node) *graph.Node {
	if r.Kernel != GaussianKernel {
		return b.Fail(fmt.Errorf("only a Gaussian kernel can be normalised, not %q", r.Kernel))
	}
	return r.exponent(b, r.Distances(b, x))
}

func (r *RBF) exponent(b *graph.Builder, squared *graph.Node) *graph.Node {
	return b.Scale(-math.Ln2/(r.Spread*r.Spread), squared)
}

// Distances gives r², the squared and stretched distance from each row to each centre.
func (r *RBF) Distances(b *graph.Builder, x *graph.Node) *graph.Node {
	centres := b.Param(r.Centres)
	if r.Stretch == nil {
		return b.Distances(x, centres, graph.Metric{})
	}
	// What follows would cancel far from zero, so the origin moves among the centres.
	_, units := graph.Dims(centres)
	stretch, origin := b.Param(r.Stretch), b.Scale(1/float64(units), b.RowSums(centres))
	x, centres = b.Sub(x, b.Transpose(origin)), b.Sub(centres, origin)
	if _, cols := graph.Dims(stretch); cols == 1 {
		return b.Distances(b.Mul(x, b.Transpose(stretch)), b.Mul(centres, stretch), graph.Metric{})
	}
	// With a factor a for each link, Σa²(x − c)² expands into products.
	weight := b.Square(stretch)
	weighted := b.Mul(weight, centres)
	sum := b.Add(b.MatMul(b.Square(x), weight), b.MatMul(x, b.Scale(-2, weighted)))
	return b.ReLU(b.Add(sum, b.ColumnSums(b.Mul(weighted, centres))))
}

// Params implements [Layer].
func (r *RBF) Params() []*graph.Param {
	if r.Stretch == nil {
		return []*graph.Param{r.Centres}
	}
	return []*graph.Param{r.Centres, r.Stretch}
}

// Tail is the polynomial that an [RBFNet] adds to its units' weighted sum.
type Tail string

// The tails.
const (
	NoTail       Tail = "none"
	ConstantTail Tail = "constant" // a bias
	LinearTail   Tail = "linear"   // a bias, and a slope for each input
)

// RBFNet is an [RBF] layer with its linear outputs.
type RBFNet struct {
	Hidden RBF  `json:"hidden"`
	Tail   Tail `json:"tail"`
	// Normalised divides the units' responses by their sum, as a GRNN and a PNN do.
	Normalised bool         `json:"normalised,omitempty"`
	Weights    *graph.Param `json:"weights"`          // units × outputs
	Bias       *graph.Param `json:"bias,omitempty"`   // 1 × outputs, unless there is no tail
	Slopes     *graph.Param `json:"slopes,omitempty"` // inputs × outputs, of a linear tail
}

// Apply implements [Layer].
func (n *RBFNet) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	var responses *graph.Node
	if n.Normalised {
		responses = b.Softmax(n.Hidden.Exponents(b, x))
	} else {
		responses = n.Hidden.Apply(b, x)
	}
	y := b.MatMul(responses, b.Param(n.Weights))
	if n.Bias != nil {
		y = b.Add(y, b.Param(n.Bias))
	}
	if n.Slopes != nil {
		y = b.Add(y, b.MatMul(x, b.Param(n.Slopes)))
	}
	return y
}

// Params implements [Layer].
func (n *RBFNet) Params() []*graph.Param {
	params := append(n.Hidden.Params(), n.Weights)
	for _, p := range []*graph.Param{n.Bias, n.Slopes} {
		if p != nil {
			params = append(params, p)
		}
	}
	return params
}
