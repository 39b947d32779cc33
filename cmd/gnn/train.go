package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/present"
	"github.com/gnn/gnn/model/report"
)

func (s *session) train() *cli.Command {
	train := &cli.Command{
		Name:         "train",
		Usage:        "train a network on a table, print a summary and save the model",
		ArgsUsage:    "DATA",
		Description:  examples("gnn train mlp iris.csv", "gnn train som hdi.csv --grid 3x1", "gnn train rbf --help"),
		Action:       needSubcommand,
		OnUsageError: usageError,
	}
	for _, kind := range model.Kinds() {
		method := kind.New()
		fit, history := &fitting{session: s}, &historyFile{}
		own := []flagGroup{{"Output", history}, fit.traceFlags(), {"Network and training", method}}
		train.Subcommands = append(train.Subcommands, command{
			name:     method.Name(),
			usage:    kind.Summary,
			args:     "DATA",
			examples: kind.Examples,
			flags:    append(fit.flags(), own...),
			parsers:  fit.parsers(),
			action:   func(c *cli.Context) error { return fit.train(c, method, history) },
		}.build())
	}
	return train
}

func (f *fitting) train(c *cli.Context, method model.Method, history *historyFile) error {
	t, err := f.start(c.Args().First(), settings.InputFiles(method), output{"--history", history.Path})
	if err != nil {
		return err
	}
	if err := f.loadFiles(method); err != nil {
		return err
	}
	bar := f.startProgress(lossLabel)
	f.options.Progress, f.options.Warn = history.recording(bar.epochReporter()), bar.warn
	ctx := f.interrupts.cancelOnInterrupt(c.Context)
	m, err := model.Train(ctx, t, method, f.options)
	bar.finish()
	if err != nil {
		return err
	}
	next := f.remake(m)
	mlp, isMLP := method.(*model.MLP)
	switch {
	case ctx.Err() != nil: // an interrupted model may be a quick fallback, with other settings than were asked for
		next = nextCommand{"To train it to the end", f.args}
	case isMLP && samePath(mlp.ResumeFile, f.output.Path):
		next.purpose = "To train it further in the same way"
	}
	extra := map[string]any{}
	if m.Training.Trace != nil {
		extra["trace"] = m.Training.Trace
	}
	// Each file is written even if an earlier one could not be.
	finishErr := f.finish(ctx, m, extra, append(present.Trace(m.Training.Trace), present.Training(m)...), next)
	resultsErr := f.saveResults(m, t, present.ScoreTable(present.ScoreSets(m), f.scoreTable.forScripts()))
	historyErr := f.saveHistory(history, m.Training.Result)
	reportErr := f.writeReport(f.report, func() (*report.Page, error) {
		return report.Training(m, t, f.options.ValidationTable)
	})
	return cmp.Or(finishErr, resultsErr, historyErr, reportErr)
}
