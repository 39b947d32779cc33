package som

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/cluster"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/model/internal/method"
)

// grouping is a hierarchy of a map's units, which can be cut into any number of clusters.
type grouping struct {
	tree     cluster.Tree
	points   [][]float64 // for each unit
	occupied []int       // the units that have rows
}

// newGrouping weighs the units by their hits. Those of an ordered map merge only with their neighbours on the grid.
func newGrouping(n *Network, ordered bool) grouping {
	points, weights := n.Layer.Positions(), make([]float64, len(n.Hits))
	for unit, point := range points {
		weights[unit] = max(float64(n.Hits[unit]), emptyUnitWeight)
		if n.Layer.Metric == layers.Cosine {
			toUnitLength(point)
		}
	}
	neighbours := n.Grid.Neighbours
	if !ordered && len(points) <= maxUnitsAllPairs {
		neighbours = stats.Sequence // all the units before it
	}
	return grouping{cluster.Ward(points, weights, neighbours), points, n.occupiedUnits()}
}

func toUnitLength(point []float64) {
	if length := floats.Norm(point, 2); length > 0 {
		floats.Scale(1/length, point)
	}
}

// cut returns each unit's cluster. The units of a cluster that would have no rows join the nearest unit that has.
func (g grouping) cut(count int) []int {
	clusters := stats.Sequence(len(g.points))
	if count < len(g.occupied) {
		clusters = g.tree.Cut(count)
	}
	hasRows := make([]bool, len(g.points))
	for _, unit := range g.occupied {
		hasRows[clusters[unit]] = true
	}
	empty := slices.DeleteFunc(stats.Sequence(len(g.points)), func(unit int) bool { return hasRows[clusters[unit]] })
	for i, nearest := range cluster.Assign(stats.Gather(g.points, empty), stats.Gather(g.points, g.occupied)) {
		clusters[empty[i]] = clusters[g.occupied[nearest]]
	}
	clusters, _ = cluster.Renumber(clusters)
	return clusters
}

// chooseClusterCount returns the user's number of clusters, or else the one with the best silhouette.
func chooseClusterCount(job *method.Job, s SOM, g grouping, sample judgedSample) int {
	units, occupied := len(g.points), len(g.occupied)
	switch {
	case s.Clusters != nil:
		if *s.Clusters > occupied {
			job.Warnf("%d clusters were asked for, but only %d units have rows", *s.Clusters, occupied)
		}
		return *s.Clusters
	case s.Preset == "competlayer":
		return occupied
	case units <= maxUnitsAsClusters || occupied <= 2:
		job.Notef("so few units have rows that each is a cluster; --clusters sets another number")
		return occupied
	}
	best, bestScore := 0, math.Inf(-1)
	var tried []string
	for count := 2; count <= min(maxClustersTried, occupied); count++ {
		score := sample.silhouette(g.cut(count))
		tried = append(tried, fmt.Sprintf("%d: %.2f", count, score))
		if score > bestScore {
			best, bestScore = count, score
		}
	}
	job.Notef("%d clusters have the best silhouette (%s); --clusters sets another number", best, strings.Join(tried, ", "))
	return best
}

// judgedSample is the training rows by which clusters are judged.
type judgedSample struct {
	x         graph.Matrix
	winners   []int
	distances [][]float64 // between each two rows, by the map's metric
}

func newJudgedSample(job *method.Job, n *Network, winners []int) (s judgedSample, err error) {
	rows := stats.Sample(len(winners), judgedRows, job.Random("judged"))
	s = judgedSample{x: job.Train.X.Select(rows), winners: stats.Gather(winners, rows)}
	s.distances, err = pairwiseDistances(job.Runtime(), n.fillBlanks(s.x, s.winners), n.Layer.Metric)
	return s, err
}

func (s judgedSample) silhouette(unitClusters []int) float64 {
	return cluster.Silhouette(s.distances, stats.Gather(unitClusters, s.winners))
}

// fillBlanks returns a copy of the rows in which each blank has the value of the row's winner.
func (n *Network) fillBlanks(x graph.Matrix, winners []int) graph.Matrix {
	filled, weights := x.Select(stats.Sequence(x.Rows)), n.Layer.Weights.Matrix()
	for i, unit := range winners {
		for input := range x.Cols {
			if math.IsNaN(x.At(i, input)) {
				filled.Set(i, input, weights.At(input, unit))
			}
		}
	}
	return filled
}

func pairwiseDistances(runtime graph.Runtime, x graph.Matrix, metric layers.Metric) ([][]float64, error) {
	rows := layers.NewCompetitive(x)
	rows.Metric = metric
	measure := func(b *graph.Builder, x *graph.Node) []*graph.Node {
		if rows.Euclidean() {
			return []*graph.Node{b.Sqrt(rows.Apply(b, x))}
		}
		return []*graph.Node{rows.Apply(b, x)}
	}
	mapper, err := runtime.Mapper(min(method.BlockRows, x.Rows), x.Cols, measure)
	if err != nil {
		return nil, err
	}
	all := make([]float64, x.Rows*x.Rows)
	err = mapper.Each(x, func(start int, block []graph.Matrix) error {
		graph.ViewSlice(all[start*x.Rows:], block[0].Rows, x.Rows).CopyFrom(block[0])
		return nil
	})
	return slices.Collect(slices.Chunk(all, x.Rows)), err
}
