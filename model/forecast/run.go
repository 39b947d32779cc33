package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

// run backtests, settles which forecaster to use, and forecasts with it from the end of the series.
func (j *job) run(ctx context.Context) (*Result, error) {
	b, weights, err := j.runBacktest(ctx)
	if err != nil {
		return nil, err
	}
	n := len(j.values)
	final, err := j.fitRound(ctx, []int{n}, j.Horizon, weights)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Target: j.name, Time: j.timeName, Step: j.axis.step, Period: j.period, Seasonal: j.seasonal,
		Method: j.Method, Transform: string(final.transform), Members: final.describe(weights),
		Backtest: Backtest{Origins: len(b.origins), From: j.label(b.origins[0]), Horizon: b.horizon()},
		Notes:    append([]string{}, j.notes...), Warnings: append([]string{}, j.warnings...),
	}
	r.judge(b, j.baselines())
	values, growth := final.average(0, weights), final.growth(j.Horizon, weights)
	if !r.Skill {
		values, growth = j.baseline(r.Used)(n, j.Horizon), j.baselineGrowth(r.Used)
	}
	r.Forecast = j.points(values, b.halfWidths(r.Used, final.transform, growth), final.transform)
	r.Backtest.Paths = b.successive(r.Used)
	r.History = make([]Observation, n)
	for t, value := range j.values {
		r.History[t] = Observation{j.label(t), value}
	}
	if b.horizon() < j.Horizon {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the series is too short to test more than %s ahead: the forecast and its interval from %s on are untested",
			plural(b.horizon(), "step"), r.Forecast[b.horizon()].Time))
	}
	return r, nil
}

// judge scores the forecasters and chooses one.
func (r *Result) judge(b *backtest, baselines []Forecaster) {
	for _, name := range append([]Forecaster{Networks}, baselines...) {
		r.Backtest.Scores = append(r.Backtest.Scores, b.score(name))
	}
	best := r.BestBaseline()
	r.Used = best.Name
	if r.Skill = r.Backtest.Scores[0].MAE < best.MAE && b.clearlyBeats(best.Name); r.Skill {
		r.Used = Networks
	}
}

// BestBaseline returns the score of the baseline with the lowest mean absolute error.
func (r *Result) BestBaseline() Score {
	return slices.MinFunc(r.Backtest.Scores[1:], func(a, b Score) int { return cmp.Compare(a.MAE, b.MAE) })
}

// points gives the values their times and their intervals.
func (j *job) points(values, halfWidths []float64, f transform) []Point {
	floor := j.floor()
	points := make([]Point, len(values))
	for step, value := range values {
		centre := value
		if f != untransformed { // a member's forecast is never negative then, but may have underflowed
			centre = f.apply(max(value, math.SmallestNonzeroFloat64))
		}
		lower, upper := min(value, f.undo(centre-halfWidths[step])), max(value, f.undo(centre+halfWidths[step]))
		points[step] = Point{j.label(len(j.values) + step), max(value, floor), max(lower, floor), max(upper, floor)}
	}
	return points
}

// floor returns 0 for a series that keeps coming down to 0 and no further, as counts do, and otherwise −∞.
func (j *job) floor() float64 {
	zeros := 0
	for _, value := range j.values {
		if value < 0 {
			return math.Inf(-1)
		} else if value == 0 {
			zeros++
		}
	}
	if zeros < 2 {
		return math.Inf(-1)
	}
	return 0
}
