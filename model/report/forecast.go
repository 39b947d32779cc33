package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model/forecast"
	"github.com/gnn/gnn/model/report/internal/chart"
)

// mostSteps is about the most points that a figure gives one curve.
const mostSteps = 1000

// Forecast reports on a forecast that was made from the named table.
func Forecast(r *forecast.Result, data string) *Page {
	page := &Page{Title: titled("Forecast of "+r.Target, data), Summary: present.ForecastHeadline(r), Warnings: r.Warnings}
	series, notes := timeline{r}, Section{}
	for _, note := range r.Notes {
		notes.Say("Note: %s", note)
	}
	page.add(
		Part{Title: "Forecast and backtest", Figures: []Figure{series.whole(), series.ahead(), series.backtest(), series.errors()}},
		Part{Title: "In numbers", Sections: slices.Insert(present.Forecast(r), 1, notes)},
	)
	return page
}

// timeline numbers the steps of the history, and then those of the forecast, from 0.
type timeline struct{ *forecast.Result }

func (t timeline) time(step int) string {
	switch {
	case step < 0 || step >= len(t.History)+len(t.Forecast):
		return ""
	case step < len(t.History):
		return t.History[step].Time
	}
	return t.Forecast[step-len(t.History)].Time
}

func (t timeline) chart(series ...chart.Series) chart.XY {
	spell := func(step float64) string { return t.time(int(math.Round(step))) }
	return chart.XY{X: chart.Axis{Label: cmp.Or(t.Time, "step"), Whole: true, Every: t.Period, Spell: spell}, Y: chart.Axis{Label: t.Target}, Series: series}
}

// extremes thins a long curve to the lowest and the highest point of each stretch, so that no peak is lost.
func extremes(points []chart.Point) (kept []chart.Point) {
	if len(points) <= mostSteps {
		return points
	}
	for stretch := range slices.Chunk(points, 1+2*len(points)/mostSteps) {
		known := slices.DeleteFunc(slices.Clone(stretch), func(p chart.Point) bool { return math.IsNaN(p.Y) })
		if len(known) == 0 {
			known = stretch
		}
		byValue := func(a, b chart.Point) int { return cmp.Compare(a.Y, b.Y) }
		pair := []chart.Point{slices.MinFunc(known, byValue), slices.MaxFunc(known, byValue)}
		slices.SortFunc(pair, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		kept = append(kept, pair...)
	}
	return kept
}

// history returns the curve from a step on, with a sentence for the caption if it is thinned.
func (t timeline) history(from int) (curve chart.Series, note string) {
	curve = chart.Series{Name: "history", Colour: chart.Blue}
	for step := max(from, 0); step < len(t.History); step++ {
		curve.Add(float64(step), t.History[step].Value, "")
	}
	if len(curve.Points) > mostSteps {
		note = fmt.Sprintf(" The %d steps of history are thinned to the highs and lows of each stretch.", len(curve.Points))
	}
	curve.Points = extremes(curve.Points)
	for i, point := range curve.Points {
		curve.Points[i].Tip = tooltip(t.time(int(point.X)), t.Target, point.Y)
	}
	return curve, note
}

// future returns the interval and the forecast, which both start at the last known value.
func (t timeline) future() (band, curve chart.Series) {
	band = chart.Series{Name: fmt.Sprintf("%.0f%% interval", 100*forecast.Coverage), Style: chart.Band, Colour: chart.Orange}
	curve = chart.Series{Name: "forecast", Colour: chart.Vermilion}
	last := len(t.History) - 1
	start := chart.Point{X: float64(last), Y: t.History[last].Value, Low: t.History[last].Value}
	band.Points, curve.Points = []chart.Point{start}, []chart.Point{start}
	for i, p := range t.Forecast {
		band.Points = append(band.Points, chart.Point{X: float64(last + 1 + i), Y: p.Upper, Low: p.Lower})
		curve.Add(float64(last+1+i), p.Value, tooltip(p.Time, "forecast", p.Value, "lower", p.Lower, "upper", p.Upper))
	}
	curve.Points = extremes(curve.Points)
	return band, curve
}

func (t timeline) whole() Figure {
	history, note := t.history(0)
	band, curve := t.future()
	return figure("forecast", "History and forecast", "The outcome should lie in the band nine times in ten."+note, t.chart(history, band, curve)).sized(wide)
}

func (t timeline) ahead() Figure {
	history, note := t.history(len(t.History) - max(2*len(t.Forecast), t.Period, 8))
	band, curve := t.future()
	return figure("forecast-close", "Close up", "The last steps, and those to come."+note, t.chart(history, band, curve))
}

func (t timeline) backtest() Figure {
	tried := chart.Series{Name: "backtest", Colour: chart.Vermilion}
	from := len(t.History)
	for _, path := range t.Backtest.Paths {
		from = min(from, path.Start)
		for i, value := range path.Values[:min(len(path.Values), len(t.History)-path.Start)] {
			step := path.Start + i
			tried.Add(float64(step), value, tooltip(t.time(step), "actual", t.History[step].Value, "forecast", value, "steps ahead", i+1))
		}
		tried.Add(gap, gap, "")
	}
	tried.Points = extremes(tried.Points)
	history, note := t.history(from - (len(t.History)-from)/4 - 1)
	history.Colour = chart.Sky
	return figure("backtest", "Backtest", "Forecasts of the known past, each made from the values before it."+note, t.chart(history, tried)).sized(wide)
}

func (t timeline) errors() Figure {
	bars := chart.Bars{Label: "mean absolute error"}
	for _, score := range t.Backtest.Scores {
		name, colour := present.ForecasterName(t.Result, score.Name), chart.Grey
		if score.Name == t.Used {
			colour = chart.Vermilion
		}
		bars.Bars = append(bars.Bars, chart.Bar{
			Name: name, Value: score.MAE, Text: present.Number(score.MAE), Colour: colour, Tip: tooltip(name, "MAE", score.MAE, "RMSE", score.RMSE),
		})
	}
	return figure("backtest-errors", "Errors in the backtest", "Shorter is better. The coloured one made the forecast.", bars)
}
