package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gnn/gnn/model"
)

// rbfView presents a radial basis network.
type rbfView struct {
	model   *model.Model
	network *model.RBFNetwork
}

func (v rbfView) findings() []Section {
	return slices.Concat(v.curve(), v.relevance(), v.pruning())
}

// curve shows the error of greedy selection at a few round sizes, and at the last.
func (v rbfView) curve() []Section {
	curve := v.network.Curve
	if len(curve) == 0 {
		return nil
	}
	s := Section{Title: "Greedy selection", Header: []string{"neurons", "MSE"}}
	step := 1
	for _, round := range []int{2, 5, 10, 25, 50, 100, 250, 500, 1000} {
		if len(curve) > 7*step {
			step = round
		}
	}
	for neurons, mse := range curve {
		if neurons%step == 0 || neurons == len(curve)-1 {
			s.Add(strconv.Itoa(neurons), strconv.FormatFloat(mse, 'g', 6, 64))
		}
	}
	return []Section{s}
}

// relevance lists the inputs from the most stretched, when the units share their widths.
func (v rbfView) relevance() []Section {
	layer := v.network.Hidden
	if layer.Stretch == nil || layer.OwnWidths() {
		return nil
	}
	names, stretch := v.model.Preparation.Names(), layer.Stretch.Data()
	order := make([]int, len(names))
	for input := range order {
		order[input] = input
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(stretch[b]), math.Abs(stretch[a])) })
	items := make([]string, len(order))
	for i, input := range order {
		items[i] = fmt.Sprintf("%s %.2g", names[input], math.Abs(stretch[input]))
	}
	return []Section{{Title: "Stretch of each input (the larger, the more it matters)", Lines: []string{List(items, 2*namesShown)}}}
}

func (v rbfView) pruning() []Section {
	p := v.network.Pruning
	if p == nil {
		return nil
	}
	effect := Section{Title: "Pruning", Header: []string{"validation", "links"}}
	effect.Say("Tried %s and cut %d.", Count(p.Candidates, "link"), len(p.Cut))
	before, after := []string{"before", strconv.Itoa(p.Links)}, []string{"after", strconv.Itoa(p.Links - len(p.Cut))}
	if p.Before.NumberScores != nil && p.After.NumberScores != nil {
		effect.Header = append(effect.Header, "MSE", "R²")
		before, after = append(before, Number(p.Before.MSE), Share(p.Before.R2)), append(after, Number(p.After.MSE), Share(p.After.R2))
	} else if p.Before.ClassScores != nil && p.After.ClassScores != nil {
		effect.Header = append(effect.Header, "accuracy")
		before, after = append(before, Share(p.Before.Accuracy)), append(after, Share(p.After.Accuracy))
	}
	if effect.Rows = [][]string{before, after}; len(p.Cut) == 0 {
		return []Section{effect}
	}
	links := Section{Header: []string{"input", "links cut", "to neurons"}}
	for input, name := range v.model.Preparation.Names() {
		var units []int
		for _, link := range p.Cut {
			if link.Input == input {
				units = append(units, link.Unit+1)
			}
		}
		slices.Sort(units)
		if len(units) > 0 && len(links.Rows) < rowsShown {
			numbers := make([]string, len(units))
			for i, unit := range units {
				numbers[i] = strconv.Itoa(unit)
			}
			links.Add(name, fmt.Sprintf("%d of %d", len(units), v.network.Hidden.Units()), List(numbers, 2*namesShown))
		}
	}
	return []Section{effect, links}
}

func (v rbfView) weights() []Section {
	p := v.model.Preparation
	centres, inputs := v.network.Centres(p), p.Names()
	weights, bias, slopes := v.network.OutputWeights(p)
	outputs := slices.Clone(p.Classes())
	for _, target := range p.Targets[:len(bias)-len(outputs)] {
		outputs = append(outputs, target.Name)
	}
	s := Section{Title: "Centres and weights"}
	if len(centres) > rowsShown || max(len(inputs), len(outputs)) > namesShown {
		s.Say("This is the first part of the table: --json gives all of it.")
	}
	inputs, outputs = inputs[:min(len(inputs), namesShown)], outputs[:min(len(outputs), namesShown)]
	s.Header = append([]string{"neuron"}, inputs...)
	for _, output := range outputs {
		s.Header = append(s.Header, "→ "+output)
	}
	add := func(name string, centre []string, weights []float64) {
		s.Add(slices.Concat([]string{name}, centre, Numbers(weights[:len(outputs)]...))...)
	}
	for unit, centre := range centres[:min(len(centres), rowsShown)] {
		add(strconv.Itoa(unit+1), Numbers(centre[:len(inputs)]...), weights[unit])
	}
	blank := make([]string, len(inputs))
	if !v.network.Normalised {
		add("bias", blank, bias)
	}
	for input, slope := range slopes[:min(len(slopes), len(inputs))] {
		add("slope of scaled "+inputs[input], blank, slope)
	}
	return []Section{s}
}
