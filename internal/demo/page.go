package demo

import (
	"slices"

	"github.com/gnn/gnn/model/report"
)

// Page shows the studies one after another, each with the figures that tell most about it.
func Page(studies []*Study) (*report.Page, error) {
	page := &report.Page{
		Title:   "Case studies",
		Summary: "The four classic networks, trained on their case studies, with each result beside the published one.",
	}
	for _, study := range studies {
		own, err := study.page()
		if err != nil {
			return nil, err
		}
		figures := slices.DeleteFunc(own.Figures(), func(f report.Figure) bool { return !slices.Contains(study.figures, f.Name) })
		for i := range figures {
			figures[i].Name = study.Name + "-" + figures[i].Name
		}
		sections := study.Sections()
		sections[0].Title, sections[0].Lines, sections[1].Title = "Beside the published result", nil, "Remarks"
		page.Parts = append(page.Parts, report.Part{Title: study.Title, Summary: own.Summary, Command: study.Command, Figures: figures, Sections: sections})
		if len(studies) == 1 {
			page.Summary, page.Parts[0].Summary = own.Summary, ""
		}
	}
	return page, nil
}

func (s *Study) page() (*report.Page, error) {
	if s.judged != nil {
		return report.Model(s.Model, s.judged)
	}
	return report.Training(s.Model, s.Data, nil)
}
