package model

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/table"
)

// LVQNetwork is trained prototypes.
type LVQNetwork struct {
	Layer layers.Prototypes `json:"layer"`
}

// Outputs implements [Network].
func (n *LVQNetwork) Outputs(b *graph.Builder, x *graph.Node) Outputs {
	return Outputs{Class: n.Layer.Classify(b, x)}
}

// Params implements [Network].
func (n *LVQNetwork) Params() []*graph.Param { return n.Layer.Params() }

// Architecture implements [Network].
func (n *LVQNetwork) Architecture() string {
	text := fmt.Sprintf("%d prototypes of %d classes", n.Layer.Units(), n.Layer.ClassCount())
	if n.Layer.Projection != nil {
		text += fmt.Sprintf(", with a learned metric of rank %d", n.Layer.Projection.Matrix().Cols)
	}
	return text
}

// Relevances returns the share of the learned metric that falls to each of the preparation's Inputs:
// the diagonal of ΩΩᵀ, scaled to sum to 1. It is nil unless the trainer was gmlvq.
func (n *LVQNetwork) Relevances(p *table.Preparation) []float64 {
	if n.Layer.Projection == nil {
		return nil
	}
	rest, rank := n.Layer.Projection.Data(), n.Layer.Projection.Matrix().Cols
	relevances, whole := make([]float64, len(p.Inputs)), floats.Norm(rest, 2)
	for i, input := range p.Inputs {
		if part := floats.Norm(rest[:input.Width()*rank], 2); part > 0 {
			relevances[i] = (part / whole) * (part / whole)
		}
		rest = rest[input.Width()*rank:]
	}
	return relevances
}

func (n *LVQNetwork) findings(p *table.Preparation) map[string]any {
	counts := map[string]int{}
	for _, label := range labelsOf(n.Layer.Classes, p) {
		counts[label]++
	}
	found := map[string]any{"prototypes_per_class": counts}
	if relevances := n.Relevances(p); relevances != nil {
		byName := map[string]float64{}
		for i, relevance := range relevances {
			byName[p.Inputs[i].Name] = relevance
		}
		found["relevances"] = byName
	}
	return found
}

func (n *LVQNetwork) weights(p *table.Preparation) map[string]any {
	weights := map[string]any{"columns": p.Names(), "prototypes": InUserUnits(&n.Layer.Competitive, p), "labels": labelsOf(n.Layer.Classes, p)}
	if omega := n.Layer.Projection; omega != nil {
		weights["projection"] = slices.Collect(slices.Chunk(omega.Data(), omega.Matrix().Cols))
	}
	return weights
}

func (n *LVQNetwork) check(p *table.Preparation) error {
	l := n.Layer
	if l.Weights.Matrix().Rows != p.Width() || len(l.Classes) != l.Units() || !allWithin(l.Classes, 0, len(p.Classes())) ||
		l.Projection != nil && l.Projection.Matrix().Rows != p.Width() {
		return errors.New("its prototypes do not fit its columns and classes")
	}
	return nil
}
