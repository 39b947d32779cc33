package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

// A model file stores the forward graph of a network that has a program's own layers, or that a program's own method
// made. Any gnn can then use the model without that code.

// storedGraph is the "graph" entry of a model file.
type storedGraph struct {
	graph.Description
	Names        []string `json:"output_names"` // what each output is
	Architecture string   `json:"architecture"`
	// Beside lists the weights of the network's own form, if the file has that too. They come before the constants.
	Beside []*graph.Param `json:"beside,omitempty"`
}

// allParams lists the weights of a file that has this graph.
func (s *storedGraph) allParams() []*graph.Param { return slices.Concat(s.Beside, s.Params()) }

// namedOutput is one field of [Outputs], under its name in a file.
type namedOutput struct {
	name string
	node **graph.Node
}

func namedOutputs(o *Outputs) []namedOutput {
	return []namedOutput{
		{"values", &o.Values}, {"class", &o.Class}, {"probabilities", &o.Probabilities}, {"scores", &o.Scores},
		{"reconstruction_error", &o.ReconstructionError}, {"anomaly", &o.Anomaly},
	}
}

// describeNetwork returns the graph of the model's network, before calibration.
func (m *Model) describeNetwork() (*storedGraph, error) {
	if loaded, isGraph := m.Network.(*graphNetwork); isGraph {
		stored := *loaded.stored
		stored.Beside = nil
		return &stored, nil
	}
	if m.IsMap() {
		return nil, errors.New("a map is more than its graph")
	}
	stored := &storedGraph{Architecture: m.Network.Architecture()}
	description, err := graph.Describe(m.Preparation.Width(), func(b *graph.Builder, x *graph.Node) (nodes []*graph.Node) {
		stored.Names = nil
		outputs := m.Network.Outputs(b, x)
		for _, output := range namedOutputs(&outputs) {
			if *output.node != nil {
				stored.Names = append(stored.Names, output.name)
				nodes = append(nodes, *output.node)
			}
		}
		return nodes
	})
	if err != nil {
		return nil, err
	}
	stored.Description = *description
	return stored, (&graphNetwork{stored}).Check(m.Preparation)
}

// graphNetwork is a network of which only the graph is known. Its own JSON form is empty.
type graphNetwork struct{ stored *storedGraph }

// UnmarshalJSON skips the network's own form, if the file has one.
func (*graphNetwork) UnmarshalJSON([]byte) error { return nil }

// Outputs implements [Network].
func (n *graphNetwork) Outputs(b *graph.Builder, x *graph.Node) (outputs Outputs) {
	nodes := n.stored.Build(b, x)
	for _, output := range namedOutputs(&outputs) {
		if i := slices.Index(n.stored.Names, output.name); i >= 0 {
			*output.node = nodes[min(i, len(nodes)-1)] // after an error there is a single stand-in
		}
	}
	return outputs
}

// Params implements [Network].
func (n *graphNetwork) Params() []*graph.Param { return n.stored.Params() }

// Architecture implements [Network].
func (n *graphNetwork) Architecture() string { return n.stored.Architecture }

// MaxRows implements [method.RowLimiter].
func (n *graphNetwork) MaxRows(int) int { return n.stored.MaxRows() }

// Check implements [Network].
func (n *graphNetwork) Check(p *table.Preparation) error {
	s := n.stored
	if err := s.Check(); err != nil {
		return err
	}
	if s.Steps[0].Cols != p.Width() || len(s.Names) != len(s.Outputs) {
		return errors.New("its graph does not fit its inputs, or the names of its outputs")
	}
	// These are the outputs that suit the task, with their widths. A classifier has one of its last two.
	widths := map[string]int{"reconstruction_error": 1, "anomaly": 1}
	count := len(widths)
	switch p.Task {
	case table.Classify:
		widths = map[string]int{"class": 1, "probabilities": p.Outputs(), "scores": p.Outputs()}
	case table.Regress:
		widths, count = map[string]int{"values": p.Outputs()}, 1
	}
	for i, name := range s.Names {
		if s.Steps[s.Outputs[i]].Cols != widths[name] {
			return fmt.Errorf("its graph's output %.40q does not fit its targets", name)
		}
		delete(widths, name)
	}
	if len(s.Names) < count {
		return errors.New("its graph lacks an output")
	}
	return nil
}

// otherMethod stands for a method that this program has not registered. It keeps the settings as they were stored.
type otherMethod struct {
	name string
	json.RawMessage
}

func isMethodName(name string) bool {
	const maxLength = 40
	isForeign := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("0123456789_.-", r) }
	return name != "" && utf8.RuneCountInString(name) <= maxLength && !strings.ContainsFunc(name, isForeign)
}

// Name implements [Method].
func (o *otherMethod) Name() string { return o.name }

// Plan implements [Method].
func (o *otherMethod) Plan(*Problem) (Plan, error) {
	return Plan{}, settings.Errorf("only a program that has registered the method %s can train it", o.name)
}
