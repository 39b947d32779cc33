package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/table"
)

// analyse places the training rows on the finished map, labels its units, and finds and describes its clusters.
func (s *SOM) analyse(ctx context.Context, j *job, network Network) error {
	n := network.(*SOMNetwork)
	winners, err := n.place(j.Runtime(), j.train.x)
	if err != nil {
		return err
	}
	n.countHits(winners)
	switch j.preparation.Task {
	case table.Classify:
		n.label(winners, j.train.labels)
	case table.Regress:
		n.average(winners, j.train.y)
	}
	if s.Clusters != nil && *s.Clusters == 0 {
		return nil
	}
	return s.findClusters(ctx, j, n, winners)
}

// place returns each row's nearest unit, as a prediction finds it.
func (n *SOMNetwork) place(runtime graph.Runtime, x graph.Matrix) ([]int, error) {
	mapper, err := runtime.Mapper(min(blockRows, x.Rows), x.Cols, func(b *graph.Builder, x *graph.Node) []*graph.Node {
		return []*graph.Node{b.Nearest(n.Layer.Apply(b, x), 1)}
	})
	if err != nil {
		return nil, err
	}
	winners := make([]int, 0, x.Rows)
	err = mapper.Each(x, func(_ int, nearest []graph.Matrix) error {
		for i := range nearest[0].Rows {
			winners = append(winners, int(nearest[0].At(i, 0)))
		}
		return nil
	})
	return winners, err
}

func (n *SOMNetwork) countHits(winners []int) {
	n.Hits = make([]int, n.Grid.Units())
	for _, unit := range winners {
		n.Hits[unit]++
	}
}

// label gives each unit the commonest class among its rows, and the lowest of those that tie.
func (n *SOMNetwork) label(winners, labels []int) {
	n.Labels = slices.Repeat([]int{-1}, n.Grid.Units())
	votes := map[[2]int]int{}
	for row, unit := range winners {
		if class := labels[row]; class >= 0 {
			votes[[2]int{unit, class}]++
			if lead := votes[[2]int{unit, class}] - votes[[2]int{unit, n.Labels[unit]}]; lead > 0 || lead == 0 && class < n.Labels[unit] {
				n.Labels[unit] = class
			}
		}
	}
}

// average gives each unit the mean targets of those of its rows that have them all.
func (n *SOMNetwork) average(winners []int, y graph.Matrix) {
	n.Values = make([][]float64, n.Grid.Units())
	for unit, targets := range momentsByGroup(y, winners, n.Grid.Units()) {
		if floats.Min(targets.counts) > 0 {
			n.Values[unit] = targets.means
		}
	}
}

// moments describe each column of some rows, over the cells that are not blank.
type moments struct{ counts, means, squares []float64 }

// momentsByGroup describes the rows of each group, by Welford's running sums.
func momentsByGroup(x graph.Matrix, groups []int, count int) []moments {
	all := make([]moments, count)
	for k := range all {
		all[k] = moments{make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)}
	}
	row := make([]float64, x.Cols)
	for i, group := range groups {
		m := all[group]
		x.ReadRow(i, row)
		for j, value := range row {
			if !math.IsNaN(value) {
				m.counts[j]++
				step := value - m.means[j]
				m.means[j] += step / m.counts[j]
				m.squares[j] += step * (value - m.means[j])
			}
		}
	}
	return all
}

// pooled returns the mean and the standard deviation of one column over all the groups.
func pooled(groups []moments, j int) (mean, deviation float64) {
	var count, squares float64
	for _, m := range groups {
		count, mean = count+m.counts[j], mean+m.counts[j]*m.means[j]
	}
	mean /= count
	for _, m := range groups {
		squares += m.squares[j] + m.counts[j]*(m.means[j]-mean)*(m.means[j]-mean)
	}
	return mean, math.Sqrt(squares / count)
}

// mostMembers is the size up to which a cluster's rows are named.
const mostMembers = 40

// describe fills in the clusters from the cluster of each training row.
func (n *SOMNetwork) describe(j *job, groups []int) {
	n.Clusters = make([]MapCluster, slices.Max(n.UnitClusters)+1)
	for _, k := range groups {
		n.Clusters[k].Rows++
	}
	for i, k := range groups {
		if c := &n.Clusters[k]; c.Rows <= mostMembers {
			c.Members = append(c.Members, j.table.RowName(j.schema.IDs, j.train.rows[i]))
		}
	}
	all, width := momentsByGroup(j.train.x, groups, len(n.Clusters)), j.train.x.Cols
	means, deviations := make([]float64, width), make([]float64, width)
	for input := range width {
		means[input], deviations[input] = pooled(all, input)
	}
	var category []bool
	for _, input := range j.preparation.Inputs {
		category = append(category, slices.Repeat([]bool{input.Categories != nil}, input.Width())...)
	}
	for k, m := range all {
		decoded := make([]float64, width)
		j.preparation.DecodeRow(m.means, decoded)
		n.Clusters[k].Inputs = make([]*ClusterInput, width)
		for input, mean := range m.means {
			if m.counts[input] == 0 {
				continue
			}
			described := &ClusterInput{Mean: decoded[input], Category: category[input]}
			// Rounding gives a constant column a deviation that is tiny but not 0.
			if deviations[input] > 1e-12*math.Abs(mean) {
				described.Contrast = (mean - means[input]) / deviations[input]
			}
			n.Clusters[k].Inputs[input] = described
		}
	}
}
