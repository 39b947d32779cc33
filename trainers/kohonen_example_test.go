package trainers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/trainers"
)

// A chain of three units starts in a heap, and ends in order on three groups of numbers.
func ExampleKohonen() {
	rows := graph.ViewSlice([]float64{1, 2, 11, 12, 21, 22}, 6, 1)
	layer := layers.NewCompetitive(trainers.MidpointStart(rows, 3))
	k := trainers.Kohonen{
		Layer: layer, Grid: layers.Grid{Cols: 3, Rows: 1}, Epochs: 200,
		Radius: trainers.Span{From: 1, To: 0}, Rate: trainers.Span{From: 0.3, To: 0},
	}
	trainer, err := k.Online(graph.Runtime{}, rows, nil)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := (trainers.Loop{Epochs: k.Epochs}).Run(context.Background(), trainer); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", layer.Positions())
	// Output: [[1.5] [11.5] [21.5]]
}
