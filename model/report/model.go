package report

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report/internal/chart"
	"github.com/gnn/gnn/table"
)

// Training reports on a model that has just been trained on t, and keeps its training and validation rows apart.
// If the validation rows came from a table of their own, that is validation; else it is nil.
func Training(m *model.Model, t, validation *table.Table) (*Page, error) {
	record := m.Training
	s := &subject{Model: m, sets: []*rows{{name: "training rows", table: t, chosen: record.TrainRows, scores: record.Train}}}
	if record.Validation != nil && (validation != nil || record.HeldRows != nil) {
		held := &rows{name: "validation rows", table: cmp.Or(validation, t), chosen: record.HeldRows, scores: *record.Validation}
		s.sets = append(s.sets, held)
	}
	if record.Train.MapScores == nil {
		s.crossValidated = record.CrossValidation
	}
	return s.page(t.Name, record.Warnings, Part{})
}

// Model reports on a model and on how it does on the rows of t, which need their targets unless the model is a map.
// The page also shows the importance of the inputs, if that is given.
func Model(m *model.Model, t *table.Table, importance ...model.Importance) (*Page, error) {
	scores, err := m.Evaluate(t)
	if err != nil {
		return nil, err
	}
	warnings, err := m.Warnings(t, scores)
	if err != nil {
		return nil, err
	}
	s := &subject{Model: m, sets: []*rows{{name: "rows", table: t, scores: scores}}}
	scored := Part{Title: titled("Scores", t.Name), Sections: present.Scores(present.NamedScores{Name: present.Count(scores.Rows, "row"), Scores: scores})}
	if importance != nil {
		scored.Figures = []Figure{importanceFigure(importance, present.Importance(importance, scores).Title)}
	}
	return s.page(t.Name, warnings, scored)
}

func importanceFigure(inputs []model.Importance, title string) Figure {
	bars := chart.Bars{Label: "fall in the score"}
	for _, input := range inputs[:min(len(inputs), 15)] {
		drop := present.Share(input.Drop)
		bars.Bars = append(bars.Bars, chart.Bar{
			Name: input.Input, Value: input.Drop, Text: drop, Colour: chart.Blue, Tip: tooltip(input.Input, "fall", drop+" ± "+present.Share(input.Spread)),
		})
	}
	return figure("importance", title, strings.TrimSpace(cutNote(len(bars.Bars), len(inputs), "inputs, these %d matter most")), bars).sized(wide)
}

// subject is a model with the rows that its figures show.
type subject struct {
	*model.Model
	sets           []*rows       // training and validation, or one table
	crossValidated *model.Scores // or nil
}

// judged returns the rows that say most about new data.
func (s *subject) judged() *rows { return s.sets[len(s.sets)-1] }

// verdict returns the scores that say most about new data. If they come from cross-validation, they have no rows with them.
func (s *subject) verdict() *rows {
	if s.crossValidated != nil {
		return &rows{name: "cross-validated rows", scores: *s.crossValidated}
	}
	return s.judged()
}

func (s *subject) page(data string, warnings []string, scored Part) (*Page, error) {
	for _, set := range s.sets {
		if err := set.sample(s.Model); err != nil {
			return nil, err
		}
	}
	parts, err := s.networkParts()
	if err != nil {
		return nil, err
	}
	page := &Page{
		Title:    titled(present.Kind(s.Model), data),
		Summary:  present.Headline(s.Model, s.verdict().scores, s.verdict().name),
		Warnings: warnings,
	}
	if trainedOn := s.Training.Data; trainedOn != "" {
		page.Commands = []string{present.Command(append([]string{"gnn", "train", s.Method.Name(), trainedOn}, s.Flags()...)...)}
	}
	page.add(parts...)
	page.add(
		scored,
		Part{Title: "Training", Sections: present.Training(s.Model)},
		Part{Title: "Preparation, settings and weights", Sections: present.Internals(s.Model), Folded: true},
	)
	return page, nil
}

// titled names what was done, and on which file. It leaves out the folders, since a page is passed around.
func titled(what, data string) string {
	if data == "" {
		return what
	}
	return what + " on " + filepath.Base(data)
}

func (s *subject) networkParts() ([]Part, error) {
	answers, err := s.answerFigures()
	if err != nil {
		return nil, err
	}
	results := Part{Title: "Results", Figures: answers}
	switch network := s.Network.(type) {
	case *model.SOMNetwork:
		parts, err := s.mapParts(network)
		return append(parts, results), err
	case *model.LVQNetwork:
		prototypes, err := s.prototypeFigures(network)
		return []Part{{Title: "The prototypes", Figures: append(prototypes, s.lossCurves()...)}, results}, err
	case *model.MLPNetwork:
		return []Part{results, {Title: "The network", Figures: append(s.perceptronDiagram(network), s.lossCurves()...)}}, nil
	case *model.RBFNetwork:
		return []Part{results, {Title: "The network", Figures: s.radialFigures(network)}}, nil
	}
	return []Part{results}, nil
}

// answerFigures set the predictions beside the targets, if there are any.
func (s *subject) answerFigures() ([]Figure, error) {
	switch scores := s.judged().scores; {
	case scores.NumberScores != nil:
		return s.numberFigures()
	case scores.ClassScores != nil:
		return s.classFigures()
	}
	return nil, nil
}
