package validation

import (
	"slices"

	"github.com/gnn/gnn/internal/resample"
)

// differingInputs names the few inputs that may be all that tells copies of a row apart, such as a ticket number or
// a time of export. They are those in which nearly equal rows often differ. It returns nil if there are none, or if
// there are many, as in a survey.
func differingInputs(inputs, targets []hashedColumn, rows []int) []string {
	limit := min(maxDifferingInputs, len(inputs)/inputsPerDiffering)
	if limit == 0 || len(targets) == 0 {
		return nil
	}
	pairs := candidatePairs(inputs, targets, rows, limit+1)
	for j, input := range inputs {
		var both []int
		for _, pair := range pairs {
			both = append(both, pair.first, pair.second)
		}
		hashes := input.hashes(both)
		for i := range pairs {
			if hashes[2*i] != hashes[2*i+1] {
				pairs[i].differing = append(pairs[i].differing, j)
			}
		}
		pairs = slices.DeleteFunc(pairs, func(pair rowPair) bool { return len(pair.differing) > limit })
	}
	counts := make([]int, len(inputs))
	for _, pair := range pairs {
		for _, j := range pair.differing {
			counts[j]++
		}
	}
	var names []string
	for j, count := range counts {
		if count > harmlessPairs && float64(count) >= minDifferingFraction*float64(len(pairs)) {
			names = append(names, inputs[j].Name)
		}
	}
	if len(names) > limit {
		return nil
	}
	return names
}

// rowPair is two rows of a table, and the inputs in which they are known to differ.
type rowPair struct {
	first, second int
	differing     []int
}

// candidatePairs returns a sample of the pairs of rows that have the same targets and agree in some of the inputs.
// The inputs are dealt into blocks, so rows that differ in fewer inputs than there are blocks agree in a whole block.
// Every set of blocks is tried, since one alone may hold too few values to tell rows apart.
func candidatePairs(inputs, targets []hashedColumn, rows []int, blocks int) []rowPair {
	blockSums := make([][]uint64, blocks)
	for block := range blockSums {
		var columns []hashedColumn
		for j := block; j < min(len(inputs), maxHashedInputs); j += blocks {
			columns = append(columns, inputs[j*len(inputs)/min(len(inputs), maxHashedInputs)])
		}
		blockSums[block] = fingerprints(columns, rows)
	}
	answers := fingerprints(targets, rows)
	// Rows are sampled by their keys, so that a row and its copies are sampled together.
	sampled := ^uint64(0) / uint64(1+len(rows)/nearCopySampleRows)
	var pairs []rowPair
	isPaired, keys := map[[2]int]bool{}, make([]uint64, len(rows))
	for set := 1; set < 1<<blocks-1; set++ {
		copy(keys, answers)
		for block, sums := range blockSums {
			if set>>block&1 == 1 {
				addTo(keys, sums)
			}
		}
		latest, found := map[uint64]int{}, 0
		for i, key := range keys {
			if resample.Mix(key) > sampled || found == nearCopySampleRows {
				continue
			}
			earlier, isRepeat := latest[key]
			latest[key] = rows[i]
			if isRepeat && !isPaired[[2]int{earlier, rows[i]}] {
				isPaired[[2]int{earlier, rows[i]}] = true
				pairs = append(pairs, rowPair{first: earlier, second: rows[i]})
				found++
			}
		}
	}
	return pairs
}
