// Package forecast continues a series, with an interval, and says how far the forecast can be trusted.
//
// The series is brought to a steady level in several ways: its seasons are subtracted or differenced away,
// and so is its trend. On each of these recipes a linear autoregression learns the next value from lagged ones,
// and small RBF and MLP networks learn what that leaves over. The forecast is their average, weighted by how
// each did in a rolling-origin backtest, in which every choice and every fit sees only the past.
// Unless that average clearly beats three naive forecasts, the best of those takes its place.
package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Limits on the series and the settings.
const (
	MinValues  = 6
	MaxHorizon = 10_000
	MaxLags    = 100

	largestValue = 1e100 // and its inverse the least: their squares must fit in a float64
)

// Options say what to forecast and how. The zero value chooses everything from the table.
type Options struct {
	Horizon int      `json:"horizon,omitempty" max:"10000" value:"N" help:"how many steps ahead to forecast (default: one period, or a tenth of the series, up to 10)"`
	Target  string   `json:"target,omitempty" value:"COLUMN" help:"the column to forecast (default: the last that holds numbers)"`
	Time    []string `json:"time,omitempty" value:"COLUMNS" help:"the column of times, or those of year, month and day; none takes the rows as they come"`
	Lags    []int    `json:"lags,omitempty" value:"N|LIST" help:"learn from the last N values, or from those listed, such as 1,2,12"`
	Period  int      `json:"period,omitempty" value:"N" help:"the steps after which the seasons repeat; 1 for no seasons"`
	Method  string   `json:"method,omitempty" oneof:"both|rbf|mlp|linear" help:"the networks that learn what a linear fit leaves over (default: both)"`
	Seed    *int     `json:"seed,omitempty" value:"N" help:"the seed of every random choice (default: 1)"`
	model.Compute

	// Progress is called after each round of fits, as if that were an epoch.
	Progress func(trainers.Status) `json:"-"`
}

// Result is a forecast with the evidence for it.
type Result struct {
	Target string `json:"target"`
	Time   string `json:"time"`   // the column's name; "" if the times only count the rows
	Step   string `json:"step"`   // such as "1 month"
	Period int    `json:"period"` // the steps in a cycle of seasons; 1 if there is none
	// Seasonal says that the period shows in the values, or was given. If not, it is only the calendar's.
	Seasonal bool `json:"seasonal"`

	// Used names what made the forecast: [Networks] if they showed skill, or else the best baseline.
	Used      Forecaster `json:"used"`
	Skill     bool       `json:"skill"`
	Method    string     `json:"method"`
	Transform string     `json:"transform"` // none, sqrt or log
	Members   []Member   `json:"members"`   // of the networks' average, weightiest first

	History  []Observation `json:"-"`
	Forecast []Point       `json:"forecast"`
	Backtest Backtest      `json:"backtest"`

	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`
}

// Forecaster names a way to forecast.
type Forecaster string

// The networks' average, and the baselines that it must beat.
const (
	Networks     Forecaster = "networks"
	LastValue    Forecaster = "last value"
	SeasonalLast Forecaster = "seasonal last value" // the value one period earlier
	Mean         Forecaster = "mean"
)

// Member is one recipe in the networks' average.
type Member struct {
	Recipe   string  `json:"recipe"` // what was taken out of the series
	Lags     []int   `json:"lags"`
	Smoothed bool    `json:"smoothed"` // its linear part is exponential smoothing, and any lags are the networks'
	Weight   float64 `json:"weight"`
	// Networks is the part of Weight that goes to the linear fit with networks, and not to the linear fit alone.
	Networks float64 `json:"networks"`
}

// Observation is a step of the series. Its value is NaN in a gap.
type Observation struct {
	Time  string
	Value float64
}

// Point is a forecast for one time. The outcome should lie between Lower and Upper nine times in ten.
type Point struct {
	Time  string  `json:"time"`
	Value float64 `json:"value"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// Backtest holds the errors of forecasts that were made within the series, each from the values before it.
type Backtest struct {
	Origins int     `json:"origins"` // the number of forecasts
	From    string  `json:"from"`    // the first time that was forecast
	Horizon int     `json:"horizon"` // the most steps ahead; less than asked for if the series is short
	Scores  []Score `json:"scores"`  // of the networks, and then of each baseline
	// Paths are some of the used forecaster's forecasts, which follow one another without overlap.
	Paths []Path `json:"-"`
}

// Score is a forecaster's errors in the backtest, in the target's units.
type Score struct {
	Name    Forecaster `json:"name"`
	MAE     float64    `json:"mae"`
	RMSE    float64    `json:"rmse"`
	NextMAE float64    `json:"next_mae"` // one step ahead
}

// Path is a forecast of History[Start], History[Start+1] and so on.
type Path struct {
	Start  int
	Values []float64
}

// Table forecasts a column of t. When the context ends, it returns the context's error.
func Table(ctx context.Context, t *table.Table, o Options) (*Result, error) {
	if err := settings.Check(&o); err != nil {
		return nil, err
	}
	if o.Method == "linear" {
		if err := settings.Unused(o, "--method linear", "seed", "engine"); err != nil {
			return nil, err
		}
	}
	s, err := readSeries(t, o)
	if err != nil {
		return nil, err
	}
	j, err := newJob(s, o)
	if err != nil {
		return nil, err
	}
	return j.run(ctx)
}

// Values forecasts evenly spaced values, oldest first, whose times count from 1. NaN stands for a gap.
func Values(ctx context.Context, values []float64, o Options) (*Result, error) {
	t, err := table.New(table.Numbers("value", values))
	if err != nil {
		return nil, err
	}
	result, err := Table(ctx, t, o)
	if err == nil {
		result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return note == noTimesNote })
	}
	return result, err
}

