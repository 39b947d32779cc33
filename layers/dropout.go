package layers

import "github.com/gnn/gnn/graph"

// Dropout silences a random share of its inputs at each training step, and scales the others up to keep the mean.
// In prediction it does nothing. Its choice depends only on the seed and the step.
type Dropout struct {
	Share float64 `json:"share"`
	Seed  uint64  `json:"seed"`
}

// Apply implements [Layer].
func (d Dropout) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if !b.Training || d.Share == 0 {
		return x
	}
	rows, cols := graph.Dims(x)
	return b.Mul(x, b.DropMask(rows, cols, d.Share, d.Seed))
}

// Params implements [Layer].
func (Dropout) Params() []*graph.Param { return nil }
