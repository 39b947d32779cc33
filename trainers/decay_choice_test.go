package trainers_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/trainers"
)

func TestDecaySearchFollowsTheNoise(t *testing.T) {
	const rows = 40
	for _, threads := range []int{1, 3} {
		search := trainers.DecaySearch{Decays: []float64{1, 0.01, 1e-5}, Epochs: 100, Runtime: graph.Runtime{Threads: threads}}
		clean, noise := sineObjective(rows, 12), sineObjective(rows, 12)
		random := rand.New(rand.NewPCG(1, 1))
		for row := range rows {
			search.Folds = append(search.Folds, row%4)
			noise.Targets.Set(row, 0, random.NormFloat64())
		}
		start := allWeights(clean.Layer)
		if best, err := search.Best(t.Context(), clean); best != 1e-5 || !slices.Equal(start, allWeights(clean.Layer)) {
			t.Errorf("a clean curve got a decay of %v (%v), or its weights were changed", best, err)
		}
		if best, err := search.Best(t.Context(), noise); best < 0.01 {
			t.Errorf("noise got a decay of %v (%v)", best, err)
		}
	}
}
