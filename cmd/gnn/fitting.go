package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// fitting is the beginning and the end of every command that makes a model from a table.
type fitting struct {
	*session
	options model.Options
	reading readingFlags
	output  struct {
		Path string `json:"out" alias:"o" value:"PATH" help:"where to save the model (default: a free name made from the data's)"`
		formatFlags
	}
	report                   reportFlags
	dataPath, validationPath string
}

func (f *fitting) flags() []flagGroup {
	return []flagGroup{{"Data and computing", &f.options}, f.reading.group(), {"Output", &f.output}, f.report.group()}
}

func (f *fitting) special() map[string]func(string) error {
	return map[string]func(string) error{"validation": func(text string) error {
		if _, err := strconv.ParseFloat(text, 64); err != nil && (exists(text) || strings.Trim(text, "0123456789.,%/") != "") {
			f.validationPath = text
			return nil
		}
		fraction, _ := settings.Find(&f.options, "validation")
		return fraction.Set(text)
	}}
}

// start refuses an output path that would fail or destroy an input, and then reads the tables.
func (f *fitting) start(dataPath string, groups ...any) (*table.Table, error) {
	f.dataPath = dataPath
	inputs := append(filesRead(groups...), dataPath, f.validationPath)
	saved := output{"the model", f.modelPath()}
	if err := cmp.Or(saved.check(nil, withoutResumed(inputs, groups)...), f.report.check([]output{saved}, inputs...)); err != nil {
		return nil, err
	}
	return f.readTables(dataPath)
}

// withoutResumed lets a model be updated in place: it is read whole, and only a whole one replaces it.
func withoutResumed(inputs []string, groups []any) []string {
	for _, group := range groups {
		if mlp, ok := group.(*model.MLP); ok && mlp.Resume != "" {
			at := slices.Index(inputs, mlp.Resume)
			return slices.Concat(inputs[:at], inputs[at+1:])
		}
	}
	return inputs
}

// readTables returns the table of data, and puts any of validation rows in the options.
func (f *fitting) readTables(dataPath string) (*table.Table, error) {
	if f.validationPath != "" && resolved(f.validationPath) == resolved(dataPath) {
		f.warn("--validation names the training rows themselves, so its scores and intervals say nothing about new rows")
	}
	reading := f.reading.options(f.options.Threads)
	t, err := f.readTable(dataPath, reading)
	if err != nil {
		return nil, err
	}
	for _, names := range []*[]string{&f.options.Target, &f.options.Inputs, &f.options.ID, &f.options.Ignore} {
		*names = rejoinNames(t, *names)
	}
	if f.validationPath != "" {
		f.options.ValidationTable, err = f.readTable(f.validationPath, reading)
	}
	return t, err
}

func (f *fitting) modelPath() string { return cmp.Or(f.output.Path, freeName(f.dataPath, ".gnn")) }

// flagsOf returns the flags of gnn train that make the model again.
func (f *fitting) flagsOf(m *model.Model) []string {
	flags := slices.Concat(m.Flags(), settings.Flags(f.reading))
	if f.validationPath != "" {
		flags = append(flags, "--validation", f.validationPath)
	}
	return flags
}

// nextCommand is the command that ends a summary, and what it is good for.
type nextCommand struct {
	purpose string
	args    []string
}

func (f *fitting) remake(m *model.Model) nextCommand {
	dataPath := f.dataPath
	if dataPath != "-" && strings.HasPrefix(dataPath, "-") {
		dataPath = "./" + dataPath
	}
	return nextCommand{"To make it again", append([]string{"train", m.Method.Name(), dataPath}, f.flagsOf(m)...)}
}

// finish saves the model and prints the sections, or the summary as JSON with the extra keys.
func (f *fitting) finish(ctx context.Context, m *model.Model, extra map[string]any, sections []present.Section, next nextCommand) error {
	path := f.modelPath()
	if err := m.Save(path); err != nil {
		return err
	}
	summary := modelJSON(m)
	maps.Copy(summary, map[string]any{
		"model": path, "flags": f.flagsOf(m), "train_seconds": m.Training.Duration.Seconds(),
		"notes": orEmpty(m.Training.Notes), "warnings": orEmpty(m.Training.Warnings),
	})
	if m.Training.Analysis > 0 {
		summary["analysis_seconds"] = m.Training.Analysis.Seconds()
	}
	maps.Copy(summary, extra)
	ending := present.Section{}
	ending.Say("Saved the model as %s. %s:", path, next.purpose)
	ending.Say("  gnn %s", present.Command(next.args...))
	if err := f.show(f.output.formatFlags, summary, append(sections, ending)...); err != nil || ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("%w: the best model so far is saved as %s", ctx.Err(), path)
}

// modelJSON holds the keys that the summary of training and inspect share.
func modelJSON(m *model.Model) map[string]any {
	p, record := m.Preparation, m.Training
	object := map[string]any{
		"method": m.Method.Name(), "architecture": m.Network.Architecture(), "settings": m.Method,
		"rows": record.Rows, "inputs": table.FeatureNames(p.Inputs), "targets": table.FeatureNames(p.Targets), "ids": orEmpty(p.IDs),
		"epochs": record.Epochs, "stop": record.Stop, "loss": record.Loss, "train": record.Train, "validation": record.Validation,
	}
	if record.CrossValidation != nil {
		object["cross_validation"] = record.CrossValidation
	}
	if p.Task != "" {
		object["task"] = p.Task
	}
	maps.Copy(object, m.Findings())
	return object
}
