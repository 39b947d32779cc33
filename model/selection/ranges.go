package selection

import (
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/trainers"
)

// Below this many rows a fit costs little, and regularisation matters more than size.
const smallTable = 1000

// usualRange lists the candidates for a method. The first is its defaults, which so win a tie.
func usualRange(d *model.Data, base model.Method, wide bool) Axis {
	rows := len(d.Rows)
	switch base := base.(type) {
	case *model.MLP:
		return perceptrons(base, rows, wide)
	case *model.RBF:
		return radialNetworks(base, rows, wide)
	case *model.LVQ:
		return quantizers(rows, wide)
	}
	return organisingMaps(rows)
}

func hidden(sizes ...model.Sizes) Axis {
	return Vary(func(m *model.MLP, sizes model.Sizes) { m.Hidden = sizes }, sizes...)
}

// priors are weight decays that more rows outweigh.
func priors(rows int, strengths ...float64) Axis {
	return Vary(func(m *model.MLP, strength float64) {
		m.Decay = new(settings.Significant(1, strength/float64(rows)))
	}, strengths...)
}

func linearModels(rows int) Axis {
	linear := &model.MLP{Hidden: model.Sizes{}, Trainer: trainers.LBFGS}
	if rows < smallTable {
		return product(linear, priors(rows, 10, 1, 0.01))
	}
	return product(linear, priors(rows, 1))
}

func perceptrons(base *model.MLP, rows int, wide bool) Axis {
	defaults := Axis{&model.MLP{}}
	if base.Preset != "" || base.Momentum != nil || base.Trainer != "" && base.Trainer != trainers.Adam {
		return slices.Concat(defaults, classicPerceptrons(base, rows))
	}
	adam := &model.MLP{} // a rate or a dropout brings Adam, with the decay and the units that suit the table
	dropout := Vary(func(m *model.MLP, share float64) { m.Dropout = &share }, 0, 0.2)
	rates := Vary(func(m *model.MLP, rate float64) { m.Rate = rate }, 0.002, 0.01)
	lbfgs := &model.MLP{Trainer: trainers.LBFGS}
	units := Vary(func(m *model.MLP, f layers.Activation) { m.Activation = f }, layers.ReLU, layers.Tansig)
	switch {
	case rows < smallTable && wide:
		return slices.Concat(defaults, product(lbfgs, hidden(model.Sizes{4}, model.Sizes{16}, model.Sizes{16, 16}), units, priors(rows, 10, 1, 0.1)),
			product(adam, hidden(model.Sizes{128}, model.Sizes{64, 64}), dropout, rates))
	case rows < smallTable:
		return slices.Concat(defaults, product(adam, hidden(model.Sizes{64, 64}), dropout))
	case wide && rows < largeTable:
		return slices.Concat(defaults, product(adam, hidden(model.Sizes{64}, model.Sizes{64, 64}, model.Sizes{256, 128}), dropout, rates))
	case wide:
		return slices.Concat(defaults, product(adam, hidden(model.Sizes{128}, model.Sizes{128, 128}, model.Sizes{256, 256}), dropout))
	case rows < largeTable:
		return slices.Concat(defaults, dropout[1:], hidden(model.Sizes{16}, model.Sizes{32, 32}, model.Sizes{256, 256}))
	}
	return slices.Concat(defaults, dropout[1:], hidden(model.Sizes{64, 64}))
}

// classicPerceptrons have one small hidden layer, as the textbooks' trainers suit.
func classicPerceptrons(base *model.MLP, rows int) Axis {
	sizes := hidden(model.Sizes{2}, model.Sizes{4}, model.Sizes{8}, model.Sizes{16}, model.Sizes{32})
	if base.Trainer == trainers.GD || base.Trainer == trainers.GDM || base.Trainer == "" && base.Preset == "" {
		return product(&model.MLP{}, sizes, Vary(func(m *model.MLP, rate float64) { m.Rate = rate }, 0.01, 0.05, 0.2))
	}
	return product(&model.MLP{}, sizes, priors(rows, 10, 1, 0.1, 0.001))
}

// radialNetworks mostly leave the spread and the ridge to the network's own search, which is far cheaper than trials.
func radialNetworks(base *model.RBF, rows int, wide bool) Axis {
	all := Axis{&model.RBF{}}
	widths := Vary(func(r *model.RBF, widths string) { r.Widths = widths }, "shared", "input")
	kernels := Vary(func(r *model.RBF, kernel string) { r.Kernel = kernel }, "gaussian", "multiquadric", "inverse-multiquadric")
	neurons := Vary(func(r *model.RBF, count int) { r.Neurons = count }, geometric(max(2, min(rows/64, 125)), 2, 5, rows/2)...)
	switch {
	case base.Preset != "":
		return slices.Concat(all, product(&model.RBF{}, neurons, Vary(func(r *model.RBF, spread float64) { r.Spread = spread }, 0.25, 0.5, 1, 2, 4, 8)))
	case base.Variant != "":
		return slices.Concat(all, widths)
	case wide && rows < smallTable:
		return slices.Concat(all, product(&model.RBF{}, kernels, widths), neurons)
	case wide:
		return slices.Concat(all, kernels[1:], neurons)
	case rows < smallTable:
		return slices.Concat(all, product(&model.RBF{}, kernels, widths))
	}
	return all
}

func quantizers(rows int, wide bool) Axis {
	rules := Vary(func(l *model.LVQ, rule string) { l.Trainer = rule }, "gmlvq", "glvq", "lvq3")
	prototypes := Vary(func(l *model.LVQ, count int) { l.Prototypes = count }, geometric(max(2, int(math.Sqrt(float64(rows))/4)), 4, 4, min(rows/2, 4000))...)
	switch {
	case wide:
		return slices.Concat(Axis{&model.LVQ{}}, rules[1:], product(&model.LVQ{}, rules, prototypes))
	case rows < smallTable:
		return slices.Concat(Axis{&model.LVQ{}}, rules[1:], product(&model.LVQ{}, rules[:2], prototypes[:1]))
	}
	return Axis{&model.LVQ{}, rules[1]}
}

// organisingMaps go up to twice the usual 5√rows units.
func organisingMaps(rows int) Axis {
	var grids []string
	for _, share := range []float64{0.25, 0.5, 1, 2} {
		units := min(share*5*math.Sqrt(float64(rows)), 0.8*float64(rows), 2500)
		high := 2 * max(1, math.Round(math.Sqrt(units/1.5)/2)) // even, as a hexagonal torus needs
		grids = append(grids, fmt.Sprintf("%.0fx%.0f", max(1, math.Round(units/high)), high))
	}
	return slices.Concat(Axis{&model.SOM{}}, product(&model.SOM{},
		Vary(func(s *model.SOM, grid string) { s.Grid = grid }, grids...),
		Vary(func(s *model.SOM, radius float64) { s.FinalRadius = &radius }, 0.3, 0.6, 1)))
}

// geometric returns first, and then up to count − 1 multiples by the factor that do not pass most.
func geometric(first, factor, count, most int) []int {
	numbers := []int{first}
	for next := first * factor; len(numbers) < count && next <= most; next *= factor {
		numbers = append(numbers, next)
	}
	return numbers
}
