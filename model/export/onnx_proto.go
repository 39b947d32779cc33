package export

import (
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. The field numbers in this file are those of onnx.proto.
type message []byte

func (m message) number(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) bytes(field protowire.Number, data []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), data)
}

func (m message) text(field protowire.Number, text string) message {
	return m.bytes(field, []byte(text))
}

// The values of TensorProto.DataType.
const (
	onnxInt64  = 7
	onnxString = 8
	onnxDouble = 11
)

// onnxGraph collects a GraphProto. Each method that adds a value returns its name.
type onnxGraph struct {
	message
	values int
}

func (g *onnxGraph) model(name, summary string, metadata [][2]string) message {
	const irVersion, producer, docString, graph, opsetImport, metadataProps = 1, 2, 6, 7, 8, 14
	m := message{}.number(irVersion, 7).text(producer, "gnn").text(docString, summary)
	m = m.bytes(graph, g.text(2, name)).bytes(opsetImport, message{}.text(1, "").number(2, 13))
	for _, entry := range metadata {
		m = m.bytes(metadataProps, message{}.text(1, entry[0]).text(2, entry[1]))
	}
	return m
}

func (g *onnxGraph) newName() string {
	g.values++
	return fmt.Sprintf("v%d", g.values)
}

func (g *onnxGraph) node(op string, inputs ...string) string { return g.nodeWith(op, nil, inputs...) }

func (g *onnxGraph) nodeWith(op string, attribute message, inputs ...string) string {
	return g.namedNode(g.newName(), op, attribute, inputs...)
}

func (g *onnxGraph) namedNode(name, op string, attribute message, inputs ...string) string {
	const input, output, opType, attributes = 1, 2, 4, 5
	var node message
	for _, each := range inputs {
		node = node.text(input, each)
	}
	if node = node.text(output, name).text(opType, op); attribute != nil {
		node = node.bytes(attributes, attribute)
	}
	g.message = g.bytes(1, node)
	return name
}

func (g *onnxGraph) cast(x string, to int) string {
	return g.nodeWith("Cast", intAttribute("to", to), x)
}

func intAttribute(name string, n int) message {
	const i, kind, kindInt = 3, 20, 2
	return message{}.text(1, name).number(i, n).number(kind, kindInt)
}

func listAttribute(name string, only int) message {
	const ints, kind, kindInts = 8, 20, 7
	return message{}.text(1, name).number(ints, only).number(kind, kindInts)
}

// initializer completes a TensorProto that holds only its data.
func (g *onnxGraph) initializer(tensor message, dataType int, shape ...int) string {
	const dims, kind, name, initializers = 1, 2, 8, 5
	for _, size := range shape {
		tensor = tensor.number(dims, size)
	}
	own := g.newName()
	g.message = g.bytes(initializers, tensor.number(kind, dataType).text(name, own))
	return own
}

func (g *onnxGraph) numbers(values []float64, shape ...int) string {
	const rawData = 9
	raw := make([]byte, 0, 8*len(values))
	for _, x := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	return g.initializer(message{}.bytes(rawData, raw), onnxDouble, shape...)
}

func (g *onnxGraph) number(x float64) string { return g.numbers([]float64{x}) }

func (g *onnxGraph) indices(only int) string {
	const int64Data = 7
	return g.initializer(message{}.number(int64Data, only), onnxInt64, 1)
}

func (g *onnxGraph) texts(texts []string) string {
	const stringData = 6
	var tensor message
	for _, text := range texts {
		tensor = tensor.text(stringData, text)
	}
	return g.initializer(tensor, onnxString, len(texts))
}

func (g *onnxGraph) input(name string, cols int) string {
	g.message = g.bytes(11, valueInfo(name, onnxDouble, cols))
	return name
}

func (g *onnxGraph) output(name, from string, dataType int, cols ...int) {
	g.namedNode(name, "Identity", nil, from)
	g.message = g.bytes(12, valueInfo(name, dataType, cols...))
}

// valueInfo describes a tensor with any number of rows.
func valueInfo(name string, dataType int, cols ...int) message {
	const dim, dimValue, dimParam, elemType, shapeField, tensorType = 1, 1, 2, 1, 2, 1
	shape := message{}.bytes(dim, message{}.text(dimParam, "rows"))
	for _, size := range cols {
		shape = shape.bytes(dim, message{}.number(dimValue, size))
	}
	tensor := message{}.number(elemType, dataType).bytes(shapeField, shape)
	return message{}.text(1, name).bytes(2, message{}.bytes(tensorType, tensor))
}
