// Package program turns an [ir] graph into a fixed list of kernel calls over memory that is allocated once.
//
// The values are sorted into stages. Within a stage, the values with the same number of rows form a group in which
// no row depends on another, so a group can run a few rows at a time, in the cache, and on any number of threads.
package program

import (
	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
)

// Plan says what a program computes.
type Plan struct {
	Inputs, Outputs []*ir.Node
	Updates         []Update
}

// Update gives an input a new value at the end of each run.
type Update struct{ Target, Value *ir.Node }

// Program is a compiled plan.
type Program struct {
	kernel.Calls
	Inputs, Outputs []kernel.Matrix // the memory of the plan's nodes

	set         *kernel.Set
	threads     int
	memoryBytes int
	training    bool // the plan has updates
	memory      map[*ir.Node]kernel.Matrix
	movers      map[any]*kernel.Mover
	batchPlans  map[*ir.Node]*batchPlan
	picks       map[*ir.Table][]int32
	stages      []*stage
}

// Compile compiles a plan whose nodes were made by g.
func Compile(g *ir.Graph, plan Plan, set *kernel.Set, threads int) *Program {
	plan = optimise(g, set, plan)
	p := &Program{
		set: set, threads: threads, memory: map[*ir.Node]kernel.Matrix{}, movers: map[any]*kernel.Mover{},
		batchPlans: map[*ir.Node]*batchPlan{}, picks: map[*ir.Table][]int32{},
	}
	p.training = len(plan.Updates) > 0
	p.stages, p.Calls = p.build(plan, threads)
	cost, threaded := 0, false
	for _, s := range p.stages {
		cost += s.cost
		threaded = threaded || s.tasks > 1
	}
	if threaded && cost < alwaysThreaded {
		_, unthreaded := p.build(plan, 1)
		tuner := &threadTuner{programs: [2]kernel.Calls{p.Calls, unthreaded}}
		p.Calls = kernel.Calls{tuner.Run}
	}
	for _, n := range plan.Inputs {
		p.Inputs = append(p.Inputs, p.memory[n])
	}
	for _, n := range plan.Outputs {
		p.Outputs = append(p.Outputs, p.memory[n])
	}
	return p
}

// build returns the stages of a run and their calls. The first build also computes the fixed values.
func (p *Program) build(plan Plan, threads int) (stages []*stage, calls kernel.Calls) {
	first := len(p.memory) == 0
	values := collectValues(plan).order
	setup, stages := schedule(values)
	for _, v := range values {
		p.allocate(v)
		if first && v.target == nil {
			p.memoryBytes += v.memory.Rows * v.memory.Stride
		}
	}
	if first {
		for _, s := range setup {
			p.emitStage(nil, s, threads).Run()
		}
	}
	for _, s := range stages {
		calls = p.emitStage(calls, s, threads)
	}
	return stages, calls
}

// optimise applies the rewrites of package ir to the outputs and the new values.
func optimise(g *ir.Graph, set *kernel.Set, plan Plan) Plan {
	outputs := len(plan.Outputs)
	roots := plan.Outputs[:outputs:outputs]
	updated := map[*ir.Node]bool{}
	for _, update := range plan.Updates {
		roots = append(roots, update.Value)
		updated[update.Target] = true
	}
	roots = ir.ByExample(g, roots)
	roots = ir.Fuse(g, set, roots)
	roots = ir.SplitProducts(g, set, roots, updated)
	roots = ir.FlushState(g, roots, roots[outputs:])
	roots = ir.PickVectors(g, set, roots)
	optimised := Plan{Inputs: plan.Inputs, Outputs: roots[:outputs]}
	for i, value := range roots[outputs:] {
		optimised.Updates = append(optimised.Updates, Update{plan.Updates[i].Target, value})
	}
	return optimised
}

// allocate gives memory to a value that outlives its group, and to a leaf its first value.
func (p *Program) allocate(v *value) {
	if v.target != nil {
		v.memory = v.target.memory
		return
	}
	if v.local() {
		return
	}
	v.memory = p.memory[v.Node]
	if v.memory.Data != nil {
		return
	}
	if v.Leaf != nil && v.Leaf.Memory.Data != nil && (!v.overrun || v.Rows%p.set.Block() == 0) {
		v.memory, p.memory[v.Node] = v.Leaf.Memory, v.Leaf.Memory
		return
	}
	v.memory = p.newMatrix(v, v.Rows)
	p.memory[v.Node] = v.memory
	if v.Leaf != nil {
		v.Leaf.Load(v.memory)
	} else if v.Op == ir.Number {
		p.set.Put(v.memory, v.Value)
	}
}

func (p *Program) newMatrix(v *value, rows int) kernel.Matrix {
	if v.overrun {
		return p.set.NewMatrix(kernel.RoundUp(rows, p.set.Block()), v.Cols).Band(0, rows)
	}
	return p.set.NewMatrix(rows, v.Cols)
}
