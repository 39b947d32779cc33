package present

import (
	"fmt"
	"strconv"
	"time"

	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/trainers"
)

// Gradcheck describes the comparison of autodiff with the delta rule, after the traced step if there is one.
func Gradcheck(g *model.Gradcheck) []Section {
	head := Section{}
	head.Say("MLP network: %s; loss %s", g.Architecture, g.Settings.Loss)
	for _, note := range g.Notes {
		head.Say("Note: %s", note)
	}
	sections := []Section{head}
	if g.Trace != nil {
		sections = append(sections, tracedStep(g.Trace, g.Inputs)...)
	}
	gradients := Section{
		Title:  "Gradients at the starting weights, on " + Count(g.Rows, "row"),
		Lines:  []string{"The largest difference from autodiff, over the largest gradient."},
		Header: []string{"layer", "units", "weights", "delta rule", "central differences", "weights differenced"},
	}
	for _, l := range g.Layers {
		gradients.Add(strconv.Itoa(l.Layer), l.Kind, strconv.Itoa(l.Weights), tiny(l.Delta), tiny(l.Numeric), strconv.Itoa(l.Differenced))
	}
	if g.Err() != nil {
		return append(sections, gradients)
	}
	runs := Section{Title: "Training with " + string(g.Settings.Trainer) + " from the same weights", Header: []string{"gradient", "epochs", "loss", "time", "ending"}}
	addRun := func(name string, run model.TimedRun) {
		runs.Add(name, strconv.Itoa(run.Epochs), Number(run.Loss), Duration(time.Duration(run.Seconds*float64(time.Second))), stopReasons[run.Stop])
	}
	addRun("autodiff", g.Autodiff)
	addRun("delta rule", g.ByHand)
	verdict := Section{}
	verdict.Say("The three gradients agree. After training, the weights differ by at most %s.", tiny(g.Drift))
	if g.Drift > 1e-6 {
		verdict.Say("That drift is rounding, which training has amplified: fewer epochs, a smaller rate and float64 keep it small.")
	}
	return append(sections, gradients, runs, verdict)
}

func tiny(value float64) string { return strconv.FormatFloat(value, 'g', 2, 64) }

// tracedStep follows the order of the work on paper: forward, then the deltas from the top down, then the weights.
func tracedStep(t *trainers.Trace, inputs []string) []Section {
	row := Section{Title: "One step on one row, with η = " + Number(t.Rate)}
	row.Add("inputs x", List(Numbers(t.Inputs...), rowsShown))
	row.Add("targets t", List(Numbers(t.Targets...), rowsShown))
	row.Add("loss", Number(t.Loss))
	forward := Section{Title: "Forward: net = Σwx + b, y = f(net)", Header: []string{"layer", "unit", "net", "y"}}
	back := Section{Title: "Back: δ = −∂loss/∂net", Header: []string{"layer", "unit", "δ"}}
	changes := Section{Title: "Update: Δw = η·δ·x", Header: []string{"layer", "unit", "from", "w", "Δw", "new w"}}
	for l, units := range t.Layers {
		top := len(t.Layers) - 1 - l
		for j, unit := range t.Layers[top] {
			back.Add(strconv.Itoa(top+1), strconv.Itoa(j+1), Number(unit.Delta))
		}
		sources := append(inputs[:len(inputs):len(inputs)], "bias")
		for j, unit := range units {
			forward.Add(strconv.Itoa(l+1), strconv.Itoa(j+1), Number(unit.Net), Number(unit.Output))
			for i, source := range sources {
				changes.Add(strconv.Itoa(l+1), strconv.Itoa(j+1), source, Number(unit.Weights[i]), Number(unit.Changes[i]), Number(unit.NewWeights[i]))
			}
		}
		inputs = unitNames(len(units))
	}
	const mostChanges = 5 * rowsShown
	if len(changes.Rows) > mostChanges {
		changes.Lines = []string{fmt.Sprintf("The first %d of %d weights; --json has them all.", mostChanges, len(changes.Rows))}
		changes.Rows = changes.Rows[:mostChanges]
	}
	return []Section{row, forward, back, changes}
}
