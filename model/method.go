package model

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// Method is a kind of network with its settings: a *[MLP], *[RBF], *[SOM] or *[LVQ].
// Train works on a copy, so one value can serve many calls.
type Method interface {
	// Name is the method's name on the command line.
	Name() string

	// roles says what the method needs of the columns.
	roles(*table.Roles) error
	// plan refuses settings that conflict, fills in the job's open options, and may adjust its recipe.
	// The job has its table and schema, and no encoded rows yet.
	plan(*job) error
	// fit trains, and fills in its own open settings with what it chose.
	fit(context.Context, *job) (Network, trainers.Result, error)
	// blank returns an empty network for a model file to fill.
	blank() Network
}

// Network is what a method learned: a *[MLPNetwork], *[RBFNetwork], *[SOMNetwork] or *[LVQNetwork].
// Its JSON form and its parameters are the whole of it.
type Network interface {
	// Outputs adds the nodes that predict from x, which holds encoded rows.
	Outputs(b *graph.Builder, x *graph.Node) Outputs
	// Params lists the weights, always in the same order.
	Params() []*graph.Param
	// Architecture describes the network in a few words, such as "7-10-1, logsig".
	Architecture() string

	// findings are the method's own results, and weights its parameters in the user's units, by JSON key.
	findings(*table.Preparation) map[string]any
	weights(*table.Preparation) map[string]any
	// check refuses a network from a file that would make any use of it panic. Load has already
	// filled the parameters, and goes on to build the outputs and to check their shapes.
	check(*table.Preparation) error
}

// Outputs are the nodes of a prediction, each with a row for each example; those that a network lacks are nil.
// Indices count from 0.
type Outputs struct {
	Values        *graph.Node // the scaled targets
	Class         *graph.Node // an index into the classes
	Probabilities *graph.Node // a column for each class
	Unit          *graph.Node // a map's nearest unit
	RunnerUp      *graph.Node // its second nearest
	Cluster       *graph.Node // the nearest unit's cluster
	Distance      *graph.Node // to the nearest unit, in scaled units
}

// analyst is a method that studies its network once that is trained, as a map finds its clusters.
type analyst interface {
	// analyse leaves the weights alone. When the context has ended, it does only what predictions need.
	analyse(context.Context, *job, Network) error
}

// topology is a network whose units have neighbours.
type topology interface {
	Adjacent(a, b int) bool
}

var methods = map[string]func() Method{
	"mlp": func() Method { return &MLP{} },
	"rbf": func() Method { return &RBF{} },
	"som": func() Method { return &SOM{} },
	"lvq": func() Method { return &LVQ{} },
}

// NewMethod returns the named method with every setting left open.
func NewMethod(name string) (Method, error) {
	if blank, known := methods[name]; known {
		return blank(), nil
	}
	return nil, settings.Errorf("%q is not a method: choose one of %s", name, strings.Join(slices.Sorted(maps.Keys(methods)), ", "))
}
