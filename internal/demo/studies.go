package demo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/forecast"
	"github.com/gnn/gnn/trainers"
)

func som(ctx context.Context, s *Study) error {
	method := &model.SOM{Preset: "newsom", Grid: "3x1", Schedule: model.Schedule{Epochs: 3000}}
	corrected := &Study{compute: s.compute}
	if err := cmp.Or(s.train(ctx, "hdi-as-published.csv", method, model.Options{}), corrected.train(ctx, "hdi.csv", method, model.Options{})); err != nil {
		return err
	}
	ours, err := s.rowsByUnit()
	if err != nil {
		return err
	}
	rest := s.Data.Rows()
	for i, published := range fixtures.SOM.Clusters {
		s.compare(fmt.Sprintf("rows in cluster %d", i+1), spell(published), spell(ours[i+1]))
		rest -= len(published)
	}
	s.compare("count of the other rows", strconv.Itoa(rest), strconv.Itoa(len(ours[0])))
	mended, err := corrected.rowsByUnit()
	if err != nil {
		return err
	}
	s.remark("Row 19, Madiun, stands alone only because the report typed its spending as 61.8 for 615.8.")
	for _, warning := range s.Model.Training.Warnings {
		s.remark("gnn warns: %s", warning)
	}
	s.remark("The corrected hdi.csv gives {%s}, {%s} and the rest.", spell(mended[1]), spell(mended[2]))
	s.remark("The published clusters are those of the report's program. Its prose says 10,000 epochs, and miscopies row 20 into the first.")
	return nil
}

// rowsByUnit lists the rows, from 1, that each unit of a map of three wins, the busiest unit first.
func (s *Study) rowsByUnit() ([][]int, error) {
	rows := make([][]int, 3)
	err := s.Model.PredictEach(s.Data, func(row int, p *model.Prediction) error {
		rows[p.Unit] = append(rows[p.Unit], row+1)
		return nil
	})
	slices.SortStableFunc(rows, func(a, b []int) int { return len(b) - len(a) })
	return rows, err
}

func lvq(ctx context.Context, s *Study) error {
	method := &model.LVQ{Preset: "newlvq", Prototypes: 4, Schedule: model.Schedule{Epochs: 500, Goal: new(0.01)}}
	if err := s.train(ctx, fixtures.LVQ.Train, method, model.Options{}); err != nil {
		return err
	}
	published, err := fixtures.Table(fixtures.LVQ.Published)
	if err != nil {
		return err
	}
	s.judged = published
	scores, err := s.Model.Evaluate(published)
	if err != nil {
		return err
	}
	agreed := 0
	for k, class := range scores.Classes {
		given := 0
		for _, predicted := range scores.Confusion {
			given += predicted[k]
		}
		s.compare("regions in group "+class.Label, strconv.Itoa(class.Rows), strconv.Itoa(given))
		agreed += scores.Confusion[k][k]
	}
	s.compare("regions in their published group", strconv.Itoa(scores.Rows), strconv.Itoa(agreed))
	s.remark("The result depends on the random order of the rows, which the report does not give. Other orders agree on 26 to 31.")
	return nil
}

func backprop(ctx context.Context, s *Study) error {
	published := fixtures.Backprop
	people, err := s.predictUnemployment(ctx, nil)
	if err != nil {
		return err
	}
	target, epochs := s.Model.Preparation.Targets[0], "not reached"
	if s.Model.Training.Stop == trainers.StopGoal {
		epochs = strconv.Itoa(s.Model.Training.Epochs)
	}
	s.compare(fmt.Sprintf("epochs to an MSE of %g", published.Goal), strconv.Itoa(published.Epochs), epochs)
	s.compare("output for the query", fixed(published.Scaled, 4), fixed(target.Apply(people), 4))
	s.compare("that output in people", fixed(published.People, 0), fixed(people, 0))
	outputs := []float64{target.Apply(people)}
	for seed := 2; seed <= 9; seed++ {
		if people, err = (&Study{compute: s.compute}).predictUnemployment(ctx, &seed); err != nil {
			return err
		}
		outputs = append(outputs, target.Apply(people))
	}
	slices.Sort(outputs)
	s.remark("The starting weights were random and were not published. Seeds 1 to %d give outputs from %.4f to %.4f, with a median of %.4f.",
		len(outputs), outputs[0], outputs[len(outputs)-1], outputs[len(outputs)/2])
	s.remark("The report's last figure is off: by its own scaling, %.4f is %.0f people, not %.0f.",
		published.Scaled, target.Restore(published.Scaled), published.People)
	s.remark("So its result is not as near as it seems to the statistics office's own prediction, %.0f.", published.Office)
	return nil
}

