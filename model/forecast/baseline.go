package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func (j *job) baselines() []Forecaster {
	if j.period == 1 {
		return []Forecaster{LastValue, Mean}
	}
	return []Forecaster{LastValue, SeasonalLast, Mean}
}

// baseline returns the function that makes a baseline's forecasts.
func (j *job) baseline(name Forecaster) func(origin, horizon int) []float64 {
	period := j.periodOf(name)
	// What the baseline knows after each step.
	state, count := slices.Clone(j.values), 1.0
	for t := 1; t < len(state); t++ {
		switch known := isKnown(state[t]); {
		case known && name == Mean:
			count++
			state[t] = state[t-1] + (state[t]-state[t-1])/count
		case !known && t >= period:
			state[t] = state[t-period]
		case !known:
			state[t] = state[t-1]
		}
	}
	return func(origin, horizon int) []float64 {
		path := make([]float64, horizon)
		for step := range path {
			path[step] = state[max(0, origin-period+step%period)]
		}
		return path
	}
}

func (j *job) periodOf(baseline Forecaster) int {
	if baseline == SeasonalLast {
		return j.period
	}
	return 1
}

// baselineGrowth is [member.growth] for a series that the baseline suits: a random walk, a seasonal one, or noise.
func (j *job) baselineGrowth(name Forecaster) []float64 {
	growth := slices.Repeat([]float64{1}, j.Horizon)
	for step := 0; step < j.Horizon && name != Mean; step++ {
		growth[step] += float64(step / j.periodOf(name))
	}
	return growth
}

// clearlyBeats reports whether the networks know something that a baseline does not, either one step ahead,
// where there is most evidence, or over the whole horizon.
func (b *backtest) clearlyBeats(baseline Forecaster) bool {
	const chance = 0.015
	return b.chanceOfLead(baseline, 1) < chance || b.chanceOfLead(baseline, b.horizon()) < chance
}

// chanceOfLead tests whether the networks depart from a baseline in the direction that the outcomes do, over the
// first steps from each origin. It is Clark and West's test, with a root that keeps a few large errors from ruling it.
func (b *backtest) chanceOfLead(baseline Forecaster, steps int) float64 {
	var leads []float64
	for i, origin := range b.origins {
		lead, count := 0.0, 0.0
		for step, naive := range b.paths[baseline][i] {
			if outcome := b.values[origin+step]; step < steps && isKnown(outcome) {
				agreement := (outcome - naive) * (b.paths[Networks][i][step] - naive)
				lead, count = lead+math.Copysign(math.Sqrt(math.Abs(agreement)), agreement), count+1
			}
		}
		if count > 0 {
			leads = append(leads, lead/count)
		}
	}
	independent := b.independent(len(leads), steps)
	if independent < 2 {
		return 1
	}
	mean, variance := stat.MeanVariance(leads, nil)
	if mean <= 0 {
		return 1
	}
	return distuv.StudentsT{Sigma: 1, Nu: independent - 1}.Survival(mean / math.Sqrt(max(variance/independent, 1e-12*mean*mean)))
}

// independent returns what so many forecasts of so many steps are worth, when they overlap.
func (b *backtest) independent(count, steps int) float64 {
	return float64(count) * min(1, float64(b.stride)/float64(steps))
}
