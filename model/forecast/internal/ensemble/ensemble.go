// Package ensemble backtests many models on each series, and combines their forecasts.
//
// Forecasts are made from origins within each series, and then from its end. Everything that goes into the forecast
// from an origin was known before that origin's time: the local models, the global network and the weights.
// None of it depends on the horizon, so a longer forecast only adds steps to a shorter one.
package ensemble

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/model/forecast/internal/global"
	"github.com/gnn/gnn/model/forecast/internal/local"
)

// Series is a series whose steps can be compared in time with those of the others.
type Series struct {
	local.Series
	Times []float64 // of each value; rising
}

// Settings say what to forecast with.
type Settings struct {
	Horizon  int
	Local    local.Settings
	Global   bool // also train a network on all the series
	Threads  int
	Progress func(fraction float64)
}

// Forecast is the result for one series.
type Forecast struct {
	Values, Lower, Upper []float64
	Models               *local.Models // fitted to the whole series
	Members              []Member
	Backtest             Backtest
}

// Member is a model with its weight in the forecast.
type Member struct {
	local.Description
	Weight float64
}

// Backtest holds the combined forecasts from origins within a series. An origin is the first step to be forecast.
type Backtest struct {
	Origins []int
	Stride  int         // the steps from one origin to the next
	Paths   [][]float64 // by origin and step; they end with the horizon or the series
}

// The members are the local models, and then the global network.
const (
	globalMember = int(local.ModelCount)
	memberCount  = globalMember + 1
)

// run is one call of [Run].
type run struct {
	Settings
	scoredSteps int // the steps ahead over which members are compared
	trials      []*trial
	cutoffs     []float64         // rising times, at each of which a global network is trained; the last is +Inf
	networks    []*global.Network // by cutoff; nil where there is none

	mutex       sync.Mutex // guards done
	done, total int
}

// Run forecasts series that have the same step. The results are in their order.
func Run(ctx context.Context, series []*Series, settings Settings) ([]*Forecast, error) {
	r := &run{Settings: settings, scoredSteps: usualHorizon(series[0])}
	for _, s := range series {
		r.trials = append(r.trials, newTrial(s, len(series)))
	}
	r.chooseCutoffs()
	if err := r.fit(ctx); err != nil {
		return nil, err
	}
	parallel.For(len(r.trials), r.Threads, func(i int) { r.combine(r.trials[i]) })
	multipliers := r.calibrate()
	forecasts := make([]*Forecast, len(series))
	for i, t := range r.trials {
		forecasts[i] = r.forecast(t, multipliers)
	}
	return forecasts, nil
}

// usualHorizon returns how far ahead people usually forecast such a series: 6 years, 8 quarters or 18 months.
func usualHorizon(s *Series) int {
	period := s.shortestPeriod()
	return min(max(minScoredSteps, min(2*period, period+minScoredSteps)), maxScoredSteps)
}

// shortestPeriod returns the period that is known without a look at the values, or 1.
func (s *Series) shortestPeriod() int {
	if s.Period == 0 && len(s.CalendarPeriods) > 0 {
		return s.CalendarPeriods[0]
	}
	return max(1, s.Period)
}

// spans cuts times into at most count successive spans of about equal size, and returns the indices in each.
func spans(times []float64, count int) [][]int {
	splits := resample.Design{Rows: len(times), Times: times}.Folds(count-1, nil)
	if len(splits) == 0 {
		return [][]int{stats.Sequence(len(times))}
	}
	cut := [][]int{splits[len(splits)-1].Train()}
	for _, split := range slices.Backward(splits) {
		cut = append(cut, split.Held)
	}
	return cut
}

// fit trains the global networks, and then fits and runs every round of every series.
func (r *run) fit(ctx context.Context) error {
	var rounds []*round
	for _, t := range r.trials {
		rounds = append(rounds, t.rounds...)
	}
	r.total = len(rounds)
	r.networks = make([]*global.Network, len(r.cutoffs))
	if r.Global {
		r.total += len(r.cutoffs) * len(r.trials)
		if err := parallel.Run(ctx, len(r.cutoffs), r.Threads, r.trainNetwork); err != nil {
			return err
		}
	}
	return parallel.Run(ctx, len(rounds), r.Threads, func(ctx context.Context, i int) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		defer r.report(1)
		return r.runRound(ctx, rounds[i])
	})
}

// trainNetwork trains a global network on all that was known at a cutoff. The latest, and longest, task comes first.
func (r *run) trainNetwork(ctx context.Context, task int) error {
	defer r.report(len(r.trials))
	cutoff := len(r.cutoffs) - 1 - task
	var adjusted [][]float64
	for _, t := range r.trials {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		end := t.knownAt(r.cutoffs[cutoff])
		if end >= minTrainingValues {
			adjusted = append(adjusted, local.Adjust(&t.Series.Series, end))
		}
	}
	network, err := global.Train(ctx, adjusted, global.Settings{
		Lags: r.Local.Lags, Steps: r.scoredSteps, Runtime: r.Local.Runtime,
		Random: r.Local.Random(fmt.Sprint("forecast global ", cutoff)),
	})
	r.networks[cutoff] = network
	return err
}

func (r *run) report(work int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done += work
	r.Progress(float64(r.done) / float64(r.total))
}

// forecast gathers the result for one series.
func (r *run) forecast(t *trial, multipliers []float64) *Forecast {
	last := len(t.origins) - 1
	f := &Forecast{Values: t.combined[last][:r.Horizon], Models: t.final().models}
	f.Lower, f.Upper = t.interval(f.Values, multipliers)
	for member, weight := range t.weights {
		if weight > 0 {
			f.Members = append(f.Members, Member{r.describe(t, member), weight})
		}
	}
	f.Backtest = Backtest{Origins: t.origins[t.warmUp:last], Stride: t.stride}
	for _, path := range t.combined[t.warmUp:last] {
		f.Backtest.Paths = append(f.Backtest.Paths, path[:min(len(path), r.Horizon)])
	}
	return f
}

func (r *run) describe(t *trial, member int) local.Description {
	if member == globalMember {
		network := r.networks[len(r.networks)-1]
		return local.Description{Name: "network of all the series", Lags: network.Lags(), Networks: true}
	}
	return t.final().models.Describe(local.Model(member))
}
