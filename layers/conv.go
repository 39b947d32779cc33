package layers

import (
	"fmt"
	"math/rand/v2"

	"github.com/gnn/gnn/graph"
)

// Conv is a convolution: a dense layer that is applied to the patch around each pixel of an image.
//
//	y[position] = patch(x, position)·Weights + Bias
//
// The image is padded with zeros, so that it keeps its size. To convolve a sequence in one dimension, give it the
// shape steps × 1 × values and a window of width 1.
type Conv struct {
	Input  Shape  `json:"input"`
	Window Window `json:"window"`
	Stride int    `json:"stride,omitempty"` // the distance between positions; 0 for 1

	Weights *graph.Param `json:"weights"` // (window's height · its width · channels) × filters
	Bias    *graph.Param `json:"bias"`    // 1 × filters
}

// NewConv returns a convolution with a channel of output for each filter. Its weights are drawn as Glorot and Bengio
// advise, and its biases are 0.
func NewConv(input Shape, filters int, window Window, random *rand.Rand) *Conv {
	patch := window.size() * input.Channels
	return &Conv{
		Input: input, Window: window,
		Weights: uniformParam("weights", patch, filters, glorotLimit(patch, window.size()*filters), random),
		Bias:    constantRow("bias", filters, 0),
	}
}

// Output returns the shape of the result.
func (c *Conv) Output() Shape {
	height, width := c.positions()
	return Shape{height, width, c.Weights.Matrix().Cols}
}

// Apply implements [Layer].
func (c *Conv) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if err := c.check(b, x); err != nil {
		return b.Fail(err)
	}
	y := b.Add(b.MatMul(c.patches(b, x), b.Param(c.Weights)), b.Param(c.Bias))
	return byExample(b, y, x)
}

// Backward is the delta rule of a dense layer, with a row for each patch. A pixel lies in several patches, and its
// gradient is the sum over them.
func (c *Conv) Backward(b *graph.Builder, x, byOutput *graph.Node) (*graph.Node, []*graph.Node) {
	if err := c.check(b, x); err != nil {
		return b.Fail(err), nil
	}
	delta := byPosition(b, byOutput, c.Output().Channels)
	byWeights := b.MatMul(b.Transpose(c.patches(b, x)), delta)
	byPatches := b.MatMul(delta, b.Transpose(b.Param(c.Weights)))
	byInput := b.Scatter(byExample(b, byPatches, x), c.patchColumns(), c.Input.Size())
	return byInput, []*graph.Node{byWeights, b.ColumnSums(delta)}
}

// Params implements [Layer].
func (c *Conv) Params() []*graph.Param { return []*graph.Param{c.Weights, c.Bias} }

func (c *Conv) stride() int { return max(c.Stride, 1) }

func (c *Conv) positions() (down, across int) {
	return (c.Input.Height-1)/c.stride() + 1, (c.Input.Width-1)/c.stride() + 1
}

// patches returns a row for each position of each example (im2col).
func (c *Conv) patches(b *graph.Builder, x *graph.Node) *graph.Node {
	return byPosition(b, b.Gather(x, c.patchColumns()), c.Window.size()*c.Input.Channels)
}

// patchColumns lists the columns of the input that make up one patch after another.
func (c *Conv) patchColumns() []int {
	down, across := c.positions()
	columns := make([]int, 0, down*across*c.Window.size()*c.Input.Channels)
	for position := range down * across {
		top := position/across*c.stride() - (c.Window.Height-1)/2
		left := position%across*c.stride() - (c.Window.Width-1)/2
		for pixel := range c.Window.size() {
			columns = c.Input.appendPixel(columns, top+pixel/c.Window.Width, left+pixel%c.Window.Width)
		}
	}
	return columns
}

func (c *Conv) check(b *graph.Builder, x *graph.Node) error {
	if err := c.Input.checkRows(x); err != nil {
		return err
	}
	if err := c.Window.check(); err != nil {
		return err
	}
	down, across := c.positions()
	patch := max(c.Window.size()*c.Input.Channels, columnsOf(b.Param(c.Weights)))
	if product(down, across, patch) > maxValues {
		return fmt.Errorf("the convolution takes more than %d values for one row", maxValues)
	}
	return b.Err()
}
