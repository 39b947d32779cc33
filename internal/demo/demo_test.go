package demo

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/trainers"
)

func TestStudiesGiveThePublishedResults(t *testing.T) {
	studies, err := Run(t.Context(), "", model.Compute{})
	if err != nil {
		t.Fatal(err)
	}
	som, lvq, backprop, rbf := studies[0], studies[1], studies[2], studies[3]
	for _, c := range slices.Concat(som.Comparisons, rbf.Comparisons) {
		if c.Published != "" && c.Ours != strings.TrimSuffix(c.Published, "*") {
			t.Errorf("%+v", c)
		}
	}
	if agreed, _ := strconv.Atoi(lvq.Comparisons[len(lvq.Comparisons)-1].Ours); agreed < 26 {
		t.Errorf("LVQ agrees on %d regions", agreed)
	}
	if backprop.Model.Training.Stop != trainers.StopGoal {
		t.Errorf("backpropagation stopped for %s", backprop.Model.Training.Stop)
	}
	for study, want := range map[*Study]string{som: "Madiun", backprop: "1369648 people", rbf: "gnn forecast"} {
		if !strings.Contains(strings.Join(study.Remarks, " "), want) {
			t.Errorf("the remarks on %s lack %q", study.Name, want)
		}
	}
}

// Over 60 seeds, an independent implementation reached the goal 58 times, after a median of 8,000 epochs,
// and gave 0.086 to 0.115 in eight runs of ten.
func TestBackpropVariesAsAnIndependentImplementationDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("trains 60 networks")
	}
	var epochs []int
	reached, usual := 0, 0
	for seed := range 60 {
		s := &Study{}
		people, err := s.predictUnemployment(t.Context(), &seed)
		if err != nil {
			t.Fatal(err)
		}
		if epochs = append(epochs, s.Model.Training.Epochs); s.Model.Training.Loss <= fixtures.Backprop.Goal {
			reached++
		}
		if output := s.Model.Preparation.Targets[0].Apply(people); output >= 0.086 && output <= 0.115 {
			usual++
		}
	}
	slices.Sort(epochs)
	if median := epochs[30]; reached < 54 || median < 6000 || median > 10000 || usual < 40 {
		t.Errorf("%d runs reached the goal, after a median of %d epochs, and %d gave a usual output", reached, median, usual)
	}
}
