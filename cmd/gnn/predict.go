package main

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

type predicting struct {
	*session
	compute  model.Compute
	reading  readingFlags
	interval intervalFlags
	output   struct {
		Path string `json:"out" alias:"o" value:"PATH" help:"the file to write (default: standard output)"`
		Fill bool   `json:"fill" help:"for a map: also print the inputs, with each blank filled from the row's unit"`
		formatFlags
	}

	model   *model.Model
	review  table.Review
	margins []float64   // under --interval, for each target
	typical [][]float64 // under --fill, the row that each unit stands for
}

func (s *session) predict() *cli.Command {
	p := &predicting{session: s}
	return command{
		name: "predict", usage: "print a prediction for each row, as CSV", args: "MODEL DATA",
		examples: []string{"gnn predict iris.gnn new-flowers.csv", "gnn predict houses.gnn for-sale.csv --interval 0.9", "gnn predict map.gnn regions.xlsx -o clusters.csv"},
		flags:    []flagGroup{{"Computing", &p.compute}, p.reading.group(), {"Output", &p.output}, {"Output", &p.interval}},
		action:   p.run,
	}.build()
}

func (p *predicting) run(c *cli.Context) (err error) {
	modelPath, dataPath := c.Args().Get(0), c.Args().Get(1)
	if p.model, err = loadModel(modelPath, p.compute); err != nil {
		return err
	}
	if err := cmp.Or(p.prepareFill(), p.prepareIntervals()); err != nil {
		return err
	}
	data, name, err := p.open(dataPath)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	write := func(w io.Writer) error { return p.stream(data, name, w) }
	if p.output.Path == "" || p.output.Path == "-" {
		return write(p.stdout)
	}
	if err := safefile.Check(p.output.Path, modelPath, dataPath, p.interval.Calibration); err != nil {
		return err
	}
	return safefile.Write(p.output.Path, write)
}

// stream predicts a chunk of rows at a time, so that memory does not grow with the file.
func (p *predicting) stream(data io.Reader, name string, w io.Writer) error {
	out := newRecords(w, p.output.JSON, "predictions")
	fields := p.fields()
	var notes []string
	for chunk, err := range table.Stream(data, name, p.reading.options(p.compute.Threads), p.model.Preparation) {
		if err == nil {
			notes = chunk.Notes // each chunk's cover the file so far
			err = p.writeChunk(chunk, fields, out)
		}
		if err != nil {
			return err
		}
	}
	warnings := p.review.Warnings()
	err := out.close(warnings)
	p.tellAll(notes, warnings)
	return err
}

func (p *predicting) writeChunk(chunk *table.Table, fields []field, out records) error {
	chunk, err := p.model.Preparation.Match(chunk)
	if err != nil {
		return err
	}
	if err := p.model.Preparation.Review(chunk, &p.review); err != nil {
		return err
	}
	fields = joinFields(append(idFields(chunk, p.model.Preparation.IDs), p.filledFields(chunk)...), fields)
	out.name(fields)
	return p.model.PredictEach(chunk, func(row int, prediction *model.Prediction) error {
		for _, f := range fields {
			f.write(out, row, prediction)
		}
		return out.EndRow()
	})
}

// field is one column of the output.
type field struct {
	name  string
	write func(out records, row int, p *model.Prediction)
}

// joinFields puts the copied columns before the predicted ones. Scripts rely on the names of the latter,
// so a copied column that has one of them is renamed.
func joinFields(copied, predicted []field) []field {
	all := slices.Concat(copied, predicted)
	has := func(fields []field, name string) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
	}
	for i, f := range copied {
		if has(predicted, f.name) {
			for has(all, f.name) {
				f.name = "input_" + f.name
			}
			all[i] = f
		}
	}
	return all
}

// idFields copies those of the model's ID columns that the table has.
func idFields(t *table.Table, ids []string) (fields []field) {
	for _, name := range ids {
		if column, err := t.Column(name); err == nil {
			fields = append(fields, field{name, func(out records, row int, _ *model.Prediction) { out.Text(column.Text(row)) }})
		}
	}
	return fields
}

// placed returns value, or NaN for a row that is all blank and so has no place on a map.
func placed(p *model.Prediction, value float64) float64 {
	if p.Unit < 0 {
		return math.NaN()
	}
	return value
}

// fields lists what the model predicts. Units and clusters count from 1.
func (p *predicting) fields() (fields []field) {
	digits := 15
	if p.model.Options.Runtime().Float32 {
		digits = 9
	}
	number := func(name string, value func(*model.Prediction) float64) {
		fields = append(fields, field{name, func(out records, _ int, p *model.Prediction) { out.Rounded(value(p), digits) }})
	}
	_, _, has := p.model.Graph(1)
	if has.Unit != nil {
		number("unit", func(p *model.Prediction) float64 { return placed(p, float64(p.Unit+1)) })
	}
	if has.Cluster != nil {
		number("cluster", func(p *model.Prediction) float64 { return placed(p, float64(p.Cluster+1)) })
	}
	if has.Distance != nil {
		number("distance", func(p *model.Prediction) float64 { return placed(p, p.Distance) })
	}
	if has.Class != nil {
		fields = append(fields, field{"prediction", func(out records, _ int, p *model.Prediction) { out.Text(p.Label) }})
	}
	if has.Probabilities != nil {
		for k, class := range p.model.Preparation.Classes() {
			number("p_"+class, func(p *model.Prediction) float64 { return p.Probabilities[k] })
		}
	}
	if targets := p.model.Preparation.Targets; has.Values != nil {
		for k, target := range targets {
			suffix := ""
			if len(targets) > 1 {
				suffix = "_" + target.Name
			}
			number("prediction"+suffix, func(p *model.Prediction) float64 { return p.Values[k] })
			if margins := p.margins; margins != nil {
				number("lower"+suffix, func(p *model.Prediction) float64 { return p.Values[k] - margins[k] })
				number("upper"+suffix, func(p *model.Prediction) float64 { return p.Values[k] + margins[k] })
			}
		}
	}
	return fields
}
