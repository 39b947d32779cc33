package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/trainers"
)

const (
	mostOrigins   = 480
	leastOrigins  = 24      // however far ahead each looks
	backtestSteps = 100_000 // forecast in all, if that leaves enough origins
	rounds        = 6       // of fits; between them, only the lagged values move on
)

// backtest is the forecasts that were made from origins within the series. An origin is the first step to be forecast.
type backtest struct {
	values  []float64
	origins []int
	stride  int
	paths   map[Forecaster][][]float64 // by origin and step; none goes past the end
}

// origins spreads the backtest over the last three fifths of the series, or its end if it is long.
// It leaves two periods to learn from, if it can.
func (j *job) origins() (origins []int, stride int) {
	n := len(j.values)
	first := max(2*n/5, min(2*j.period, n-max(4, j.period/2)), n-max(2000, 20*j.Horizon, 3*j.period), 3)
	count := min(mostOrigins, max(leastOrigins, backtestSteps/j.Horizon))
	stride = (n - first + count - 1) / count
	for stride > 1 && shareFactor(stride, j.period) { // or some seasons would never be an origin
		stride++
	}
	for origin := n - 1; origin >= first; origin -= stride {
		origins = append(origins, origin)
	}
	slices.Reverse(origins)
	return origins, stride
}

func shareFactor(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a > 1
}

// runBacktest also returns the candidates' weights at the end of the series.
func (j *job) runBacktest(ctx context.Context) (*backtest, []float64, error) {
	origins, stride := j.origins()
	n, errors := len(j.values), newLedger(origins[0])
	var averages [][]float64
	for block := range slices.Chunk(origins, (len(origins)+rounds-1)/rounds) {
		r, err := j.fitRound(ctx, block, min(j.Horizon, n-block[0]), errors.weights(block[0]))
		if err != nil {
			return nil, nil, err
		}
		for i, origin := range block {
			outcomes := j.values[origin:min(origin+j.Horizon, n)]
			averages = append(averages, r.average(i, errors.weights(origin))[:len(outcomes)])
			for step, outcome := range outcomes {
				for c := 0; c < candidates && isKnown(outcome); c++ {
					errors.record(origin+step, c, outcome-r.paths[c][i][step])
				}
			}
		}
		if j.Progress != nil {
			j.Progress(trainers.Status{Epoch: len(averages), Epochs: len(origins) + len(block)})
		}
	}
	// The first forecasts only give the weights something to go on.
	warm := len(origins) / rounds
	b := &backtest{values: j.values, origins: origins[warm:], stride: stride, paths: map[Forecaster][][]float64{Networks: averages[warm:]}}
	for _, name := range j.baselines() {
		forecast := j.baseline(name)
		for i, origin := range b.origins {
			b.paths[name] = append(b.paths[name], forecast(origin, len(b.paths[Networks][i])))
		}
	}
	return b, errors.weights(n), nil
}

// horizon returns the most steps ahead that any origin looked.
func (b *backtest) horizon() int { return len(b.paths[Networks][0]) }

// misses returns a forecaster's errors so many steps ahead, from 0, under a transform.
func (b *backtest) misses(name Forecaster, step int, f transform) (misses []float64) {
	for i, path := range b.paths[name] {
		if step >= len(path) {
			break
		}
		if miss := f.apply(b.values[b.origins[i]+step]) - f.apply(path[step]); isKnown(miss) {
			misses = append(misses, miss)
		}
	}
	return misses
}

func (b *backtest) score(name Forecaster) Score {
	var all []float64
	for step := range b.horizon() {
		all = append(all, b.misses(name, step, untransformed)...)
	}
	return Score{Name: name, MAE: meanAbsolute(all), RMSE: math.Sqrt(meanSquare(all)), NextMAE: meanAbsolute(b.misses(name, 0, untransformed))}
}

func meanAbsolute(values []float64) (mean float64) {
	for _, value := range values {
		mean += math.Abs(value) / float64(len(values))
	}
	return mean
}

func meanSquare(values []float64) float64 { return stat.MomentAbout(2, values, 0, nil) }

// successive returns forecasts that follow one another without overlap.
func (b *backtest) successive(name Forecaster) (paths []Path) {
	free := 0
	for i, origin := range b.origins {
		if origin >= free {
			paths, free = append(paths, Path{origin, b.paths[name][i]}), origin+len(b.paths[name][i])
		}
	}
	return paths
}
