package graph

import "gorgonia.org/tensor"

// Plan says what a machine computes. A leaf that is neither an input nor the target of an update
// is a constant, with the value that is bound to it.
type Plan struct {
	Inputs  []*Node // leaves that the caller writes or reads between runs
	Outputs []*Node // nodes that the caller reads after a run
	Updates []Update
}

// Update gives a leaf a new value at the end of each run. All the outputs and new values of a run are
// computed from the values that the leaves had before it.
type Update struct{ Target, Value *Node }

// Machine runs a plan again and again in memory of its own. Leaves start with the values bound to them,
// or with zeros. One goroutine uses a machine at a time.
type Machine interface {
	// Run computes the outputs and makes the updates.
	Run() error
	// Matrix returns the memory of one of the plan's inputs, outputs or update targets, which stays in
	// place for the machine's life. Inputs keep their values over a run. Any other node gives an empty Matrix.
	Matrix(n *Node) Matrix
}

// Runtime says how graphs are run. The zero value compiles them, in float64, for every core.
type Runtime struct {
	Float32 bool
	Tape    bool // run on gorgonia's tape machine
	Threads int  // the most cores that one machine uses; 0 for all
}

// Dtype returns the precision.
func (r Runtime) Dtype() tensor.Dtype {
	if r.Float32 {
		return tensor.Float32
	}
	return tensor.Float64
}

// Builder starts a graph in the runtime's precision.
func (r Runtime) Builder() *Builder { return NewBuilder(r.Dtype()) }

// Machine returns a machine that computes the outputs and makes the builder's updates.
func (r Runtime) Machine(b *Builder, outputs ...*Node) (Machine, error) {
	plan, err := b.Plan(outputs...)
	if err != nil {
		return nil, err
	}
	if r.Tape {
		return Tape(plan)
	}
	return Compile(plan, r.Threads)
}
