package validation

import (
	"math/rand/v2"
	"testing"

	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table"
)

// A sample of the rows of a long table would hold hardly any first occurrences of its few patterns.
func TestCopiesInALongTableDoNotDependOnItsOrder(t *testing.T) {
	const rows = 4 * agreementSampleRows
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 1))
		size, large, shop := make([]float64, rows), make([]float64, rows), make([]float64, rows)
		for row := range rows {
			level := random.IntN(4)
			size[row], large[row], shop[row] = float64(level), float64(level/2), float64(random.IntN(8))
		}
		inputs := (&Dataset{}).hashed([]*table.Column{
			table.Numbers("size", size), table.Numbers("large", large), table.Numbers("shop", shop),
		})
		short := findExactCopies(inputs, nil, stats.Sequence(rows/100))
		if long := findExactCopies(inputs, nil, stats.Sequence(rows)); (long == nil) != (short == nil) {
			t.Errorf("seed %d: the first rows have copies: %v; all the rows: %v", seed, short != nil, long != nil)
		}
	}
}
