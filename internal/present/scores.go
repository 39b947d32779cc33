package present

import (
	"slices"
	"strconv"

	"github.com/gnn/gnn/model"
)

// NamedScores are the scores of one set of rows.
type NamedScores struct {
	Name string
	model.Scores
}

// Scores sets the scores of each set of rows beside the trivial baseline. The last set is also given class by class.
func Scores(sets ...NamedScores) []Section {
	all := Section{Title: "Scores", Header: []string{""}}
	for i, set := range sets {
		all.Header = append(all.Header, set.Name)
		for k, row := range scoreRows(set.Scores) {
			if i == 0 {
				all.Add(row...)
			} else if k < len(all.Rows) {
				all.Rows[k] = append(all.Rows[k], row[1])
			}
		}
	}
	last := sets[len(sets)-1]
	switch {
	case last.ClassScores != nil:
		return []Section{all, classScores(last)}
	case last.NumberScores != nil && last.Targets != nil:
		return []Section{all, targetScores(last)}
	}
	return []Section{all}
}

func scoreRows(s model.Scores) (rows [][]string) {
	if s.MapScores != nil {
		rows = [][]string{{"quantization error", Number(s.QuantizationError)}, {"topographic error", Share(s.TopographicError)}}
	}
	if s.ClassScores != nil {
		rows = append(rows, []string{"accuracy", Share(s.Accuracy)}, []string{"baseline: the commonest class", Share(s.BaselineAccuracy)})
	}
	if s.NumberScores != nil {
		rows = append(rows, [][]string{
			{"R²", Number(s.R2)}, {"MSE", Number(s.MSE)}, {"MAE", Number(s.MAE)}, {"RMSE", Number(s.RMSE)},
			{"baseline: RMSE of the mean", Number(s.BaselineRMSE)},
		}...)
	}
	return rows
}

func classScores(set NamedScores) Section {
	s := Section{Title: "Classes (" + set.Name + ")", Header: []string{"class", "rows", "precision", "recall"}}
	classes := set.Classes
	if len(classes) > rowsShown {
		classes = slices.Clone(classes)
		slices.SortStableFunc(classes, func(a, b model.ClassScore) int { return b.Rows - a.Rows })
		s.Say("The %d largest of %d.", rowsShown, len(classes))
		classes = classes[:rowsShown]
	}
	for _, class := range classes {
		if class.Rows == 0 {
			s.Add(class.Label, "0", "-", "-")
		} else {
			s.Add(class.Label, strconv.Itoa(class.Rows), Share(class.Precision), Share(class.Recall))
		}
	}
	if set.Unknown > 0 {
		s.Say("Counted as wrong: %s of classes that training did not see.", Count(set.Unknown, "row"))
	}
	return s
}

func targetScores(set NamedScores) Section {
	s := Section{Title: "Targets (" + set.Name + ")", Header: []string{"target", "R²", "MAE", "RMSE", "baseline RMSE"}}
	for _, target := range set.Targets {
		s.Add(append([]string{target.Name}, Numbers(target.R2, target.MAE, target.RMSE, target.BaselineRMSE)...)...)
	}
	return s
}

// Confusion tabulates the rows by their actual and their predicted class.
func Confusion(scores *model.ClassScores) Section {
	s := Section{Title: "Confusion matrix (a row for each actual class, a column for each predicted one)"}
	if len(scores.Classes) > rowsShown {
		s.Say("Too large to show, with %d classes: --json gives it.", len(scores.Classes))
		return s
	}
	s.Header = []string{""}
	for k, class := range scores.Classes {
		s.Header = append(s.Header, class.Label)
		row := []string{class.Label}
		for _, count := range scores.Confusion[k] {
			row = append(row, strconv.Itoa(count))
		}
		s.Add(row...)
	}
	return s
}
