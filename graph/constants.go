package graph

import (
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// gorgonia shares a few constant nodes of each precision among all graphs, and stores each one's hash on its first
// use. After that they are only read, so graphs can be built on many goroutines.
var hashed32, hashed64 sync.Once

// hashSharedConstants makes the first use of them.
func hashSharedConstants(dtype tensor.Dtype) {
	once := &hashed64
	if dtype == tensor.Float32 {
		once = &hashed32
	} else {
		dtype = tensor.Float64
	}
	once.Do(func() {
		x := gorgonia.NewVector(gorgonia.NewGraph(), dtype, gorgonia.WithName("x"), gorgonia.WithShape(2))
		cost := x
		for _, f := range []func(*Node) (*Node, error){gorgonia.Rectify, gorgonia.Square, gorgonia.Cube, gorgonia.Log2} {
			cost = gorgonia.Must(f(cost))
		}
		_, _ = gorgonia.Grad(gorgonia.Must(gorgonia.Sum(cost)), x)
	})
}
