package program

import (
	"slices"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// value is a node with all that the compiler decides about it.
type value struct {
	*ir.Node
	args, users []*value
	after       []dependency
	target      *value // the input whose memory it overwrites
	root        bool   // it is one of the plan's inputs, outputs or new values
	overrun     bool   // a transposition touches it in whole blocks, so its memory goes on past its last row
	metBy       *search

	level    int
	group    *group
	step     *step
	memory   kernel.Matrix // empty if it is local
	buffer   *buffer       // its scratch memory if it is local
	position int           // among the values of its group
	passes   int           // the most ops, other than element-wise ones, on a path to it within its group
}

// dependency says that a value is computed after another, and whether row by row is enough.
type dependency struct {
	on    *value
	byRow bool
}

// leaf reports whether the value is given and not computed.
func (v *value) leaf() bool { return v.Leaf != nil || v.Op == ir.Number }

// divisible reports whether any band of the value's rows can be computed alone.
func (v *value) divisible() bool {
	switch v.Op {
	case ir.Transpose, ir.Pack:
		return v.Rows == 1
	case ir.Call:
		return v.Rows == 1 || v.Routine.RowArgs > 0
	}
	return true
}

// readsByRow reports whether each row of the value needs only that row of argument i.
func (v *value) readsByRow(i int) bool {
	if v.args[i].Rows != v.Rows || !v.divisible() {
		return false
	}
	switch {
	case v.Op == ir.SplitProduct:
		return i == addendArg
	case v.Rows == 1, v.Elementwise(), v.Op == ir.Assemble:
		return true
	case v.Op == ops.Product:
		return i == 0 && !v.TransposeA || i == addendArg
	case v.Op == ops.BatchedProduct:
		return i == 0 || !v.Batch.Shared
	case v.Op == ir.Call:
		return i < v.Routine.RowArgs
	}
	return i == 0
}

// addendArg is the position of D among the arguments of alpha·A·B + D.
const addendArg = 3

// local reports whether only its own group sees the value, which then needs memory for a band of rows at most.
func (v *value) local() bool {
	inOtherGroup := func(user *value) bool { return user.group != v.group }
	return !v.root && !v.leaf() && v.Op != ir.SplitProduct && !slices.ContainsFunc(v.users, inOtherGroup)
}

// values holds the values of a plan, each after those that it depends on.
type values struct {
	of    ir.PerNode[*value]
	order []*value
}

func collectValues(plan Plan) *values {
	roots := slices.Concat(plan.Inputs, plan.Outputs)
	kept := len(roots)
	for _, update := range plan.Updates {
		roots = append(roots, update.Target, update.Value)
	}
	vs := &values{of: ir.NewPerNode[*value](roots)}
	for _, n := range ir.Sort(roots...) {
		args := make([]*value, len(n.Args))
		for i, arg := range n.Args {
			args[i] = vs.of.Of(arg)
		}
		vs.of.Set(n, vs.add(n, args...))
	}
	for _, n := range roots[:kept] {
		vs.of.Of(n).root = true
	}
	// One input may take the old value of another, so all of these are copied before any is overwritten.
	newValues := make([]*value, len(plan.Updates))
	for i, update := range plan.Updates {
		newValues[i] = vs.of.Of(update.Value)
		if newValues[i].Op == ops.Input {
			newValues[i] = vs.copyOf(newValues[i])
		}
	}
	for i, update := range plan.Updates {
		vs.update(vs.of.Of(update.Target), newValues[i])
	}
	vs.sort()
	return vs
}

func (vs *values) add(n *ir.Node, args ...*value) *value {
	v := &value{Node: n, args: args, overrun: n.Op == ir.Transpose}
	for i, arg := range args {
		arg.users = append(arg.users, v)
		v.after = append(v.after, dependency{arg, v.readsByRow(i) && arg.divisible()})
	}
	if n.Op == ir.Transpose || n.Op == ir.Pack || n.TransposeB {
		args[min(1, len(args)-1)].overrun = true
	}
	vs.order = append(vs.order, v)
	return v
}

func (vs *values) copyOf(v *value) *value {
	return vs.add(&ir.Node{Op: ir.Copy, Rows: v.Rows, Cols: v.Cols}, v)
}

// update arranges for v to be computed directly into the target's memory, after all the other readers of the target.
// Where that cannot be done, v is computed elsewhere and then copied.
func (vs *values) update(target, v *value) {
	if !v.canOverwrite(target) {
		v = vs.copyOf(v)
	}
	v.target, v.root = target, true
	target.overrun = target.overrun || v.overrun
	for _, reader := range target.users {
		for i, arg := range reader.args {
			if arg == target && reader != v {
				v.after = append(v.after, dependency{reader, reader.readsByRow(i) && v.divisible()})
			}
		}
	}
}

func (v *value) canOverwrite(target *value) bool {
	if v.root || v.Fixed {
		return false
	}
	for i, arg := range v.args {
		inPlace := v.Elementwise() || v.Op == ops.Product && i == addendArg ||
			v.Op == ir.Call && v.Routine.InPlace && i == 0
		if arg == target && !inPlace {
			return false
		}
	}
	search := &search{wanted: v}
	readsAfterwards := func(reader *value) bool { return reader != v && search.from(reader) }
	return !slices.ContainsFunc(target.users, readsAfterwards)
}

// search looks for a value among those that others depend on.
type search struct{ wanted *value }

// from reports whether v must come after the wanted value. It skips the values that it has met, which do not.
func (s *search) from(v *value) bool {
	if v == s.wanted || v.metBy == s {
		return v == s.wanted
	}
	v.metBy = s
	return slices.ContainsFunc(v.after, func(d dependency) bool { return s.from(d.on) })
}

// sort puts each value after its dependencies, to which the updates have added.
func (vs *values) sort() {
	unsorted, seen := vs.order, make(map[*value]bool, len(vs.order))
	vs.order = nil
	var visit func(v *value)
	visit = func(v *value) {
		if !seen[v] {
			seen[v] = true
			if v.target != nil {
				visit(v.target)
			}
			for _, d := range v.after {
				visit(d.on)
			}
			vs.order = append(vs.order, v)
		}
	}
	for _, v := range unsorted {
		visit(v)
	}
}
