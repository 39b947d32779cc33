package export

import (
	"encoding/json"
	"io"
	"math"
)

func writeONNX(w io.Writer, p *program) error {
	g := &onnxGraph{}
	names := map[*value]string{}
	for _, v := range p.values {
		switch v.op {
		case "input":
			names[v] = g.input("inputs", v.cols)
		case "constant":
			names[v] = g.numbers(v.elements(), v.constant.Rows, v.cols)
		default:
			names[v] = g.compute(v, names[v.args[0]], names[v.args[len(v.args)-1]])
		}
	}
	// A result that no input affects still needs a row for each row.
	column := g.rowSum(g.cast(g.node("IsNaN", "inputs"), onnxDouble))
	zeros := g.node("Sub", column, column)
	for _, r := range p.results {
		name := g.node("Add", names[r.value], zeros)
		if !r.whole {
			g.output(r.name, name, onnxDouble, r.value.cols)
			continue
		}
		name = g.node("Squeeze", g.cast(name, onnxInt64), g.indices(1))
		if g.output(r.name, name, onnxInt64); r.name == "class_index" { // index −1 takes the blank at the end
			g.output("prediction", g.node("Gather", g.texts(append(p.classes[:len(p.classes):len(p.classes)], "")), name), onnxString)
		}
	}
	categories := map[string][]string{}
	for _, input := range p.inputs {
		if input.Categories != nil {
			categories[input.Name] = input.Categories
		}
	}
	var metadata [][2]string
	for i, about := range []any{p.inputNames(), categories, p.targets, p.classes} {
		text, err := json.Marshal(about)
		if err != nil {
			return err
		}
		metadata = append(metadata, [2]string{[]string{"inputs", "categories", "targets", "classes"}[i], string(text)})
	}
	_, err := w.Write(g.model(p.name, p.summary, metadata))
	return err
}

// compute adds the nodes of v, whose first and last arguments are named x and w.
func (g *onnxGraph) compute(v *value, x, w string) string {
	switch v.op {
	case "product":
		return g.node("MatMul", x, w)
	case "distances":
		return g.distances(v, x, w)
	case "rowsum":
		return g.rowSum(x)
	case "rowmin":
		return g.nodeWith("ReduceMin", listAttribute("axes", 1), x)
	case "argmin":
		return g.cast(g.nodeWith("ArgMin", intAttribute("axis", 1), x), onnxDouble)
	case "take":
		return g.nodeWith("Gather", intAttribute("axis", 1), x, g.node("Squeeze", g.cast(w, onnxInt64), g.indices(0)))
	case "fill":
		return g.node("Where", g.node("IsNaN", x), w, x)
	case "lookup":
		known := g.node("And", g.node("GreaterOrEqual", x, g.number(0)), g.node("Less", x, g.number(float64(v.args[1].constant.Rows))))
		row := g.node("Squeeze", g.cast(g.node("Where", known, x, g.number(0)), onnxInt64), g.indices(1))
		return g.node("Where", known, g.node("Gather", w, row), g.number(math.NaN()))
	case "greater", "atleast", "equal":
		return g.cast(g.node(elementOps[v.op].onnx, x, w), onnxDouble)
	case "square":
		return g.node(elementOps[v.op].onnx, x, x)
	}
	return g.node(elementOps[v.op].onnx, []string{x, w}[:len(v.args)]...)
}

func (g *onnxGraph) rowSum(x string) string { return g.node("ReduceSum", x, g.indices(1)) }

// distances takes Σ(x − w)² as products, so that no array is rows × inputs × units. Only Manhattan distances need one.
func (g *onnxGraph) distances(v *value, x, w string) string {
	blank := g.node("IsNaN", x)
	present := g.cast(g.node("Not", blank), onnxDouble)
	var sums string
	if v.metric.Manhattan {
		gaps := g.node("Abs", g.node("Sub", g.node("Unsqueeze", x, g.indices(2)), w))
		gaps = g.node("Where", g.node("IsNaN", gaps), g.number(0), gaps)
		sums = g.nodeWith("ReduceSum", intAttribute("keepdims", 0), gaps, g.indices(1))
	} else {
		centre := g.nodeWith("ReduceMean", listAttribute("axes", 1), w) // or the squares would cancel
		x, w = g.node("Where", blank, g.number(0), g.node("Sub", x, g.node("Transpose", centre))), g.node("Sub", w, centre)
		squares := g.node("ReduceSum", g.node("Mul", w, w), g.indices(0))
		if v.metric.SkipBlanks {
			squares = g.node("MatMul", present, g.node("Mul", w, w))
		}
		cross := g.node("MatMul", x, g.node("Add", w, w))
		sums = g.node("Relu", g.node("Sub", g.node("Add", g.rowSum(g.node("Mul", x, x)), squares), cross))
	}
	if !v.metric.SkipBlanks {
		return sums
	}
	return g.node("Mul", sums, g.node("Div", g.number(float64(v.args[0].cols)), g.node("Max", g.rowSum(present), g.number(1))))
}
