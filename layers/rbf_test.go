package layers_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

func uniformParam(random *rand.Rand, rows, cols int, least float64) *graph.Param {
	p := graph.NewParam("p", rows, cols)
	for i := range p.Data() {
		p.Data()[i] = least + random.Float64()
	}
	return p
}

// sumOfResponses is the layer's definition, summed over the rows and the units.
func sumOfResponses(layer layers.RBF, x graph.Matrix) (total float64) {
	centres, stretch, s := layer.Centres.Matrix(), layer.Stretch.Matrix(), layer.Spread
	for i := range x.Rows * centres.Cols {
		row, unit, r := i/centres.Cols, i%centres.Cols, 0.0
		for j := range x.Cols {
			r = math.Hypot(r, stretch.At(j, unit%stretch.Cols)*(x.At(row, j)-centres.At(j, unit)))
		}
		total += map[layers.Kernel]float64{
			layers.GaussianKernel: math.Exp2(-r * r / (s * s)), layers.ThinPlateKernel: r * r * math.Log(max(r, 1e-300)),
			layers.MultiquadricKernel: math.Hypot(r, s), layers.InverseMultiquadricKernel: 1 / math.Hypot(r, s),
		}[layer.Kernel]
	}
	return total
}

// The rows lie far from zero, where an expanded square would cancel, and one lies on a centre.
func TestRBFValuesAndGradientsFollowTheDefinition(t *testing.T) {
	const far, step = 1 << 20, 0x1p-17
	random := rand.New(rand.NewPCG(1, 1))
	for _, kernel := range []layers.Kernel{layers.GaussianKernel, layers.ThinPlateKernel, layers.MultiquadricKernel, layers.InverseMultiquadricKernel} {
		for variant := range 4 {
			runtime, rows := graph.Runtime{Tape: variant/2 == 0}, uniformParam(random, 5, 3, far)
			layer := layers.RBF{Kernel: kernel, Spread: 0.8, Centres: uniformParam(random, 3, 4, far), Stretch: uniformParam(random, 3, 1+variant%2*3, 0.5)}
			rows.Matrix().WriteRow(0, layer.Position(2))
			b := runtime.Builder()
			sum := b.Sum(layer.Apply(b, b.Param(rows)))
			gradients := b.Grad(sum, b.Variable(layer.Centres), b.Variable(layer.Stretch))
			machine, err := runtime.Machine(b, append(gradients, sum)...)
			if err == nil {
				err = machine.Run()
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, want := machine.Matrix(sum).At(0, 0), sumOfResponses(layer, rows.Matrix()); math.Abs(got-want) > 1e-7 {
				t.Errorf("%s, variant %d: the responses sum to %v, want %v", kernel, variant, got, want)
			}
			for k, p := range layer.Params() {
				for i, value := range p.Data() {
					at := func(v float64) float64 { p.Data()[i] = v; return sumOfResponses(layer, rows.Matrix()) }
					want := (at(value+step) - at(value-step)) / (2 * step)
					p.Data()[i] = value
					if got := machine.Matrix(gradients[k]).At(i/p.Matrix().Cols, i%p.Matrix().Cols); math.Abs(got-want) > 1e-6 {
						t.Errorf("%s, variant %d: derivative %d of parameter %d is %v, want %v", kernel, variant, i, k, got, want)
					}
				}
			}
		}
	}
}
