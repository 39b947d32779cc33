package export

import (
	"fmt"

	"github.com/gnn/gnn/graph"
)

// translate adds the network's steps, and returns the value of each.
func (p *program) translate(description graph.Description, encoded *value) ([]*value, error) {
	values := make([]*value, len(description.Steps))
	for i, step := range description.Steps {
		var args []*value
		for _, arg := range step.Args {
			args = append(args, values[arg])
		}
		switch {
		case step.Op == "variable":
			values[i] = encoded
		case step.Op == "constant":
			values[i] = p.matrix(step.Value)
		case step.Rows == describedRows && !step.TransposeA && !step.TransposeB:
			values[i] = p.step(step, args, description.Steps[step.Args[0]].Op)
		}
		if values[i] == nil {
			return nil, fmt.Errorf("it uses %s in a way that the formats do not have", step.Op)
		}
	}
	return values, nil
}

// step returns nil for an op that cannot be exported.
func (p *program) step(step graph.Step, args []*value, firstArgOp string) *value {
	x := args[0]
	if _, elementWise := elementOps[step.Op]; elementWise {
		return p.apply(step.Op, args...)
	}
	switch step.Op {
	case "product":
		return p.apply("product", args...)
	case "Lookup":
		return p.apply("lookup", args...)
	case "rowsums":
		return p.apply("rowsum", x)
	case "broadcast":
		return p.apply("add", x, p.row(make([]float64, step.Cols)...))
	case "ZeroBlanks":
		return p.apply("fill", x, p.row(0))
	case "Softmax":
		powers := p.apply("exp", p.apply("add", x, p.apply("rowmin", p.apply("mul", x, p.row(-1)))))
		return p.apply("div", powers, p.apply("rowsum", powers))
	case "Distances":
		distances := p.apply("distances", args...)
		distances.metric = step.Settings.(graph.Metric)
		return distances
	case "Nearest": // the Column that follows picks the index or the distance
		return x
	case "Column":
		if column := step.Settings.(int); firstArgOp == "Nearest" && column < 2 {
			return p.apply([]string{"argmin", "rowmin"}[column], x)
		}
	}
	return nil
}

// elementOps spells each element-wise op in each format. An ONNX comparison is cast back to numbers.
var elementOps = map[string]struct{ c, matlab, onnx string }{
	"add":     {"%s + %s", "%s + %s", "Add"},
	"sub":     {"%s - %s", "%s - %s", "Sub"},
	"mul":     {"%s * %s", "%s .* %s", "Mul"},
	"div":     {"%s / %s", "%s ./ %s", "Div"},
	"greater": {"%s > %s", "double(%s > %s)", "Greater"},
	"atleast": {"%s >= %s", "double(%s >= %s)", "GreaterOrEqual"},
	"equal":   {"%s == %s", "double(%s == %s)", "Equal"},
	"abs":     {"fabs(%s)", "abs(%s)", "Abs"},
	"square":  {"%[1]s * %[1]s", "%s .^ 2", "Mul"},
	"sqrt":    {"sqrt(%s)", "sqrt(%s)", "Sqrt"},
	"relu":    {"fmax(%s, 0)", "max(%s, 0)", "Relu"},
	"exp":     {"exp(%s)", "exp(%s)", "Exp"},
	"log":     {"log(%s)", "log(%s)", "Log"},
	"sigmoid": {"1 / (1 + exp(-%s))", "1 ./ (1 + exp(-%s))", "Sigmoid"},
	"tanh":    {"tanh(%s)", "tanh(%s)", "Tanh"},
}
