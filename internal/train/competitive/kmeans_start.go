package competitive

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/layers"
)

// starts returns the rows at which the centres begin.
func (k KMeans) starts(ctx context.Context, runtime graph.Runtime, x graph.Matrix, random *rand.Rand) ([]int, error) {
	if k.RandomStart || k.Clusters == 1 {
		return stats.Sample(x.Rows, k.Clusters, random), nil
	}
	rows := stats.Sample(x.Rows, max(kMeansStartRows, kMeansStartRowsPerCluster*k.Clusters), random)
	sample := x.Select(rows)
	starts, err := kMeansPlusPlus(ctx, runtime, sample, k.Clusters, random)
	for i, start := range starts {
		starts[i] = rows[start]
	}
	return starts, err
}

// kMeansPlusPlus is Arthur and Vassilvitskii's greedy k-means++. For each centre it draws a few rows, with chances in
// proportion to their squared distance from the centres so far, and keeps the one that lowers the sum of those most.
func kMeansPlusPlus(ctx context.Context, runtime graph.Runtime, x graph.Matrix, count int, random *rand.Rand,
) ([]int, error) {
	draws := make([]int, 2+int(math.Log(float64(count))))
	b := runtime.Builder()
	drawn, nearestSoFar := b.Input("drawn", len(draws), x.Cols), b.Input("nearest so far", 1, x.Rows)
	distances := layers.NewCompetitive(x).Apply(b, drawn)
	gains := b.RowSums(b.ReLU(b.Sub(nearestSoFar, distances)))
	machine, err := runtime.Machine(b, distances, gains)
	if err != nil {
		return nil, err
	}
	nearest := slices.Repeat([]float64{math.Inf(1)}, x.Rows) // each row's squared distance from the centres so far
	toNewCentre, cumulative := make([]float64, x.Rows), make([]float64, x.Rows)
	starts := make([]int, count)
	for i := range starts {
		machine.Matrix(drawn).Gather(x, draws)
		if err := machine.Run(); err != nil {
			return nil, err
		}
		best, gain := 0, machine.Matrix(gains)
		for d := range draws {
			if gain.At(d, 0) > gain.At(best, 0) {
				best = d
			}
		}
		starts[i] = draws[best]
		machine.Matrix(distances).ReadRow(best, toNewCentre)
		total := 0.0
		for row, distance := range toNewCentre {
			if distance < nearest[row] {
				nearest[row] = distance
			}
			total += nearest[row]
			cumulative[row] = total
		}
		machine.Matrix(nearestSoFar).WriteRow(0, nearest)
		for d := range draws {
			row, _ := slices.BinarySearch(cumulative, (1-random.Float64())*total)
			draws[d] = min(row, x.Rows-1)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return starts, nil
}
