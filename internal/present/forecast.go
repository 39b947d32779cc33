package present

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gnn/gnn/model/forecast"
)

// Forecast gives the series, the evidence of the backtest, how the forecast was made, and then the forecast.
func Forecast(r *forecast.Result) []Section {
	sections := []Section{forecastSeries(r), forecastBacktest(r)}
	if r.Skill {
		sections = append(sections, forecastMembers(r))
	}
	return append(sections, forecastPoints(r))
}

func forecastSeries(r *forecast.Result) (s Section) {
	seasons := "no clear seasons"
	if r.Seasonal {
		seasons = fmt.Sprintf("a period of %d", r.Period)
	}
	s.Say("%s from %s to %s in %d steps of %s, with %s.", r.Target, r.History[0].Time, r.History[len(r.History)-1].Time, len(r.History), r.Step, seasons)
	return s
}

func forecastBacktest(r *forecast.Result) Section {
	b := r.Backtest
	s := Section{Title: "Backtest", Header: []string{"", "MAE", "RMSE"}}
	reach := "1 step"
	if b.Horizon > 1 {
		s.Header, reach = append(s.Header, "MAE 1 step ahead"), fmt.Sprintf("up to %d steps", b.Horizon)
	}
	s.Say("%s of %s, from %s on, each made from earlier values alone.", Count(b.Origins, "forecast"), reach, b.From)
	best := r.BestBaseline()
	switch ours, name := b.Scores[0], ForecasterName(r, forecast.Networks); {
	case r.Skill:
		s.Say("The error of the %s is %.0f%% below that of the best baseline, the %s.", name, 100*(1-ours.MAE/best.MAE), best.Name)
	case ours.MAE < best.MAE:
		s.Say("No skill: the lead of the %s over the %s could be chance, so the forecast is the %[2]s.", name, best.Name)
	default:
		s.Say("No skill: the %s did not beat the %s, so the forecast is the %[2]s.", name, best.Name)
	}
	for _, score := range b.Scores {
		s.Add(append([]string{ForecasterName(r, score.Name)}, Numbers(score.MAE, score.RMSE, score.NextMAE)...)[:len(s.Header)]...)
	}
	return s
}

// ForecasterName words the name of a forecaster in the backtest.
func ForecasterName(r *forecast.Result, name forecast.Forecaster) string {
	if name == forecast.Networks && r.Method == "linear" {
		return "linear fits"
	}
	return string(name)
}

func forecastMembers(r *forecast.Result) Section {
	s := Section{Title: "Model", Header: []string{"learns from", "lags", "weight"}}
	of := map[string]string{"none": "", "sqrt": "the square root of ", "log": "the logarithm of "}[r.Transform] + r.Target
	s.Say("An average of linear fits to %s.", of)
	networks := 0.0
	for _, m := range r.Members {
		lags := ranges(m.Lags)
		if m.Smoothed {
			lags = "all, smoothed"
		}
		s.Add(m.Recipe, lags, strconv.FormatFloat(m.Weight, 'f', 2, 64))
		networks += m.Networks
	}
	if networks > 0 {
		kinds := map[string]string{"both": "RBF and MLP", "rbf": "RBF", "mlp": "MLP"}[r.Method]
		s.Say("In %.0f%% of it, %s networks add what the linear fit leaves over.", 100*networks, kinds)
	}
	return s
}

// ranges spells rising numbers, such as "1-3, 12".
func ranges(numbers []int) string {
	if len(numbers) == 0 {
		return "none"
	}
	var parts []string
	for from, i := 0, 0; i < len(numbers); i++ {
		if i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			continue
		}
		part := strconv.Itoa(numbers[from])
		if i > from {
			part += "-" + strconv.Itoa(numbers[i])
		}
		parts, from = append(parts, part), i+1
	}
	return strings.Join(parts, ", ")
}

func forecastPoints(r *forecast.Result) Section {
	s := Section{Title: fmt.Sprintf("Forecast, with a %.0f%% interval", 100*forecast.Coverage), Header: []string{r.Time, r.Target, "lower", "upper"}}
	spell := forecastDigits(r.Forecast[0])
	for _, p := range r.Forecast {
		s.Add(p.Time, spell(p.Value), spell(p.Lower), spell(p.Upper))
	}
	return s
}

// forecastDigits spells numbers finely enough to show the narrowest interval to two or three digits, however high the level.
func forecastDigits(first forecast.Point) func(float64) string {
	width := first.Upper - first.Lower
	if width <= max(1e-9, 1e-13*math.Abs(first.Value)) || width > 1e12 {
		return func(value float64) string { return strconv.FormatFloat(value+0, 'g', 10, 64) }
	}
	decimals := max(0, 2-int(math.Floor(math.Log10(width))))
	return func(value float64) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
}
