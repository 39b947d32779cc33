package trainers

import (
	"errors"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// GLVQ is Sato and Yamada's [Loss] for a [layers.Prototypes]: σ(Steepness·μ), where μ is a row's margin. It is a smooth
// count of the rows that are wrong. The targets are a column of classes. With a projection in the layer,
// it is Schneider, Biehl and Hammer's GMLVQ.
type GLVQ struct {
	// Steepness near 0 lets every row count alike, and a larger one favours the rows near a border.
	Steepness float64
}

// Terms implements [Loss].
func (g GLVQ) Terms(b *graph.Builder, layer layers.Layer, x, targets *graph.Node) *graph.Node {
	prototypes, ok := layer.(*layers.Prototypes)
	if _, cols := graph.Dims(targets); !ok || cols != 1 {
		return b.Fail(errors.New("the GLVQ loss needs a layer of prototypes and a column of classes"))
	}
	return b.Sigmoid(b.Scale(g.Steepness, prototypes.Margins(b, x, targets)))
}
