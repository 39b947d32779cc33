package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model/report"
	"github.com/gnn/gnn/model/selection"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// searching is what tune and compare share.
type searching struct {
	fitting
	search selection.Search
}

func (s *searching) flags() []flagGroup {
	return append(s.fitting.flags(), flagGroup{"Cross-validation", &s.search})
}

func (s *searching) run(c *cli.Context, search func(context.Context, *table.Table) (*selection.Result, error)) error {
	t, err := s.start(c.Args().First())
	if err != nil {
		return err
	}
	bar := s.startProgress(func(status trainers.Status) string {
		if status.Loss == 0 {
			return "fits"
		}
		return "training the winner, " + lossLabel(status)
	})
	s.search.Progress = func(done, most int) { bar.update(trainers.Status{Epoch: done, Epochs: most}) }
	s.options.Progress, s.options.Warn = bar.update, bar.warn
	ctx := s.interrupts.gently(c.Context)
	result, err := search(ctx, t)
	bar.finish()
	if err != nil {
		return err
	}
	m := result.Model
	extra := map[string]any{"search": result, "search_seconds": result.Duration.Seconds()}
	if s.options.ValidationTable == nil {
		extra["validation"] = m.Training.CrossValidation // a share of the table would have had a say in the choice
	}
	next := s.remake(m)
	if !result.Refitted || ctx.Err() != nil {
		next.purpose = "To train one like it to the end"
	}
	page := func() (*report.Page, error) { return report.Ranking(result, t, s.options.ValidationTable) }
	return cmp.Or(s.finish(ctx, m, extra, slices.Concat(present.Selection(result), present.Training(m)), next), s.writeReport(s.report, page))
}
