package export

import (
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// program is the whole way from a row in the user's units to its results, in the few ops that every format knows.
type program struct {
	name, summary string
	inputs        []table.Feature
	targets       []string
	classes       []string
	values        []*value // each after its arguments; the first is the input
	results       []result
}

// value is a constant matrix, or has a row of numbers for each row of the input. Its op is one of:
//
//	input, constant
//	the element-wise ops of graph.Step, whose arguments may have a single row or column
//	product      of rows and a constant matrix
//	distances    from rows to the columns of a constant, by the metric
//	rowsum, rowmin, argmin
//	take         the columns that a constant row lists, from 0
//	lookup       the row of a constant at each index, from 0; NaN where there is none
//	fill         the first argument, with the second wherever that is NaN
type value struct {
	id       int
	op       string
	args     []*value
	cols     int
	constant graph.Matrix
	metric   graph.Metric
}

func (v *value) String() string { return fmt.Sprintf("v%d", v.id) }

// elements returns a constant's numbers in row order.
func (v *value) elements() []float64 { return v.constant.Dense(tensor.Float64).Float64s() }

// result is an output. A whole one is an index.
type result struct {
	name  string
	value *value
	whole bool
}

// A graph of one row would let the compiler mistake rows for constants.
const describedRows = 3

func newProgram(m *model.Model, name string, first int) (*program, error) {
	b := graph.NewBuilder(tensor.Float64)
	out := m.Network.Outputs(b, b.Input("x", describedRows, m.Preparation.Width()))
	out.RunnerUp = nil
	plan, err := b.Plan(out.Nodes()...)
	if err != nil {
		return nil, err
	}
	description, err := graph.Describe(plan)
	if err != nil {
		return nil, err
	}
	p := &program{name: name, summary: m.Method.Name() + ": " + m.Network.Architecture(), inputs: m.Preparation.Inputs, classes: m.Preparation.Classes()}
	p.targets = table.FeatureNames(m.Preparation.Targets)
	values, err := p.translate(description, p.encode(m.Preparation, first))
	if err != nil {
		return nil, err
	}
	at := map[*graph.Node]*value{}
	for i, n := range plan.Outputs {
		at[n] = values[description.Outputs[i]]
	}
	if v := at[out.Values]; v != nil {
		p.addNumbers("prediction", p.restore(v, m.Preparation.Targets))
	}
	p.addIndex("class_index", at[out.Class], first)
	p.addNumbers("probabilities", at[out.Probabilities])
	p.addIndex("unit", at[out.Unit], 1)
	p.addIndex("cluster", at[out.Cluster], 1)
	p.addNumbers("distance", at[out.Distance])
	return p, nil
}

// addNumbers adds a result, if the network has it.
func (p *program) addNumbers(name string, v *value) {
	if v != nil {
		p.results = append(p.results, result{name: name, value: v})
	}
}

// addIndex adds a result that counts from first, and is one less where a row has no answer.
func (p *program) addIndex(name string, v *value, first int) {
	if v != nil {
		index := p.apply("add", p.apply("fill", v, p.row(-1)), p.row(float64(first)))
		p.results = append(p.results, result{name: name, value: index, whole: true})
	}
}

func (p *program) add(v value) *value {
	v.id = len(p.values)
	p.values = append(p.values, &v)
	return &v
}

func (p *program) matrix(m graph.Matrix) *value {
	return p.add(value{op: "constant", cols: m.Cols, constant: m})
}

func (p *program) row(numbers ...float64) *value {
	return p.matrix(graph.ViewSlice(numbers, 1, len(numbers)))
}

func (p *program) apply(op string, args ...*value) *value {
	cols := max(args[0].cols, args[len(args)-1].cols)
	switch op {
	case "rowsum", "rowmin", "argmin":
		cols = 1
	case "product", "distances", "take", "lookup":
		cols = args[1].cols
	}
	return p.add(value{op: op, args: args, cols: cols})
}

// encode adds the input and its preparation. Each column of the network's input takes its feature's value x,
// and becomes (x − offset)·scale + shift + [x = category].
func (p *program) encode(preparation *table.Preparation, first int) *value {
	var feature, offset, scale, shift, category, lowest, highest []float64
	column := func(numbers ...float64) {
		for i, list := range []*[]float64{&feature, &offset, &scale, &shift, &category, &lowest, &highest} {
			*list = append(*list, numbers[i])
		}
	}
	for i, f := range preparation.Inputs {
		if f.Categories == nil {
			column(float64(i), f.Offset, f.Scale, f.Shift, math.NaN(), math.Inf(-1), math.Inf(1))
		}
		for k := range f.Categories {
			column(float64(i), 0, 0, 0, float64(first+k), float64(first), float64(first+len(f.Categories)-1))
		}
	}
	x := p.add(value{op: "input", cols: len(preparation.Inputs)})
	hasCategories := slices.ContainsFunc(preparation.Inputs, func(f table.Feature) bool { return f.Categories != nil })
	if hasCategories {
		x = p.apply("take", x, p.row(feature...))
	}
	encoded := p.apply("add", p.apply("mul", p.apply("sub", x, p.row(offset...)), p.row(scale...)), p.row(shift...))
	if hasCategories {
		// An index that names no category gives 0/0, a blank.
		known := p.apply("mul", p.apply("atleast", x, p.row(lowest...)), p.apply("atleast", p.row(highest...), x))
		encoded = p.apply("add", encoded, p.apply("div", p.apply("equal", x, p.row(category...)), known))
	}
	if preparation.KeepMissing {
		return encoded
	}
	blank := make([]float64, preparation.Width())
	preparation.EncodeRow(slices.Repeat([]float64{math.NaN()}, len(preparation.Inputs)), blank)
	return p.apply("fill", encoded, p.row(blank...))
}

// restore returns scaled targets to their own units.
func (p *program) restore(scaled *value, targets []table.Feature) *value {
	var shift, factor, offset []float64
	for _, f := range targets {
		inverse := 0.0 // of a constant target
		if f.Scale != 0 {
			inverse = 1 / f.Scale
		}
		shift, factor, offset = append(shift, f.Shift), append(factor, inverse), append(offset, f.Offset)
	}
	return p.apply("add", p.apply("mul", p.apply("sub", scaled, p.row(shift...)), p.row(factor...)), p.row(offset...))
}
