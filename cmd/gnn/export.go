package main

import (
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/export"
	"github.com/gnn/gnn/table"
)

type exporting struct {
	*session
	To   export.Format `json:"to" oneof:"onnx|c|matlab=octave=m" help:"the format (default: by the ending of the file's name)"`
	Path string        `json:"out" alias:"o" value:"PATH" help:"the file to write, or - for standard output (default: a free name made from the model's)"`
	formatFlags
}

func (s *session) export() *cli.Command {
	e := &exporting{session: s}
	return command{
		name: "export", usage: "write a model, with its preparation, for use without gnn", args: "MODEL",
		examples: []string{"gnn export iris.gnn --to onnx -o iris.onnx", "gnn export iris.gnn --to matlab -o species.m"},
		flags:    []flagGroup{{"Output", e}},
		action:   e.run,
	}.build()
}

func (e *exporting) run(c *cli.Context) error {
	modelPath := c.Args().First()
	name, err := e.settle(modelPath)
	if err != nil {
		return err
	}
	m, err := model.Load(modelPath)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return export.Write(w, m, e.To, name) }
	if e.Path == "-" {
		return write(e.stdout)
	}
	if err := safefile.Check(e.Path, modelPath); err != nil {
		return err
	}
	if err := safefile.Write(e.Path, write); err != nil {
		return err
	}
	inputs := table.FeatureNames(m.Preparation.Inputs)
	done := present.Section{}
	done.Say("Exported the model as %s. It takes, in this order: %s.", e.Path, present.List(inputs, 20))
	return e.show(e.formatFlags, map[string]any{"file": e.Path, "format": e.To, "name": name, "inputs": inputs}, done)
}

// settle fills in the format and the path from each other, and returns the name of the function.
func (e *exporting) settle(modelPath string) (name string, err error) {
	for _, format := range []export.Format{export.ONNX, export.C, export.MATLAB} {
		if e.To == "" && filepath.Ext(e.Path) == format.Extension() {
			e.To = format
		}
	}
	if e.To == "" {
		return "", settings.Errorf("say which format to write, with --to onnx, --to c or --to matlab")
	}
	if e.Path == "-" {
		return export.Identifier(stem(modelPath)), settings.Unused(e, "-o -", "json")
	}
	if e.Path == "" {
		e.Path = freeName(export.Identifier(stem(modelPath)), e.To.Extension())
	}
	if name = export.Identifier(stem(e.Path)); e.To == export.MATLAB && name != stem(e.Path) {
		return "", settings.Errorf("MATLAB calls a function by its file's name, and cannot call %s: use %s.m", filepath.Base(e.Path), name)
	}
	return name, nil
}
