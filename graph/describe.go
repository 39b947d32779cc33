package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/graph/internal/program"
)

// Step is one value in the [Description] of a graph. Op is one of:
//
//	variable                      an input, with its Name
//	constant                      anything that no input affects, worked out and held in Value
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
	return l.description(roots, len(plan.Inputs)), nil
}

func (l *lowering) description(roots []*ir.Node, inputs int) (d Description) {
	varies, positions := map[*ir.Node]bool{}, map[*ir.Node]int{}
	var folded []*ir.Node
	add := func(n *ir.Node, step Step) { positions[n], d.Steps = len(d.Steps), append(d.Steps, step) }
	locate := func(nodes []*ir.Node) (found []int) {
		for _, n := range nodes {
			if _, added := positions[n]; !added {
				add(n, Step{Op: string(ir.Constant), Rows: n.Rows, Cols: n.Cols})
				folded = append(folded, n)
			}
			found = append(found, positions[n])
		}
		return found
	}
	for _, n := range ir.Sort(roots...) {
		if varies[n] = n.Op == ir.Variable || slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return varies[arg] }); varies[n] {
			add(n, describe(n, locate(n.Args)))
		}
	}
	d.Inputs, d.Outputs = locate(roots[:inputs]), locate(roots[inputs:])
	var constants program.Plan
	for _, n := range folded {
		constants.Outputs = append(constants.Outputs, l.Detach(n))
	}
	values := program.Compile(&l.Graph, constants, kernels(l.dtype), 1)
	values.Run()
	for i, n := range folded {
		d.Steps[positions[n]].Value = matrixOf(l.dtype, values.Outputs[i])
	}
	return d
}

func describe(n *ir.Node, args []int) Step {
	step := Step{Op: string(n.Op), Args: args, Rows: n.Rows, Cols: n.Cols, TransposeA: n.TransposeA, TransposeB: n.TransposeB}
	switch n.Op {
	case ir.Variable:
		step.Name = n.Leaf.Name
	case ir.Call:
		step.Op, step.Settings = n.Routine.Name, n.Routine.Settings
	}
	return step
}
