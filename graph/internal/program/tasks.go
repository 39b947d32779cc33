package program

import (
	"cmp"
	"slices"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
	"github.com/gnn/gnn/internal/pool"
)

// task is the part of a stage that one thread does.
type task struct {
	calls     kernel.Calls
	cost      int
	workspace kernel.Workspace
}

// span is the rows from first up to end.
type span struct{ first, end int }

func (s span) count() int { return s.end - s.first }

// part returns part i of so many, which are as equal as they can be.
func (s span) part(i, parts int) span {
	return span{s.first + s.count()*i/parts, s.first + s.count()*(i+1)/parts}
}

// emitStage appends the calls of a stage. If the stage is large enough to share, that is one call to the pool.
func (p *Program) emitStage(calls kernel.Calls, s *stage, threads int) kernel.Calls {
	for _, g := range s.groups {
		for _, v := range g.values {
			g.cost += p.cost(v)
		}
		s.cost += g.cost
	}
	tasks := make([]task, max(1, min(threads, s.cost/minTaskCost)))
	costliestFirst := func(a, b *group) int { return cmp.Compare(b.cost, a.cost) }
	for _, g := range slices.SortedStableFunc(slices.Values(s.groups), costliestFirst) {
		p.distribute(tasks, g)
	}
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return len(t.calls) == 0 })
	s.tasks = len(tasks)
	for i := range tasks {
		s.longest = max(s.longest, tasks[i].cost)
	}
	if s.tasks == 1 {
		return append(calls, tasks[0].calls...)
	}
	job := pool.NewJob(threads, len(tasks), func(i int) { tasks[i].calls.Run() })
	return append(calls, job.Run)
}

// Balance returns, by the estimated costs, how many times as fast as one thread the schedule is,
// and the fraction of the work that is in stages of one task.
func (p *Program) Balance() (speedUp, serial float64) {
	var total, longest, unshared int
	for _, s := range p.stages {
		total += s.cost
		longest += s.longest
		if s.tasks == 1 {
			unshared += s.cost
		}
	}
	return float64(total) / float64(longest), float64(unshared) / float64(total)
}

// distribute divides the rows of a group among the tasks. A group with a part for each task gives them out in order,
// so that a thread meets the same rows in every stage. A smaller one goes to the tasks with the least to do.
func (p *Program) distribute(tasks []task, g *group) {
	parts := 1
	if g.divisible {
		if slices.ContainsFunc(g.values, func(v *value) bool { return v.Op == ir.SplitProduct }) {
			parts = 2 // however small, each partial product should run on the core that holds its data
		}
		parts = min(len(tasks), g.rows, max(parts, 4*g.cost/minTaskCost))
	}
	p.planScratch(g)
	for part := range parts {
		t := &tasks[part]
		for i := range tasks {
			if parts < len(tasks) && tasks[i].cost < t.cost {
				t = &tasks[i]
			}
		}
		p.emitRows(t, g, part, parts)
	}
}

// cost estimates the cycles that a value takes.
func (p *Program) cost(v *value) int {
	vectors := v.Rows * p.set.Vectors(v.Cols)
	switch v.Op {
	case ops.Product, ir.Dot:
		depth := v.args[0].Size() / v.Rows
		return vectors * (depth + 2) / 2
	case ir.SplitProduct:
		return v.Rows / 2 * v.args[1].Rows * p.set.Vectors(v.args[1].Cols) / 2
	case ops.BatchedProduct:
		return v.args[0].Rows * v.Batch.Rows * p.set.Vectors(v.Batch.Cols) * (v.Batch.Depth + 2) / 2
	case ir.Transpose, ir.Pack, ops.Reshape, ops.Gather, ir.Assemble:
		return 2 * vectors
	case ops.RowSums, ops.RowMaxima, ir.Call:
		if !v.divisible() || v.Rows == 1 || len(v.args) == 0 {
			return 0
		}
		return vectors + v.Rows*(20+p.set.Vectors(v.args[0].Cols)) + p.wholeArgsCost(v)
	case ops.Div, ops.Sqrt:
		return 5 * vectors
	case ops.Exp, ops.Log, ops.Sigmoid, ops.Tanh:
		return 3 * p.set.Size() * vectors
	}
	return vectors * 2 / 3
}

// wholeArgsCost supposes that a row-wise routine does a product's work with each matrix that it reads whole,
// unless its result is as wide as that, as the result of a look-up is.
func (p *Program) wholeArgsCost(v *value) (cycles int) {
	for i, arg := range v.args {
		if !v.readsByRow(i) && arg.Cols != v.Cols {
			cycles += v.Rows * arg.Rows * p.set.Vectors(arg.Cols) / 2
		}
	}
	return cycles
}
