package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report"
)

var methodHelp = []struct {
	method   model.Method
	usage    string
	examples []string
}{
	{&model.MLP{}, "a backpropagation network (multilayer perceptron)", []string{
		"gnn train mlp iris.csv",
		"gnn train mlp houses.xlsx --target price --hidden 10 --trainer lm -o houses.gnn",
	}},
	{&model.RBF{}, "a radial basis network", []string{
		"gnn train rbf iris.csv",
		"gnn train rbf inflation.csv --preset newrb --neurons 25",
	}},
	{&model.SOM{}, "a self-organising map", []string{
		"gnn train som hdi.csv",
		"gnn train som iris.csv --target Species --grid 8x6 --clusters 3",
	}},
	{&model.LVQ{}, "a learning vector quantizer", []string{
		"gnn train lvq iris.csv",
		"gnn train lvq iris.csv --trainer gmlvq --prototypes 3",
	}},
}

func (s *session) train() *cli.Command {
	train := &cli.Command{
		Name: "train", Usage: "train a network on a table, print a summary and save the model", ArgsUsage: "DATA",
		Description: examples("gnn train mlp iris.csv", "gnn train som hdi.csv --grid 3x1", "gnn train rbf --help"),
		Action:      chooseCommand, OnUsageError: usageError,
	}
	for _, help := range methodHelp {
		method := model.CopyMethod(help.method)
		fit, history := &fitting{session: s}, &historyFile{}
		train.Subcommands = append(train.Subcommands, command{
			name: method.Name(), usage: help.usage, args: "DATA", examples: help.examples,
			flags: append(fit.flags(), flagGroup{"Output", history}, flagGroup{"Network and training", method}), special: fit.special(),
			action: func(c *cli.Context) error { return fit.train(c, method, history) },
		}.build())
	}
	return train
}

func (f *fitting) train(c *cli.Context, method model.Method, history *historyFile) error {
	others := []output{{"the model", cmp.Or(f.output.Path, freeName(c.Args().First(), ".gnn"))}, {"--report", f.report.Path}, {"--figures", f.report.Folder}}
	if err := (output{"--history", history.Path}).check(others, append(filesRead(method), c.Args().First(), f.validationPath)...); err != nil {
		return err
	}
	t, err := f.start(c.Args().First(), method)
	if err != nil {
		return err
	}
	bar := f.startProgress(lossLabel)
	f.options.Progress, f.options.Warn = history.recording(bar.update), bar.warn
	ctx := f.interrupts.gently(c.Context)
	m, err := model.Train(ctx, t, method, f.options)
	bar.finish()
	if err != nil {
		return err
	}
	next := f.remake(m)
	if ctx.Err() != nil { // the model's settings may be a stopgap's
		next = nextCommand{"To train it to the end", f.args}
	} else if mlp, isMLP := method.(*model.MLP); isMLP && mlp.Resume != "" && resolved(mlp.Resume) == resolved(f.modelPath()) {
		next.purpose = "To train it further in the same way"
	}
	page := func() (*report.Page, error) { return report.Training(m, t, f.options.ValidationTable) }
	return cmp.Or(f.finish(ctx, m, nil, present.Training(m), next), history.save(m.Training.Result), f.writeReport(f.report, page))
}
