// Package conformal sizes prediction intervals from a model's errors on rows that it did not train on.
//
// An [ErrorModel] says how large an error to expect on a row. Each error is divided by that, and an interval reaches
// as far as the ⌈(n + 1)·level⌉-th smallest of those n ratios. It then holds the true value with that probability,
// whether or not the error model is right, for rows that are drawn as the held-out ones were.
package conformal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/stats"
)

// Quantiles hold the sizes of some errors in rising order. Of more than 999 errors they hold 999 evenly spaced
// quantiles, which give the same intervals.
type Quantiles []float64

const maxQuantiles = 999

// NewQuantiles summarises the sizes of errors.
func NewQuantiles(sizes []float64) Quantiles {
	rising := stats.SortedOrder(sizes)
	q := make(Quantiles, min(len(sizes), maxQuantiles))
	for i := range q {
		q[i] = sizes[rising[rank(len(rising), float64(i+1)/float64(len(q)+1))-1]]
	}
	return q
}

// rank is ⌈(n + 1)·level⌉. It allows for rounding: 10 × 0.9 is not to count as more than 9.
func rank(n int, level float64) int { return max(1, int(math.Ceil(float64(n+1)*level-1e-9))) }

// CheckLevel refuses a level that no interval can have.
func CheckLevel(level float64) error {
	if level > 0 && level <= maxQuantiles/(maxQuantiles+1.0) {
		return nil
	}
	return settings.Errorf("an interval's level must be above 0 and at most 0.999, such as 0.9, not %v", level)
}

// At returns the size that a new error stays within with the given probability.
func (q Quantiles) At(level float64) (float64, error) {
	if err := CheckLevel(level); err != nil {
		return 0, err
	}
	if r := rank(len(q), level); r <= len(q) {
		return q[r-1], nil
	}
	return 0, fmt.Errorf("an interval of %v needs the errors of %.0f unseen rows, and there are %d: ask for a lower level",
		level, math.Ceil(level/(1-level)-1e-6), len(q))
}

// Check refuses quantiles from a file that [NewQuantiles] could not have made.
func (q Quantiles) Check() error {
	if len(q) == 0 || q[0] < 0 || !slices.IsSorted(q) {
		return errors.New("its errors are not in rising order")
	}
	return nil
}