// job is a series with checked settings.
type job struct {
	*series
	Options
	period   int // of the seasonal baseline
	seasonal bool
}

func newJob(s *series, o Options) (*job, error) {
	j, n := &job{series: s, Options: o}, len(s.values)
	j.Method = cmp.Or(j.Method, "both")
	if j.Period > 1 && 2*j.Period > n {
		return nil, settings.Errorf("--period %d needs at least %d values, and %s has %d", j.Period, 2*j.Period, s.name, n)
	}
	if err := j.listLags(); err != nil {
		return nil, err
	}
	j.period = 1
	if periods := j.periods(carryForward(s.values)); len(periods) > 0 {
		j.period, j.seasonal = periods[0], true
	} else if calendar := s.axis.periods; j.Period == 0 && len(calendar) > 0 && calendar[0] < n/2 {
		j.period = calendar[0]
	}
	if j.Horizon == 0 {
		if j.Horizon = min(j.period, MaxHorizon); j.period == 1 {
			j.Horizon = min(10, (n+9)/10)
		}
	}
	return j, nil
}

// listLags turns a number of lags into their list.
func (j *job) listLags() error {
	if len(j.Lags) == 0 {
		return nil
	}
	count, deepest := len(j.Lags), slices.Max(j.Lags)
	if count == 1 {
		count = deepest
	}
	switch {
	case count > MaxLags:
		return settings.Errorf("--lags takes at most %d lags: list those that matter, as in 1,2,%d", MaxLags, deepest)
	case deepest > len(j.values)/2:
		return settings.Errorf("--lags may reach back over half of the series, which is %d steps, and not %d", len(j.values)/2, deepest)
	case len(j.Lags) == 1:
		j.Lags = upTo(count)
	default:
		j.Lags = slices.Compact(slices.Sorted(slices.Values(j.Lags)))
	}
	return nil
}

// upTo returns 1, 2, … n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

// carryForward fills each gap with the last value before it.
func carryForward(values []float64) []float64 {
	filled := slices.Clone(values)
	for t, value := range filled {
		if math.IsNaN(value) {
			filled[t] = filled[t-1]
		}
	}
	return filled
}
