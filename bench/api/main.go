// Command api does the work of a gnn command through the Go API, and prints how long the call took, as JSON.
// The time leaves out what the command adds: starting, reading and writing files, and presenting the result.
//
//	api train mlp iris.csv --hidden 5
//	api read iris.csv
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/export"
	"github.com/gnn/gnn/model/forecast"
	"github.com/gnn/gnn/model/report"
	"github.com/gnn/gnn/model/selection"
	"github.com/gnn/gnn/table"
)

func main() {
	c, err := parse(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	if err := c.run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("{\"seconds\": %v, \"rows\": %d}\n", time.Since(start).Seconds(), c.rows())
}

// call is a command line, with its files read.
type call struct {
	verb, path string
	method     model.Method
	model      *model.Model
	table      *table.Table

	options  model.Options
	forecast forecast.Options
	others   struct {
		To       export.Format `json:"to" help:"as in gnn export"`
		Interval float64       `json:"interval" help:"as in gnn predict"`
	}
}

func parse(args []string) (*call, error) {
	if len(args) < 2 {
		return nil, errors.New("give a command and its arguments, as to gnn")
	}
	c := &call{verb: args[0]}
	for args = args[1:]; len(args) > 0; {
		var err error
		if name, isFlag := strings.CutPrefix(args[0], "--"); isFlag {
			args, err = c.setFlag(name, args[1:])
		} else {
			args, err = args[1:], c.take(args[0])
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// take is given a method's name, a model's file or a table's.
func (c *call) take(argument string) (err error) {
	switch kind, notMethod := model.KindOf(argument); {
	case notMethod == nil:
		c.method = kind.New()
	case model.IsModelFile(argument):
		c.model, err = model.Load(argument)
	case c.verb == "read":
		c.path = argument
	default:
		c.table, err = table.ReadFile(argument, table.Options{})
	}
	return err
}

// setFlag returns the arguments that follow the flag's value.
func (c *call) setFlag(name string, args []string) (rest []string, err error) {
	owners := []any{&c.options, &c.others}
	if c.verb == "forecast" {
		owners = []any{&c.forecast}
	} else if c.method != nil {
		owners = append(owners, c.method)
	}
	for _, owner := range owners {
		switch field, found := settings.Find(owner, name); {
		case found && field.IsSwitch():
			return args, field.Set("true")
		case found && len(args) > 0:
			return args[1:], field.Set(args[0])
		}
	}
	return nil, fmt.Errorf("--%s is unknown, or has no value", name)
}

func (c *call) run(ctx context.Context) (err error) {
	switch c.verb {
	case "read":
		c.table, err = table.ReadFile(c.path, table.Options{})
	case "train":
		_, err = model.Train(ctx, c.table, c.method, c.options)
	case "gradcheck":
		_, err = model.CheckGradients(ctx, c.table, c.method, c.options)
	case "tune":
		_, err = selection.Tune(ctx, c.table, c.method, c.options, selection.Search{})
	case "compare":
		_, err = selection.Compare(ctx, c.table, c.options, selection.Search{})
	case "forecast":
		_, err = forecast.Table(ctx, c.table, c.forecast)
	case "predict":
		err = c.predict()
	case "eval":
		err = c.evaluate()
	case "explain":
		_, err = c.model.Explain(ctx, c.table, "")
	case "report":
		err = c.report()
	case "export":
		err = export.Write(io.Discard, c.model, c.others.To, "model")
	default:
		err = fmt.Errorf("there is no command %q", c.verb)
	}
	return err
}

func (c *call) predict() error {
	if c.others.Interval == 0 {
		_, err := c.model.Predict(c.table)
		return err
	}
	intervals, err := c.model.Intervals(c.others.Interval)
	if err != nil {
		return err
	}
	return c.model.PredictEach(c.table, func(_ int, p *model.Prediction) error {
		intervals.Of(p, 0)
		return nil
	})
}

func (c *call) evaluate() error {
	if _, err := c.model.Evaluate(c.table); err != nil {
		return err
	}
	_, err := c.model.Importance(c.table)
	return err
}

func (c *call) report() (err error) {
	var importance []model.Importance
	if c.model.IsSupervised() {
		if importance, err = c.model.Importance(c.table); err != nil {
			return err
		}
	}
	page, err := report.Model(c.model, c.table, importance...)
	if err != nil {
		return err
	}
	return page.Write(io.Discard)
}

func (c *call) rows() int {
	if c.table == nil {
		return 0
	}
	return c.table.Rows()
}
