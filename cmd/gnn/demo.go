package main

import (
	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/internal/demo"
	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
)

type demonstrating struct {
	*session
	compute model.Compute
	output  struct {
		Data string `json:"data" value:"FOLDER" help:"train nothing, and write the case studies' tables and a few others into this folder"`
		formatFlags
	}
}

func (s *session) demo() *cli.Command {
	d := &demonstrating{session: s}
	return command{
		name: "demo", usage: "train the four case studies, and print each result beside the published one", args: "[som|lvq|backprop|rbf]",
		examples: []string{"gnn demo", "gnn demo rbf", "gnn demo --data samples"},
		flags:    []flagGroup{{"Computing", &d.compute}, {"Output", &d.output}},
		action:   d.run,
	}.build()
}

func (d *demonstrating) run(c *cli.Context) error {
	if d.output.Data != "" {
		return d.writeTables()
	}
	studies, err := demo.Run(c.Context, c.Args().First(), d.compute)
	if err != nil {
		return err
	}
	var sections []present.Section
	for _, study := range studies {
		sections = append(sections, study.Sections()...)
	}
	next := present.Section{Lines: []string{"To get these tables and run the commands yourself: gnn demo --data samples"}}
	return d.show(d.output.formatFlags, map[string]any{"studies": studies}, append(sections, next)...)
}

func (d *demonstrating) writeTables() error {
	names, err := fixtures.Extract(d.output.Data)
	if err != nil {
		return err
	}
	written := present.Section{}
	written.Say("The folder %s now holds %s.", d.output.Data, present.List(names, len(names)))
	return d.show(d.output.formatFlags, map[string]any{"files": names}, written)
}
