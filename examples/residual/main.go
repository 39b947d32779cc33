// Residual defines a new layer, trains it with gnn's trainers, and saves and restores its weights.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gorgonia.org/gorgonia"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/trainers"
)

// residual computes x + gain·tanh(inner(x)). Its two methods make it a layers.Layer.
type residual struct {
	inner *layers.Dense
	gain  *graph.Param
}

func (r residual) Params() []*graph.Param { return append(r.inner.Params(), r.gain) }

func (r residual) Apply(b *graph.Builder, x *graph.Node) *graph.Node {
	branch := b.Check(gorgonia.Tanh(r.inner.Apply(b, x))) // any of gorgonia's functions will do
	return b.Add(x, b.Mul(b.Param(r.gain), branch))
}

func newNetwork(random *rand.Rand) layers.Layer {
	const width = 16
	block := func() layers.Layer {
		return residual{layers.NewDense(width, width, layers.Linear, random), graph.NewParam("gain", 1, width)}
	}
	return layers.Sequence{layers.NewDense(1, width, layers.Linear, random), block(), block(), layers.NewDense(width, 1, layers.Linear, random)}
}

func main() {
	const rows = 256
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = 6*float64(i)/rows - 3
		y[i] = math.Sin(2 * x[i])
	}
	random, runtime := rand.New(rand.NewPCG(1, 2)), graph.Runtime{Float32: true}
	sine := trainers.Objective{Layer: newNetwork(random), Loss: trainers.MSE, X: graph.ViewSlice(x, rows, 1), Targets: graph.ViewSlice(y, rows, 1)}
	adam := trainers.Descent{Algorithm: trainers.Adam, Schedule: trainers.CosineRate, Batch: 32, Shuffle: random, Runtime: runtime}
	_, err := trainers.Descend(context.Background(), sine, adam, trainers.Loop{Epochs: 400})

	var file bytes.Buffer
	restored := sine
	restored.Layer = newNetwork(random)
	check(errors.Join(err, layers.Save(&file, sine.Layer), layers.Restore(&file, restored.Layer)))
	score, err := restored.Scorer(runtime)
	check(err)
	mse, err := score()
	check(err)
	fmt.Printf("the restored network fits sin 2x with an MSE of %.3f\n", mse)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
