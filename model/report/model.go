package report

import (
	"cmp"
	"path/filepath"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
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
	page, err := s.page(t.Name, nil)
	if err == nil {
		page.Warnings = record.Warnings
	}
	return page, err
}

// Model reports on a model and on how it does on the rows of t, which need their targets unless the model is a map.
func Model(m *model.Model, t *table.Table) (*Page, error) {
	scores, err := m.Evaluate(t)
	if err != nil {
		return nil, err
	}
	warnings, err := m.Warnings(t, scores)
	if err != nil {
		return nil, err
	}
	s := &subject{Model: m, sets: []*rows{{name: "rows", table: t, scores: scores}}}
	page, err := s.page(t.Name, present.Scores(present.NamedScores{Name: present.Count(scores.Rows, "row"), Scores: scores}))
	if err == nil {
		page.Warnings = warnings
	}
	return page, err
}

// subject is a model with the rows that its figures show.
type subject struct {
	*model.Model
	sets []*rows // training and validation, or one table
}

// judged returns the rows that say most about new data.
func (s *subject) judged() *rows { return s.sets[len(s.sets)-1] }

func (s *subject) page(data string, scores []Section) (*Page, error) {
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
		Title:   titled(present.Kind(s.Model), data),
		Summary: present.Headline(s.Model, s.judged().scores, s.judged().name),
	}
	if trainedOn := s.Training.Data; trainedOn != "" {
		page.Commands = []string{present.Command(append([]string{"gnn", "train", s.Method.Name(), trainedOn}, s.Flags()...)...)}
	}
	page.add(parts...)
	page.add(
		Part{Title: titled("Scores", data), Sections: scores},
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
		results.Figures = append(answers, s.lossCurves()...)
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
