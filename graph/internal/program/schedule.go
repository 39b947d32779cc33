package program

import (
	"math"
	"slices"
)

// stage is work that needs only the stages before it.
type stage struct {
	groups []*group
	cost   int
	tasks  int // that share it; 1 if it is too small to share
}

// group is the part of a stage that has the same rows.
type group struct {
	rows      int
	divisible bool
	cost      int
	values    []*value
	steps     []*step
}

// step is one value, or a chain of element-wise values of one shape.
type step struct{ values []*value }

// schedule returns the stages that run once, for the fixed values, and those of every run.
func schedule(order []*value) (setup, run []*stage) {
	var fixed, changing []*value
	for _, v := range order {
		switch {
		case v.leaf():
		case v.Fixed:
			fixed = append(fixed, v)
		default:
			changing = append(changing, v)
		}
	}
	return stagesOf(fixed), stagesOf(changing)
}

func stagesOf(values []*value) []*stage {
	stages := make([]*stage, assignLevels(values))
	for i := range stages {
		stages[i] = &stage{}
	}
	for _, v := range values {
		stages[v.level].add(v)
	}
	for _, s := range stages {
		for _, g := range s.groups {
			g.formSteps()
		}
	}
	return stages
}

// assignLevels numbers the stage of each value, and returns how many there are. Outputs come as early as they can
// and the others as late as they can, next to the work that uses them.
func assignLevels(values []*value) (count int) {
	latest := make(map[*value]int, len(values))
	each := func(v *value, visit func(before *value, gap int)) {
		for _, d := range v.after {
			if d.on.leaf() || d.on.Fixed != v.Fixed {
				continue
			}
			if d.byRow {
				visit(d.on, 0)
			} else {
				visit(d.on, 1)
			}
		}
	}
	for _, v := range values {
		each(v, func(before *value, gap int) { v.level = max(v.level, before.level+gap) })
		count, latest[v] = max(count, v.level+1), math.MaxInt
	}
	for _, v := range slices.Backward(values) {
		if !v.root || v.target != nil {
			v.level = min(latest[v], count-1)
		}
		each(v, func(before *value, gap int) { latest[before] = min(latest[before], v.level-gap) })
	}
	return count
}

func (s *stage) add(v *value) {
	i := slices.IndexFunc(s.groups, func(g *group) bool { return g.rows == v.Rows && g.divisible && v.divisible() })
	if i < 0 {
		i = len(s.groups)
		s.groups = append(s.groups, &group{rows: v.Rows, divisible: v.divisible()})
	}
	v.group = s.groups[i]
	v.group.values = append(v.group.values, v)
}

// formSteps orders the group so that its chains are as long as they can be. It works from the end: first it takes
// whatever else nothing waits for, and only then a chain, with every element-wise value that this sets free.
func (g *group) formSteps() {
	waiting := make(map[*value]int, len(g.values))
	for _, v := range g.values {
		for _, d := range v.after {
			waiting[d.on]++
		}
	}
	for left := len(g.values); left > 0; {
		s := &step{}
		take := func(fits func(v *value) bool) {
			for _, v := range slices.Backward(g.values) {
				if v.step == nil && waiting[v] == 0 && fits(v) {
					v.step, s.values = s, append(s.values, v)
					for _, d := range v.after {
						waiting[d.on]--
					}
				}
			}
		}
		take(func(v *value) bool { return len(s.values) == 0 && !v.Op.Elementwise() })
		if len(s.values) == 0 {
			take(func(v *value) bool { return v.Op.Elementwise() && (len(s.values) == 0 || v.Cols == s.values[0].Cols) })
		}
		slices.Reverse(s.values)
		g.steps, left = append(g.steps, s), left-len(s.values)
	}
	slices.Reverse(g.steps)
}
