// Package builtin knows gorgonia's own ops, and is the only package that does. It translates them into the compiler's
// representation, and says what their gradients need.
//
// gorgonia exports neither the types of its ops nor their settings, so this package reads both by reflection.
// Its callers' tests run every op, and fail if a new version of gorgonia renames one.
package builtin

import (
	"reflect"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph/internal/ir"
)

// Node is a node of a gorgonia graph.
type Node = gorgonia.Node

// Kind returns the name of the type of one of gorgonia's own ops, such as "sliceOp". For element-wise ops and
// products, which share a few types, it returns their symbol, such as "tanh", "+" or "×". It returns "" for a leaf
// and for an op from any other package.
func Kind(n *Node) string {
	if n.Op() == nil {
		return ""
	}
	t := reflect.TypeOf(n.Op())
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t.PkgPath() != reflect.TypeFor[Node]().PkgPath():
		return ""
	case t.Name() == "elemUnaryOp", t.Name() == "elemBinOp":
		return strings.Fields(n.Op().String())[0]
	case t.Name() == "linAlgBinOp":
		return strings.Fields(n.Op().String())[1]
	}
	return t.Name()
}

// field returns a field of a struct, or of a pointer to one, whether or not it is exported.
func field[T any](of any, name string) T { return fieldValue(of, name).Interface().(T) }

func fieldValue(of any, name string) reflect.Value {
	v := reflect.ValueOf(of)
	if v.Kind() != reflect.Pointer {
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		v = addressable
	}
	f := v.Elem().FieldByName(name)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// ints returns a field that is a list of integers of any named type.
func ints(of any, name string) []int {
	return fieldValue(of, name).Convert(reflect.TypeFor[[]int]()).Interface().([]int)
}

// Children returns the inputs of a node's op. gorgonia's own way to ask searches the whole graph.
func Children(n *Node) []*Node { return field[gorgonia.Nodes](n, "children") }

// Sort returns the nodes that the roots need, each after its children.
func Sort(roots ...*Node) []*Node {
	const usualNodes = 200
	seen := make(map[*Node]bool, usualNodes)
	return ir.PostOrder(roots, usualNodes, func(n *Node) ([]*Node, bool) {
		if seen[n] {
			return nil, false
		}
		seen[n] = true
		return Children(n), true
	})
}

// IsLeaf reports whether a node's value is given, as a variable's or a constant's is, and not computed.
func IsLeaf(n *Node) bool {
	kind := Kind(n)
	return n.Op() == nil || kind == "constantScalar" || kind == "constantTensor"
}

// IsFloat reports whether a node holds float32 or float64 numbers.
func IsFloat(n *Node) bool { return n.Dtype() == tensor.Float32 || n.Dtype() == tensor.Float64 }

// IsProduct reports whether a node is a product of matrices or of vectors.
func IsProduct(n *Node) bool {
	kind := Kind(n)
	return kind == "×" || kind == "×××" || kind == "tensordotOp"
}

// IgnoresGradient reports whether a small change in input i leaves the node as it is, because the node is a step
// function or the input is an index or a size.
func IgnoresGradient(n *Node, i int) bool {
	switch Kind(n) {
	case "<", "<=", ">", ">=", "==", "!=", "sign", "floor", "ceil", "sizeOp":
		return true
	case "repeatOp":
		return i == 1
	}
	return !IsFloat(n) || !IsFloat(Children(n)[i])
}

// HasWrongGradient reports whether gorgonia's derivative of a node is known to be wrong, and has no replacement here.
// That of CTCLoss is for the logits and not for its input, and ignores the reduction.
// Sparsemax scrambles any axis but the last.
func HasWrongGradient(n *Node) bool {
	if Kind(n) == "sparsemaxOp" {
		axis := field[int](n.Op(), "axis")
		return axis != -1 && (axis != 1 || n.Dims() != 2)
	}
	return Kind(n) == "ctcLossOp"
}

// ReadTarget returns the variable that a node made by gorgonia.Read fills, or nil for any other node.
func ReadTarget(n *Node) *gorgonia.Value {
	if Kind(n) != "readOp" {
		return nil
	}
	return field[*gorgonia.Value](n.Op(), "into")
}

// IsAssignment reports whether a node was made by gorgonia.Set.
func IsAssignment(n *Node) bool { return Kind(n) == "letOp" }

// HasName reports whether a node was given a name.
func HasName(n *Node) bool { return field[string](n, "name") != "" }

const gradientGroup = "gradients"

// MarkGradient records that grad is the gradient for n, as gorgonia.Grad does.
func MarkGradient(grad, n *Node) {
	gorgonia.SetDerivOf(grad, n)
	gorgonia.WithGroupName(gradientGroup)(grad)
}

// MarkUnusedGradient records that a node was made in passing while a graph was differentiated.
func MarkUnusedGradient(n *Node) { gorgonia.WithGroupName(gradientGroup)(n) }

// IsGradient reports whether a node was made to differentiate the graph.
func IsGradient(n *Node) bool {
	group := field[string](n, "group")
	return group == gradientGroup || group == "undifferentiated nodes"
}
