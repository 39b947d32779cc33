package program

import (
	"cmp"
	"slices"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/graph/internal/kernel"
	"github.com/gnn/gnn/graph/internal/pool"
)

// Work is measured in rough cycles.
const (
	leastTask = 6_000     // that is worth handing to another core
	largeTask = 1_000_000 // above which threads take several tasks each, in case one core is slow

	bandBytes = 96 << 10 // that the local values of a band should fit in
	tileRows  = 6
)

// task is the part of a stage that one thread does.
type task struct {
	calls kernel.Calls
	cost  int
}

// emitStage appends the calls of a stage, which is one call to the pool if it is large enough.
func (p *Program) emitStage(calls kernel.Calls, s *stage) kernel.Calls {
	costs, total := make(map[*group]int, len(s.groups)), 0
	for _, g := range s.groups {
		for _, v := range g.values {
			costs[g] += p.cost(v)
		}
		total += costs[g]
	}
	count := max(1, min(p.threads, total/leastTask))
	if count > 1 {
		count *= max(1, min(4, total/(count*largeTask)))
	}
	tasks := make([]task, count)
	byCost := slices.SortedStableFunc(slices.Values(s.groups), func(a, b *group) int { return cmp.Compare(costs[b], costs[a]) })
	for _, g := range byCost {
		parts := 1
		if g.divisible {
			parts = max(1, min(count, g.rows, costs[g]*4/leastTask))
		}
		p.deal(tasks, g, parts, costs[g])
	}
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return len(t.calls) == 0 })
	if s.tasks = len(tasks); s.tasks == 1 {
		return append(calls, tasks[0].calls...)
	}
	return append(calls, pool.NewJob(p.threads, len(tasks), func(i int) { tasks[i].calls.Run() }).Run)
}

// deal divides the rows of a group into parts. A group with a part for each task gives them out in order,
// so that a thread meets the same rows in every stage; any other goes to the tasks with the least to do.
func (p *Program) deal(tasks []task, g *group, parts, cost int) {
	for part := range parts {
		t := &tasks[part]
		for i := range tasks {
			if parts < len(tasks) && tasks[i].cost < t.cost {
				t = &tasks[i]
			}
		}
		t.calls = p.emitRows(t.calls, g, boundary(g.rows, part, parts), boundary(g.rows, part+1, parts))
		t.cost += cost / parts
	}
}

// boundary returns the first row of a part: at a whole number of tiles, if that keeps the parts nearly equal.
func boundary(rows, part, parts int) int {
	first := rows * part / parts
	if part < parts && rows/parts >= 8*tileRows {
		return (first + tileRows/2) / tileRows * tileRows
	}
	return first
}

// emitRows appends the calls for some rows of a group, a band at a time.
func (p *Program) emitRows(calls kernel.Calls, g *group, first, end int) kernel.Calls {
	height := end - first
	if g.divisible {
		bands := (height + p.bandRows(g) - 1) / p.bandRows(g)
		height = min(height, kernel.RoundUp((height+bands-1)/bands, tileRows))
	}
	b := band{Program: p, height: height, scratch: map[*value]kernel.Matrix{}, transposes: map[*value]kernel.Matrix{}}
	for b.first = first; b.first < end; b.first += height {
		b.rows = min(height, end-b.first)
		for _, s := range g.steps {
			calls = b.emit(calls, s)
		}
	}
	return calls
}

// bandRows returns how many rows of a group to do at once: few enough for its values to stay in the cache,
// and enough to repay the reading of each product's B.
func (p *Program) bandRows(g *group) int {
	bytes, least := 1, 4*tileRows
	for _, v := range g.values {
		if v.stored() {
			bytes += p.set.Stride(v.Cols)
		}
		if v.Op == ir.Product && v.args[1].Op == ir.Pack {
			least = 12 * tileRows
		}
	}
	return max(least, bandBytes/bytes)
}

func (p *Program) cost(v *value) int {
	vectors := v.Rows * p.set.Vectors(v.Cols)
	switch v.Op {
	case ir.Product, ir.Dot:
		return vectors * (v.args[0].Rows*v.args[0].Cols/v.Rows + 2) / 2
	case ir.Transpose, ir.Pack:
		return 2 * vectors
	case ir.RowSums, ir.RowMaxima, ir.Call:
		if !v.divisible() || v.Rows == 1 || len(v.args) == 0 {
			return 0
		}
		return vectors + v.Rows*(20+p.set.Vectors(v.args[0].Cols))
	case ir.Div, ir.Sqrt:
		return 5 * vectors
	case ir.Exp, ir.Log, ir.Sigmoid, ir.Tanh:
		return 3 * p.set.Size() * vectors
	}
	return vectors * 2 / 3
}