// predictUnemployment trains the 7-10-1 network, and returns its answer to the report's query.
func (s *Study) predictUnemployment(ctx context.Context, seed *int) (float64, error) {
	method := &model.MLP{
		Preset: "newff", Hidden: []int{10}, Activation: "logsig", Output: "logsig", Trainer: "gd",
		Schedule: model.Schedule{Rate: 0.2, Epochs: 20000, Goal: new(fixtures.Backprop.Goal)},
	}
	if err := s.train(ctx, "unemployment.csv", method, model.Options{Scale: "0.1:0.9", Seed: seed}); err != nil {
		return 0, err
	}
	query, err := fixtures.Table("unemployment-query.csv")
	if err != nil {
		return 0, err
	}
	answers, err := s.Model.Predict(query)
	if err != nil {
		return 0, err
	}
	return answers[0].Values[0], nil
}

func rbf(ctx context.Context, s *Study) error {
	published := fixtures.RBF
	if err := s.train(ctx, "inflation.csv", &model.RBF{Preset: "newrb"}, model.Options{}); err != nil {
		return err
	}
	network := s.Model.Network.(*model.RBFNetwork)
	for _, neurons := range slices.Sorted(maps.Keys(published.MSE)) {
		s.compare(fmt.Sprintf("MSE with %d neurons", neurons), fmt.Sprintf("%.6g", published.MSE[neurons]), fmt.Sprintf("%.6g", network.Curve[neurons]))
	}
	var centres []int
	agreed := 0
	for i, centre := range network.Centres(s.Model.Preparation) {
		if centres = append(centres, int(centre[0])); centres[i] == published.Centres[i] {
			agreed++
		}
	}
	s.compare("first centres (months)", spell(published.Centres[:8]), spell(centres[:8]))
	s.compare("centres in the published order", strconv.Itoa(len(published.Centres)), strconv.Itoa(agreed))
	weights, _, _ := network.OutputWeights(s.Model.Preparation)
	for i, weight := range published.Weights[:3] {
		s.compare(fmt.Sprintf("weight %d", i+1), fixed(weight, 4), fixed(weights[i][0], 4))
	}
	var month77 model.Prediction
	if err := s.Model.PredictRow([]float64{77}, &month77); err != nil {
		return err
	}
	s.compare("month 77, from that interpolation", fixed(published.Month77, 6)+"*", fixed(month77.Values[0], 6))
	s.remark("* The report does not print this figure: it is what an independent implementation of its network gives.")
	s.remark("It is no real forecast: the network has more unknowns than months, and other weights that fit as well give other values.")
	return s.forecastNextMonth(ctx)
}

func (s *Study) forecastNextMonth(ctx context.Context) (err error) {
	if s.Forecast, err = forecast.Table(ctx, s.Data, forecast.Options{Horizon: 1, Compute: s.compute}); err != nil {
		return err
	}
	next := s.Forecast.Forecast[0]
	s.compare("month 77, from gnn forecast", "", fmt.Sprintf("%.2f (90%%: %.2f to %.2f)", next.Value, next.Lower, next.Upper))
	if s.Forecast.Skill {
		s.remark("gnn forecast inflation.csv --horizon 1 gives a real one, which beat the naive forecasts in a backtest.")
	} else {
		s.remark("gnn forecast inflation.csv --horizon 1 finds that no network clearly beats the naive forecasts, and uses the %s.", s.Forecast.Used)
	}
	return nil
}

func fixed(value float64, decimals int) string { return strconv.FormatFloat(value, 'f', decimals, 64) }

func spell(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }
