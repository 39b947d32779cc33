package layers

import (
	"fmt"

	"github.com/gnn/gnn/graph"
)

// Pooling cuts an image into windows that do not overlap. Pixels that are left over at the bottom and the right are
// dropped. It is what [MaxPool] and [AveragePool] share.
type Pooling struct {
	Input  Shape  `json:"input"`
	Window Window `json:"window"`
}

// MaxPool gives the largest value in each window, for each channel.
//
// A ReLU gives the same result after it as before it, and takes less time after it.
type MaxPool struct{ Pooling }

// AveragePool gives the mean of each window, for each channel.
type AveragePool struct{ Pooling }

// Apply implements [Layer].
func (p *MaxPool) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if err := p.check(x); err != nil {
		return b.Fail(err)
	}
	pixels := make([]*graph.Node, p.Window.size())
	for i := range pixels {
		pixels[i] = b.Gather(x, p.columns(i))
	}
	return b.Maximum(pixels[0], pixels[1:]...)
}

// Backward sends each window's gradient to the first pixel that holds its largest value.
func (p *MaxPool) Backward(b *graph.Builder, x, byOutput *graph.Node) (*graph.Node, []*graph.Node) {
	largest := p.Apply(b, x)
	if b.Err() != nil {
		return largest, nil
	}
	var byInput *graph.Node
	for pixel := range p.Window.size() {
		columns := p.columns(pixel)
		remaining := b.Mul(byOutput, b.Greater(largest, b.Gather(x, columns)))
		byInput = addTo(b, byInput, b.Scatter(b.Sub(byOutput, remaining), columns, p.Input.Size()))
		byOutput = remaining
	}
	return byInput, nil
}

// Apply implements [Layer].
func (p *AveragePool) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	if err := p.check(x); err != nil {
		return b.Fail(err)
	}
	var sum *graph.Node
	for pixel := range p.Window.size() {
		sum = addTo(b, sum, b.Gather(x, p.columns(pixel)))
	}
	return b.Scale(1/float64(p.Window.size()), sum)
}

// Backward divides each window's gradient evenly among its pixels.
func (p *AveragePool) Backward(b *graph.Builder, x, byOutput *graph.Node) (*graph.Node, []*graph.Node) {
	if err := p.check(x); err != nil {
		return b.Fail(err), nil
	}
	var byInput *graph.Node
	part := b.Scale(1/float64(p.Window.size()), byOutput)
	for pixel := range p.Window.size() {
		byInput = addTo(b, byInput, b.Scatter(part, p.columns(pixel), p.Input.Size()))
	}
	return byInput, nil
}

// Params implements [Layer].
func (Pooling) Params() []*graph.Param { return nil }

// Output returns the shape of the result.
func (p Pooling) Output() Shape {
	return Shape{p.Input.Height / p.Window.Height, p.Input.Width / p.Window.Width, p.Input.Channels}
}

// columns lists the columns of the input that hold one pixel of every window, counted line by line.
func (p Pooling) columns(pixel int) []int {
	output := p.Output()
	columns := make([]int, 0, output.Size())
	for position := range output.Positions() {
		y := position/output.Width*p.Window.Height + pixel/p.Window.Width
		x := position%output.Width*p.Window.Width + pixel%p.Window.Width
		columns = p.Input.appendPixel(columns, y, x)
	}
	return columns
}

func (p Pooling) check(x *graph.Node) error {
	if err := p.Input.checkRows(x); err != nil {
		return err
	}
	return p.checkWindow()
}

func (p Pooling) checkWindow() error {
	if p.Window.Height > p.Input.Height || p.Window.Width > p.Input.Width {
		return fmt.Errorf("a window of %dx%d does not fit in an image of %dx%d",
			p.Window.Height, p.Window.Width, p.Input.Height, p.Input.Width)
	}
	return p.Window.check()
}

// addTo adds a term to a sum, which is nil at first.
func addTo(b *graph.Builder, sum, term *graph.Node) *graph.Node {
	if sum == nil {
		return term
	}
	return b.Add(sum, term)
}
