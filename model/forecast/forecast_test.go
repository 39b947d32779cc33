package forecast

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
)

// generate makes n values from the earlier ones and a standard normal shock, after a run-in of zeros.
func generate(n int, seed uint64, next func(y []float64, t int, shock float64) float64) []float64 {
	const runIn = 40
	random, y := rand.New(rand.NewPCG(seed, 1)), make([]float64, runIn+n)
	for t := 2; t < len(y); t++ {
		y[t] = next(y, t, random.NormFloat64())
	}
	return y[runIn:]
}

func autoregressive(n int, seed uint64, first, second float64) []float64 {
	return generate(n, seed, func(y []float64, t int, shock float64) float64 { return first*y[t-1] + second*y[t-2] + shock })
}

func seasons(n, period int, noise float64) []float64 {
	return generate(n, 1, func(_ []float64, t int, shock float64) float64 {
		return 50 + 0.05*float64(t) + 4*math.Sin(2*math.Pi*float64(t)/float64(period)) + noise*shock
	})
}

func run(t *testing.T, values []float64, o Options) *Result {
	t.Helper()
	r, err := Values(t.Context(), values, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func meanMiss(r *Result, outcomes []float64) (mean float64) {
	for i, point := range r.Forecast {
		mean += math.Abs(point.Value-outcomes[i]) / float64(len(r.Forecast))
	}
	return mean
}

func TestACountGoesOn(t *testing.T) {
	count := generate(105, 1, func(_ []float64, t int, _ float64) float64 { return float64(t - 40) })
	for _, method := range []string{"both", "rbf", "mlp"} {
		r := run(t, count[:100], Options{Horizon: 5, Lags: []int{3}, Method: method})
		if !r.Skill || meanMiss(r, []float64{100, 101, 102, 103, 104}) > 1e-3 {
			t.Errorf("%s: %+v", method, r.Forecast)
		}
	}
}

// Whatever follows an origin, the forecast from it is the same: no fit, scale, transform, period, fill or weight sees it.
func TestTheBacktestNeverSeesTheFuture(t *testing.T) {
	const change = 100
	values := seasons(120, 12, 1)
	values[70], values[change-1] = math.NaN(), math.NaN()
	other := slices.Clone(values)
	for t := change; t < len(other); t++ {
		other[t] = -300 * other[t]
	}
	backtestOf := func(values []float64) *backtest {
		j := &job{series: &series{values: values}, Options: Options{Horizon: 6, Method: "both"}, period: 12}
		b, _, err := j.runBacktest(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	a, b := backtestOf(values), backtestOf(other)
	for name, paths := range a.paths {
		for i, origin := range a.origins {
			if same := slices.Equal(paths[i], b.paths[name][i]); !same && origin <= change || same && origin == len(values)-1 {
				t.Errorf("%s from step %d: %v and %v", name, origin, paths[i], b.paths[name][i])
			}
		}
	}
}

func TestARandomWalkClaimsNoSkill(t *testing.T) {
	walk := autoregressive(200, 1, 1, 0)
	r := run(t, walk, Options{Horizon: 9})
	if r.Skill || r.Used != LastValue || r.Forecast[8].Value != walk[199] || r.Seasonal {
		t.Errorf("got %+v", r)
	}
	first, last := r.Forecast[0], r.Forecast[8]
	if widening := (last.Upper - last.Lower) / (first.Upper - first.Lower); widening < 2.3 || widening > 3.7 {
		t.Errorf("the interval widens %.2f times in 9 steps, want about 3", widening)
	}
	claims := 0
	for seed := range uint64(100) {
		if run(t, autoregressive(120, seed, 1, 0), Options{Horizon: 5, Method: "linear"}).Skill {
			claims++
		}
	}
	if claims > 5 {
		t.Errorf("%d of 100 random walks claim skill", claims)
	}
}

func TestIntervalsCoverNineInTen(t *testing.T) {
	const length, horizon = 150, 6
	for _, c := range []struct {
		first, second float64
		method        string
		series        uint64
	}{{0.5, 0, "linear", 150}, {0.9, 0, "linear", 150}, {1.2, -0.5, "linear", 150}, {0.7, 0, "mlp", 40}} {
		if testing.Short() && c.method != "linear" {
			continue
		}
		covered := 0.0
		for seed := range c.series {
			y := autoregressive(length+horizon, seed, c.first, c.second)
			for i, point := range run(t, y[:length], Options{Horizon: horizon, Method: c.method}).Forecast {
				if point.Lower <= y[length+i] && y[length+i] <= point.Upper {
					covered += 1 / float64(c.series*horizon)
				}
			}
		}
		if covered < 0.85 || covered > 0.95 {
			t.Errorf("%+v: %.3f covered", c, covered)
		}
	}
}

func TestNetworksLearnWhatNoLineCan(t *testing.T) {
	chaos := generate(200, 1, func(y []float64, t int, _ float64) float64 { return 1 - 1.4*y[t-1]*y[t-1] + 0.3*y[t-2] })
	linear := run(t, chaos, Options{Horizon: 1, Method: "linear"}).Backtest.Scores[0].MAE
	for _, method := range []string{"rbf", "mlp"} {
		if r := run(t, chaos, Options{Horizon: 1, Method: method}); !r.Skill || r.Backtest.Scores[0].MAE > linear/3 {
			t.Errorf("%s on Hénon's map: %+v, and a line has %.3f", method, r.Backtest.Scores, linear)
		}
	}
}

// The figures are those of R's forecast package on the last two years.
func TestAirlinePassengersAgainstR(t *testing.T) {
	const seasonalNaive, ets = 71.25, 63.2
	airline, err := fixtures.Table("airline.csv")
	if err != nil {
		t.Fatal(err)
	}
	y := airline.Columns[1].Floats()
	r := run(t, y[:120], Options{Horizon: 24})
	if miss := meanMiss(r, y[120:]); miss > ets/2 || r.Period != 12 || r.Transform == "none" {
		t.Errorf("error %.1f with period %d and transform %s", miss, r.Period, r.Transform)
	}
	j := &job{series: &series{values: y}, period: 12}
	for i, value := range j.baseline(SeasonalLast)(120, 24) {
		r.Forecast[i].Value = value
	}
	if miss := meanMiss(r, y[120:]); math.Abs(miss-seasonalNaive) > 1e-9 {
		t.Errorf("the seasonal baseline has error %g, and R's %g", miss, seasonalNaive)
	}
}

func TestThePeriodIsFoundInTheValues(t *testing.T) {
	for _, period := range []int{3, 7, 12, 24, 50} {
		if r := run(t, seasons(300, period, 1), Options{Method: "linear"}); r.Period != period || len(r.Forecast) != period {
			t.Errorf("period %d and horizon %d, want %d", r.Period, len(r.Forecast), period)
		}
	}
	if r := run(t, seasons(300, 12, 1), Options{Method: "linear", Period: 1}); r.Period != 1 || len(r.Backtest.Scores) != 3 {
		t.Errorf("--period 1 gave period %d and %+v", r.Period, r.Backtest.Scores)
	}
}

func TestGapsDoNotShiftTheSeasons(t *testing.T) {
	values := seasons(132, 12, 0.2)
	gappy := slices.Clone(values[:120])
	for _, t := range []int{5, 30, 31, 32, 77, 101, 115, 118} {
		gappy[t] = math.NaN()
	}
	if miss := meanMiss(run(t, gappy, Options{Horizon: 12}), values[120:]); miss > 0.4 {
		t.Errorf("error %.2f, with noise of 0.2", miss)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	values := autoregressive(100, 3, 1.2, -0.5)
	one := run(t, values, Options{Compute: model.Compute{Threads: 1}})
	if many := run(t, values, Options{Compute: model.Compute{Threads: 8}}); !reflect.DeepEqual(one, many) {
		t.Errorf("%+v\n%+v", one.Forecast, many.Forecast)
	}
}

func TestOddSeriesGiveFiniteOrderedForecasts(t *testing.T) {
	for name, next := range map[string]func(y []float64, t int, shock float64) float64{
		"zeros":     func([]float64, int, float64) float64 { return 0 },
		"constant":  func([]float64, int, float64) float64 { return 0.1 },
		"see-saw":   func(_ []float64, t int, _ float64) float64 { return float64(t % 2) },
		"doubling":  func(_ []float64, t int, _ float64) float64 { return math.Exp2(float64(t)) },
		"halving":   func(_ []float64, t int, _ float64) float64 { return math.Exp2(float64(400 - 10*t)) },
		"rare":      func(_ []float64, _ int, shock float64) float64 { return max(0, math.Floor(shock)) },
		"wild":      func(_ []float64, _ int, shock float64) float64 { return math.Exp(20 * shock) },
		"far off":   func(_ []float64, _ int, shock float64) float64 { return 1e15 + shock },
		"tiny":      func(_ []float64, _ int, shock float64) float64 { return 1e-90 * shock },
		"late jump": func(_ []float64, t int, _ float64) float64 { return 1e9 * float64(t/95) },
	} {
		for _, n := range []int{6, 13, 60} {
			r := run(t, generate(n, 1, next), Options{Horizon: 200, Method: "rbf"})
			if _, err := json.Marshal(r); err != nil {
				t.Errorf("%s of %d: %v", name, n, err)
			}
			for _, p := range r.Forecast {
				if p.Lower > p.Value || p.Value > p.Upper || name == "rare" && n == 60 && p.Lower < 0 {
					t.Fatalf("%s of %d: %+v", name, n, p)
				}
			}
		}
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for _, o := range []Options{{Horizon: MaxHorizon + 1}, {Horizon: -1}, {Period: 200}, {Lags: []int{101}}, {Lags: []int{1, 151}}, {Lags: []int{0, 1}}, {Method: "som"}, {Method: "linear", Seed: new(2)}} {
		var wrong settings.Error
		if _, err := Values(t.Context(), seasons(300, 12, 1), o); !errors.As(err, &wrong) {
			t.Errorf("%v: got %v", settings.Flags(o), err)
		}
	}
}

func TestAnEndedContextStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Values(ctx, seasons(300, 12, 1), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALoneSpikeIsSetAsideAndRecurringOnesStay(t *testing.T) {
	values := seasons(123, 12, 0.3)
	past, outcomes := values[:120], values[120:]
	past[117] *= 10
	r := run(t, past, Options{Horizon: 3, Method: "linear"})
	if r.Period != 12 || meanMiss(r, outcomes) > 1 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "at 118") {
		t.Errorf("period %d, forecast %v, warnings %q", r.Period, r.Forecast, r.Warnings)
	}
	past[57] *= 10
	if r := run(t, past, Options{Horizon: 3, Method: "linear"}); len(r.Warnings) > 0 {
		t.Errorf("warnings %q", r.Warnings)
	}
}
