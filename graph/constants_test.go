package graph_test

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/gnn/gnn/graph"
)

// Only a process's first graphs can race, so the test runs in one of its own. It needs -race to see one.
func TestGraphsCanBeBuiltOnManyGoroutines(t *testing.T) {
	const alone = "GNN_TEST_ALONE"
	if os.Getenv(alone) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), alone+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			b := graph.Runtime{Float32: i%2 == 0}.Builder()
			x := b.Input("x", 2, 3)
			y := b.Tanh(b.Sqrt(b.Square(b.ReLU(b.Sigmoid(x)))))
			b.Grad(b.Sum(b.Check(gorgonia.Log2(b.Check(gorgonia.Cube(y))))), x)
			if b.Err() != nil {
				t.Error(b.Err())
			}
		})
	}
	group.Wait()
}
