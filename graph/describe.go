package graph

import (
	"errors"
	"fmt"

	"github.com/gnn/gnn/graph/internal/ir"
)

// Step is one value in the [Description] of a graph. Op is one of:
//
//	variable                      an input, with its Name
//	constant, number              a matrix with its Name, or a 1×1 number, held in Value
//	add, sub, mul, div            of two arguments; a single row, column or number is repeated to the step's shape
//	greater, atleast, equal       the same, giving 1 or 0
//	abs, sign, square, sqrt, relu, exp, log, sigmoid, tanh
//	broadcast                     the argument repeated to the step's shape
//	product                       the matrix product of two arguments, each perhaps transposed
//	transpose, reshape, rowsums, columnsums
//
// or the name of one of this package's own ops, which begins with a capital: Softmax, LogSoftmax, Distances (whose
// Settings is a [Metric]), Nearest (the count), Column (the index), Lookup and so on. A negation is a mul by −1.
type Step struct {
	Op         string
	Args       []int // positions of earlier steps
	Rows, Cols int

	Name                   string
	Value                  Matrix
	TransposeA, TransposeB bool
	Settings               any
}

// Description is a graph as plain data, for programs that translate it.
type Description struct {
	Steps           []Step // each after its arguments
	Inputs, Outputs []int  // positions in Steps, in the order of the plan's
}

// Describe returns the steps that compute a plan's outputs, simplified but not fused. Updates are left out.
// It fails on an op that the compiler does not know.
func Describe(plan Plan) (Description, error) {
	if len(plan.Outputs) == 0 {
		return Description{}, errors.New("the plan has no outputs")
	}
	l := newLowering(plan.Outputs[0].Dtype(), plan.Inputs)
	l.whole = true
	roots := append(l.matrices(plan.Inputs), l.matrices(plan.Outputs)...)
	if l.mixed != nil {
		return Description{}, fmt.Errorf("%s is %v in a graph of %v", l.mixed.Name(), l.mixed.Dtype(), l.dtype)
	}
	if len(l.foreign) > 0 {
		return Description{}, fmt.Errorf("the op %v cannot be described", l.foreign[0].node.Op())
	}
	var d Description
	positions := map[*ir.Node]int{}
	locate := func(nodes []*ir.Node) (found []int) {
		for _, n := range nodes {
			found = append(found, positions[n])
		}
		return found
	}
	for _, n := range ir.Sort(roots...) {
		step := l.describe(n)
		step.Args = locate(n.Args)
		positions[n], d.Steps = len(d.Steps), append(d.Steps, step)
	}
	d.Inputs, d.Outputs = locate(roots[:len(plan.Inputs)]), locate(roots[len(plan.Inputs):])
	return d, nil
}

func (l *lowering) describe(n *ir.Node) Step {
	step := Step{Op: string(n.Op), Rows: n.Rows, Cols: n.Cols, TransposeA: n.TransposeA, TransposeB: n.TransposeB}
	switch n.Op {
	case ir.Variable:
		step.Name = n.Leaf.Name
	case ir.Constant:
		step.Name, step.Value = n.Leaf.Name, NewMatrix(l.dtype, n.Rows, n.Cols)
		n.Leaf.Load(step.Value.raw())
	case ir.Number:
		step.Value = NewMatrix(l.dtype, 1, 1)
		step.Value.Fill(n.Value)
	case ir.Call:
		step.Op, step.Settings = n.Routine.Name, n.Routine.Settings
	}
	return step
}
