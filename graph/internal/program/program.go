// Package program turns an [ir] graph into a fixed list of kernel calls over memory that is allocated once.
//
// The values are sorted into stages. Within a stage, the values with the same number of rows form a group in which
// no row depends on another, so a group can run a few rows at a time, in the cache, and on any number of threads.
package program

import (
	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/graph/internal/kernel"
)

// Plan says what a program computes.
type Plan struct {
	Inputs, Outputs []*ir.Node
	Updates         []Update
}

// Update gives a variable a new value at the end of each run.
type Update struct{ Target, Value *ir.Node }

// Program is a compiled plan.
type Program struct {
	kernel.Calls
	Inputs, Outputs []kernel.Matrix // the memory of the plan's nodes

	set     *kernel.Set
	threads int
	stages  []*stage
}

// Compile compiles a plan whose nodes were made by g.
func Compile(g *ir.Graph, plan Plan, set *kernel.Set, threads int) *Program {
	plan = fuse(g, set, plan)
	p := &Program{set: set, threads: threads}
	values := newValues(plan)
	setup, steps := schedule(values.order)
	for _, v := range values.order {
		p.allocate(v)
	}
	for _, s := range setup {
		p.emitStage(nil, s).Run()
	}
	for _, s := range steps {
		p.Calls = p.emitStage(p.Calls, s)
	}
	p.stages = steps
	for _, n := range plan.Inputs {
		p.Inputs = append(p.Inputs, values.of[n].memory)
	}
	for _, n := range plan.Outputs {
		p.Outputs = append(p.Outputs, values.of[n].memory)
	}
	return p
}

func fuse(g *ir.Graph, set *kernel.Set, plan Plan) Plan {
	outputs := len(plan.Outputs)
	roots := plan.Outputs[:outputs:outputs]
	for _, update := range plan.Updates {
		roots = append(roots, update.Value)
	}
	roots = ir.Fuse(g, set, roots)
	fused := Plan{Inputs: plan.Inputs, Outputs: roots[:outputs]}
	for i, value := range roots[outputs:] {
		// State that decays would end among the subnormal numbers, on which many CPUs crawl.
		if value.Op.Elementwise() && !value.Fixed {
			value = g.Map(ir.Flush, value)
		}
		fused.Updates = append(fused.Updates, Update{plan.Updates[i].Target, value})
	}
	return fused
}

// allocate gives memory to a value that outlives its group, and to a leaf its first value.
func (p *Program) allocate(v *value) {
	if v.target != nil {
		v.memory = v.target.memory
	} else if !v.local() {
		v.memory = p.newMatrix(v, v.Rows)
	}
	if v.Leaf != nil {
		v.Leaf.Load(v.memory)
	} else if v.Op == ir.Number {
		p.set.Put(v.memory, v.Value)
	}
}

func (p *Program) newMatrix(v *value, rows int) kernel.Matrix {
	if v.slack {
		return p.set.NewMatrix(kernel.RoundUp(rows, p.set.Block()), v.Cols).Band(0, rows)
	}
	return p.set.NewMatrix(rows, v.Cols)
}
