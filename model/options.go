package model

import (
	"cmp"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// SettingError reports a wrong setting, as opposed to wrong data or training that failed.
type SettingError = settings.Error

// Options are the settings that all methods share. The zero value chooses them from the data.
type Options struct {
	Columns
	Scale      string   `json:"scale,omitempty" value:"HOW" help:"standard, none, or LO:HI to map each column's range onto that interval"`
	Validation *float64 `json:"validation,omitempty" below:"1" value:"FRACTION|FILE" help:"the share of the rows to hold out (0 for none), or a table of held-out rows"`
	Seed       *int     `json:"seed,omitempty" value:"N" help:"the seed of every random choice (default: 1)"`
	Dtype      string   `json:"dtype,omitempty" oneof:"float32=single|float64=double" help:"the precision"`
	Compute

	// ValidationTable holds the validation rows, in place of a share of the training table.
	ValidationTable *table.Table `json:"-"`
	// Progress is called after each epoch, so it must be quick.
	Progress func(trainers.Status) `json:"-"`
	// Warn hears each warning when it arises; most come before training starts. The summary lists them too.
	Warn func(string) `json:"-"`
}

// Columns says what the table's columns are for.
type Columns struct {
	Target []string `json:"target,omitempty" value:"COLUMNS" help:"the columns to predict (default: the last; for a map, an optional label that is not trained on)"`
	Inputs []string `json:"inputs,omitempty" value:"COLUMNS" help:"the columns to learn from (default: all the others)"`
	ID     []string `json:"id,omitempty" value:"COLUMNS" help:"columns that name the rows, and are copied into predictions"`
	Ignore []string `json:"ignore,omitempty" value:"COLUMNS" help:"columns to leave out"`
	Task   string   `json:"task,omitempty" oneof:"classify=classification|regress=regression" help:"whether the target is classes or numbers"`
}

// Roles returns the columns' roles as package table takes them.
func (c Columns) Roles() table.Roles {
	return table.Roles{Target: c.Target, Inputs: c.Inputs, ID: c.ID, Ignore: c.Ignore, Task: table.Task(c.Task)}
}

// Compute says where the arithmetic is done. It is no part of a saved model.
type Compute struct {
	Threads int    `json:"threads,omitempty" max:"4096" value:"N" help:"the most cores to use; the result is the same with any number (default: all)"`
	Engine  string `json:"engine,omitempty" oneof:"compiled|tape" help:"run the graph compiled, or on gorgonia's own, much slower, tape machine"`
}

// Schedule holds the settings that the iterative trainers share.
type Schedule struct {
	Epochs int      `json:"epochs,omitempty" value:"N" help:"the most passes over the rows"`
	Rate   float64  `json:"lr,omitempty" alias:"learning-rate" value:"RATE" help:"the learning rate"`
	Goal   *float64 `json:"goal,omitempty" value:"LOSS" help:"stop when the training loss, on scaled targets, is this low"`
	Order  string   `json:"order,omitempty" oneof:"shuffle|file" help:"the order of the rows in each epoch"`
}

// Runtime returns how graphs are run under these options.
func (o Options) Runtime() graph.Runtime {
	return graph.Runtime{Float32: o.Dtype == "float32", Tape: o.Engine == "tape", Threads: o.Threads}
}

// Random returns the seeded generator for one purpose. Each purpose has a sequence of its own,
// so that one random choice does not shift the others.
func (o Options) Random(purpose string) *rand.Rand {
	var stream uint64
	for _, c := range purpose {
		stream = 31*stream + uint64(c)
	}
	return rand.New(rand.NewPCG(uint64(*cmp.Or(o.Seed, new(1))), stream))
}

// defaults fills in the options that the user left open.
func (o *Options) defaults(scale, dtype string, validation float64) {
	o.Scale, o.Dtype = cmp.Or(o.Scale, scale), cmp.Or(o.Dtype, dtype)
	if o.ValidationTable == nil {
		o.Validation = cmp.Or(o.Validation, &validation)
	}
}

// matlabDefaults are those of every preset.
func (o *Options) matlabDefaults() { o.defaults("none", "float64", 0) }
