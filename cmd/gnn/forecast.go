package main

import (
	"cmp"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model/forecast"
	"github.com/gnn/gnn/model/report"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

type forecasting struct {
	*session
	options forecast.Options
	reading readingFlags
	output  struct {
		Path string `json:"out" alias:"o" value:"PATH" help:"also write the forecast to this CSV file; - prints the CSV alone"`
		formatFlags
	}
	report reportFlags
}

func (s *session) forecast() *cli.Command {
	f := &forecasting{session: s}
	return command{
		name: "forecast", usage: "continue a series, with an interval and a backtest against naive forecasts", args: "DATA",
		examples: []string{"gnn forecast airline.csv --horizon 12", "gnn forecast shop.xlsx --target sales --horizon 14 -o next.csv"},
		flags:    []flagGroup{{"Forecasting", &f.options}, f.reading.group(), {"Output", &f.output}, f.report.group()},
		action:   f.run,
	}.build()
}

func (f *forecasting) run(c *cli.Context) error {
	dataPath := c.Args().First()
	if err := cmp.Or(f.checkOutput(dataPath), f.report.check([]output{{"the forecast", f.output.Path}}, dataPath)); err != nil {
		return err
	}
	t, err := f.readTable(dataPath, f.reading.options(f.options.Threads))
	if err != nil {
		return err
	}
	bar := f.startProgress(func(trainers.Status) string { return "backtest" })
	f.options.Progress = bar.update
	result, err := forecast.Table(c.Context, t, f.options)
	if bar.finish(); err != nil {
		return err
	}
	result.Notes = append(orEmpty(t.Notes), result.Notes...)
	f.tellAll(result.Notes, result.Warnings)
	return cmp.Or(f.write(result), f.writeReport(f.report, func() (*report.Page, error) { return report.Forecast(result, t.Name), nil }))
}

func (f *forecasting) write(result *forecast.Result) error {
	path, sections := f.output.Path, present.Forecast(result)
	if path == "-" {
		return writeForecast(f.stdout, result)
	}
	if path != "" {
		if err := safefile.Write(path, func(w io.Writer) error { return writeForecast(w, result) }); err != nil {
			return err
		}
		sections = append(sections, present.Section{Lines: []string{"Saved the forecast as " + path + "."}})
	}
	return f.show(f.output.formatFlags, result, sections...)
}

func (f *forecasting) checkOutput(dataPath string) error {
	switch f.output.Path {
	case "":
		return nil
	case "-":
		return settings.Unused(f.output, "-o -", "json")
	}
	return safefile.Check(f.output.Path, dataPath)
}

func writeForecast(w io.Writer, result *forecast.Result) error {
	out := table.NewWriter(w)
	if err := out.Write(cmp.Or(result.Time, "time"), result.Target, "lower", "upper"); err != nil {
		return err
	}
	for _, point := range result.Forecast {
		out.Text(point.Time)
		for _, value := range []float64{point.Value, point.Lower, point.Upper} {
			out.Rounded(value, 12)
		}
		if err := out.EndRow(); err != nil {
			return err
		}
	}
	return out.Flush()
}
