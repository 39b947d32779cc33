// Package selection chooses among networks by cross-validation.
//
// [Tune] tries settings of one method, and [Compare] tunes all the supervised methods on the same folds. Both race
// their candidates: each fold is tried by those that are not yet clearly behind. Both train the winner on all the
// rows, and give it a score that allows for its having been chosen. Unless time runs out, the result is the same
// with any number of threads.
package selection

import (
	"context"
	"time"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// Search says how the candidates are tried. The zero value races them on five random folds, stratified for classes.
type Search struct {
	Folds   int    `json:"folds,omitempty" max:"1000" value:"N" help:"the number of folds (default: 5, of which a table of 10,000 rows or more uses only the first)"`
	Group   string `json:"group,omitempty" value:"COLUMN" help:"keep the rows that share this column's value, such as a patient's, in one fold"`
	Time    string `json:"time,omitempty" value:"COLUMN" help:"train each fold only on rows that come before it in this column of dates or numbers"`
	Ordered bool   `json:"ordered,omitempty" help:"train each fold only on the rows above it in the table"`
	Full    bool   `json:"full,omitempty" help:"try every candidate on every fold, and drop none early"`
	Budget  Budget `json:"budget,omitempty" value:"TIME" help:"finish within this time, such as 30s or 5m, with the best so far"`

	// Progress is called after each fit, with the number done and the most that there can be in all.
	Progress func(done, most int) `json:"-"`
}

// Result is the outcome of a search.
type Result struct {
	// Model is the winner. Its Training.CrossValidation holds all the scores that go with Score.
	Model *model.Model `json:"-"`
	// Refitted says that Model was trained on all the rows. If time ran out, it is the network of one fold.
	Refitted bool `json:"-"`

	Metric Metric `json:"metric"`
	// Score is what to expect of the winner on new rows. The best of many trials is partly the luckiest, so each row
	// is scored here by the trial that the other rows would choose. Spread is its standard error.
	Score  float64 `json:"score"`
	Spread float64 `json:"spread"`
	// Skill says that Score beats the trivial baseline by more than chance would. It is false for a map.
	Skill bool `json:"skill"`

	Trials   []Trial `json:"trials"`             // every candidate, the winner first
	Methods  []Trial `json:"methods,omitempty"`  // of Compare: the best of each method, and the baselines, the best first
	Baseline *Trial  `json:"baseline,omitempty"` // the commonest class or the mean; nil for a map

	Folds    int           `json:"folds"`
	Split    string        `json:"split"`     // how the folds were made, in words
	HeldRows int           `json:"held_rows"` // on which Score is measured; 0 if no trial had time to finish
	Fits     int           `json:"fits"`
	CutShort bool          `json:"cut_short"` // by the budget or by the context
	Duration time.Duration `json:"-"`
}

// Metric names what the scores of a result are.
type Metric string

// The metrics.
const (
	Accuracy Metric = "accuracy"
	R2       Metric = "r2"
	// MapError is the mean distance from a row to its unit, where a row counts twice if its two nearest units are
	// not neighbours. It thus joins the quantization and the topographic error. Lower is better.
	MapError Metric = "map_error"
)

// Trial is how one candidate did on the rows that it did not train on.
type Trial struct {
	Name         string       `json:"method"`       // that of the method, or [Linear] or [Trivial]
	Method       model.Method `json:"-"`            // as it was given; nil for the trivial baseline
	Flags        []string     `json:"flags"`        // its settings, as flags of gnn train
	Architecture string       `json:"architecture"` // in the first fold
	Status       Status       `json:"status"`
	Error        string       `json:"error,omitempty"`

	// Score is over the folds that it tried, and Spread its standard error.
	Score      float64   `json:"score"`
	Spread     float64   `json:"spread"`
	FoldScores []float64 `json:"fold_scores"`
	*model.MapScores

	// Behind is how much worse it is than the winner on the same rows, and Noise the standard error of that.
	// WithinNoise says that it is less than two of those behind.
	Behind      float64 `json:"behind"`
	Noise       float64 `json:"noise"`
	WithinNoise bool    `json:"within_noise"`

	Weights int     `json:"weights"`
	Seconds float64 `json:"seconds"` // to train on one fold
}

// The names of the baselines. The linear one is a perceptron with no hidden layer.
const (
	Linear  = "linear"
	Trivial = "baseline"
)

// Status says how far a trial went.
type Status string

// The statuses.
const (
	Complete   Status = "complete"
	Dropped    Status = "dropped" // it fell clearly behind
	Unfinished Status = "unfinished"
	Failed     Status = "failed"
)

// Tune finds the best of a method's settings. Those that are set in base hold for every candidate. The candidates are
// all the combinations of the axes' values or, with no axes, a range that suits the method and the table.
//
// If the context ends, Tune returns the best trial so far, as it was trained on its first fold.
func Tune(ctx context.Context, t *table.Table, base model.Method, options model.Options, search Search, axes ...Axis) (*Result, error) {
	r, err := newRace(t, base, options, search)
	if err != nil {
		return nil, err
	}
	var methods []model.Method
	if len(axes) > 0 {
		methods, err = combine(r.data, base, axes)
	} else {
		methods, err = suggest(r.data, base, true)
	}
	if err != nil {
		return nil, err
	}
	r.enter(base.Name(), methods)
	return r.run(ctx)
}

// Compare tunes a perceptron, a radial basis network and, for classes, LVQ, and ranks them beside a linear model and
// the trivial baseline. The linear model can win. It is interrupted as [Tune] is.
func Compare(ctx context.Context, t *table.Table, options model.Options, search Search) (*Result, error) {
	r, err := newRace(t, &model.MLP{}, options, search)
	if err != nil {
		return nil, err
	}
	r.enter(Linear, linearModels(len(r.data.Rows)))
	bases := []model.Method{&model.LVQ{}, &model.MLP{}, &model.RBF{}} // the quickest first, in case time runs out
	if r.data.Schema.Task != table.Classify {
		bases = bases[1:]
	}
	for _, base := range bases {
		methods, err := suggest(r.data, base, false)
		if err != nil {
			return nil, err
		}
		r.enter(base.Name(), methods)
	}
	result, err := r.run(ctx)
	if err == nil {
		result.Methods = bestOfEach(result)
	}
	return result, err
}

// Budget is a limit on time.
type Budget time.Duration

// MarshalText spells the budget as "1m30s".
func (b Budget) MarshalText() ([]byte, error) { return []byte(time.Duration(b).String()), nil }

// UnmarshalText reads what MarshalText writes, and a number of seconds.
func (b *Budget) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil {
		d, err = time.ParseDuration(string(text) + "s")
	}
	if err != nil || d <= 0 {
		return settings.Errorf("give a time above 0, such as 30s, 5m or 1h")
	}
	*b = Budget(d)
	return nil
}
