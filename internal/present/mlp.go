package present

import (
	"fmt"
	"strconv"

	"github.com/gnn/gnn/model"
)

type mlpView struct {
	*model.Model
	network *model.MLPNetwork
}

func (v mlpView) findings() []Section { return nil }

func (v mlpView) weights() (sections []Section) {
	inputs := v.Preparation.Names()
	for i, layer := range v.network.Layers {
		shown := min(layer.Inputs(), namesShown)
		s := Section{Title: fmt.Sprintf("Weights of layer %d (%s), on scaled values", i+1, layer.Activation)}
		s.Header = append([]string{"unit", "bias"}, inputs[:shown]...)
		for unit := range min(layer.Units(), rowsShown) {
			s.Add(append([]string{strconv.Itoa(unit + 1), Number(layer.Bias.Data()[unit])}, Numbers(layer.Incoming(unit)[:shown]...)...)...)
		}
		if shown < layer.Inputs() || len(s.Rows) < layer.Units() {
			s.Say("The first %d of %d units and %d of %d inputs; --json has them all.", len(s.Rows), layer.Units(), shown, layer.Inputs())
		}
		sections, inputs = append(sections, s), unitNames(layer.Units())
	}
	return sections
}

func unitNames(units int) []string {
	names := make([]string, units)
	for i := range names {
		names[i] = "unit " + strconv.Itoa(i+1)
	}
	return names
}
