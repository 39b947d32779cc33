package graph

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// tape runs a plan on gorgonia's TapeMachine.
type tape struct {
	vm       gorgonia.VM
	leaves   map[*Node]Matrix
	outputs  map[*Node]Matrix
	readings []*reading
}

// reading carries a computed value to the memory where it belongs.
type reading struct {
	value gorgonia.Value
	into  []Matrix
}

// Tape returns a machine that runs the plan on gorgonia's tape machine. It rebinds the graph's leaves
// and adds read statements, so a graph serves one such machine.
func Tape(plan Plan) (Machine, error) {
	if len(plan.Outputs)+len(plan.Updates) == 0 {
		return nil, errors.New("the plan computes nothing")
	}
	t := &tape{leaves: map[*Node]Matrix{}, outputs: map[*Node]Matrix{}}
	readings := map[*Node]*reading{}
	var roots gorgonia.Nodes
	read := func(n *Node, into Matrix) {
		if readings[n] == nil {
			readings[n] = &reading{}
			t.readings = append(t.readings, readings[n])
			roots = append(roots, gorgonia.Read(n, &readings[n].value))
		}
		readings[n].into = append(readings[n].into, into)
	}
	for _, n := range plan.Inputs {
		t.leaf(n)
	}
	for _, update := range plan.Updates {
		read(update.Value, t.leaf(update.Target))
	}
	for _, n := range plan.Outputs {
		if _, known := t.outputs[n]; !known && !n.IsVar() {
			t.outputs[n] = matrixFor(n)
			read(n, t.outputs[n])
		}
	}
	if len(roots) == 0 {
		return t, nil
	}
	needed := roots[0].Graph().ExactSubgraphRoots(roots...)
	for _, n := range append(needed.AllNodes(), plan.Outputs...) {
		if n.IsVar() {
			t.leaf(n)
		}
	}
	t.vm = gorgonia.NewTapeMachine(needed)
	return t, nil
}

func (t *tape) leaf(n *Node) Matrix {
	if _, known := t.leaves[n]; !known {
		t.leaves[n] = matrixFor(n)
		if value := n.Value(); value != nil {
			t.leaves[n].CopyFrom(viewValue(value))
		}
	}
	return t.leaves[n]
}

func (t *tape) Matrix(n *Node) Matrix {
	if m, ok := t.outputs[n]; ok {
		return m
	}
	return t.leaves[n]
}

func (t *tape) Run() error {
	if t.vm == nil {
		return nil
	}
	// The machine gets copies, because some of gorgonia's ops work in place.
	for n, m := range t.leaves {
		if err := gorgonia.Let(n, valueOf(m, n.Shape())); err != nil {
			return fmt.Errorf("binding %s: %w", n.Name(), err)
		}
	}
	defer t.vm.Reset()
	if err := t.vm.RunAll(); err != nil {
		return fmt.Errorf("tape machine: %w", err)
	}
	for _, r := range t.readings {
		for _, m := range r.into {
			m.CopyFrom(viewValue(r.value))
		}
	}
	return nil
}

func matrixFor(n *Node) Matrix {
	rows, cols := Dims(n)
	return NewMatrix(n.Dtype(), rows, cols)
}

// viewValue returns a window on a gorgonia value.
func viewValue(value gorgonia.Value) Matrix {
	switch v := value.(type) {
	case *gorgonia.F32:
		return Matrix{Rows: 1, Cols: 1, Stride: 1, f32: []float32{float32(*v)}}
	case *gorgonia.F64:
		return ViewSlice([]float64{float64(*v)}, 1, 1)
	case *tensor.Dense:
		return View(v.Materialize().(*tensor.Dense))
	}
	return Matrix{}
}

// valueOf returns a copy of m as a gorgonia value of the given shape.
func valueOf(m Matrix, shape tensor.Shape) gorgonia.Value {
	switch {
	case !shape.IsScalar():
		t := tensor.New(tensor.Of(m.Dtype()), tensor.WithShape(shape...))
		View(t).CopyFrom(m)
		return t
	case m.f32 != nil:
		return gorgonia.NewF32(m.f32[0])
	}
	return gorgonia.NewF64(m.f64[0])
}
