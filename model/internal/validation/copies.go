package validation

import (
	"math"
	"slices"

	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table"
)

// copies are the rows that repeat one another more often than chance explains.
type copies struct {
	groups    []int    // a number for each row, shared by its copies
	repeats   int      // the rows that repeat an earlier one
	differing []string // the inputs in which copies need not agree
}

// findCopies returns nil if no row repeats, or if the repeats are no more than chance explains:
// new rows will then repeat the training rows just as often, and a random split is the honest one.
func findCopies(inputs, targets []hashedColumn, rows []int) *copies {
	differing := differingInputs(inputs, targets, rows)
	if differing != nil {
		isDiffering := func(c hashedColumn) bool { return slices.Contains(differing, c.Name) }
		agreeing := slices.DeleteFunc(slices.Clone(inputs), isDiffering)
		found := findExactCopies(agreeing, targets, rows)
		if found != nil && agreeInTargets(agreeing, targets, rows) {
			found.differing = differing
			return found
		}
	}
	return findExactCopies(inputs, targets, rows)
}

// findExactCopies is findCopies for rows that agree in all the given inputs.
func findExactCopies(inputs, targets []hashedColumn, rows []int) *copies {
	if len(inputs) > columnsAtOnce && !anyRepeats(inputs, rows) {
		return nil
	}
	patterns := fingerprints(inputs, rows)
	seen := newTally(patterns)
	if seen.distinct < minRowsForFolds || seen.pairs <= harmlessPairs {
		return nil
	}
	identical := seen.pairs
	if !mayBeReplicates(inputs, targets, len(rows)/seen.distinct) {
		identical = equalPairs(sumOf(patterns, fingerprints(targets, rows)))
	}
	if identical <= harmlessPairs {
		return nil
	}
	var isChance bool
	if len(inputs) == 1 { // there are no near misses to go by
		isChance = inputs[0].Kind == table.Text || identical < seen.pairs
	} else {
		isChance = isExplainedByChance(identical, inputs, rows, patterns, seen)
	}
	if isChance {
		return nil
	}
	return &copies{groups: seen.number(patterns), repeats: len(rows) - seen.distinct}
}

// mayBeReplicates reports whether rows with the same inputs count as copies even if their targets differ, as when
// each sample is measured three times. Categories, and inputs that many rows share, will come again in new rows.
func mayBeReplicates(inputs, targets []hashedColumn, rowsPerPattern int) bool {
	isText := func(c hashedColumn) bool { return c.Kind == table.Text }
	hasText := slices.ContainsFunc(slices.Concat(inputs, targets), isText)
	return len(inputs) > 1 && rowsPerPattern <= maxReplicates && !hasText
}

// spanning counts the rows that have a copy in another of the given groups.
func (c *copies) spanning(groups []int) int {
	firstGroups, spans := map[int]int{}, map[int]bool{}
	for i, original := range c.groups {
		if _, seen := firstGroups[original]; !seen {
			firstGroups[original] = groups[i]
		}
		spans[original] = spans[original] || firstGroups[original] != groups[i]
	}
	return len(slices.DeleteFunc(slices.Clone(c.groups), func(original int) bool { return !spans[original] }))
}

const columnsAtOnce = 4

// anyRepeats reports whether two rows have the same inputs. It reads a few columns at a time, and only of the rows
// that are still alike, so on most tables it ends after the first few. It takes the columns in a scattered order,
// since neighbours, such as the pixels along an image's edge, tell few rows apart.
func anyRepeats(inputs []hashedColumn, rows []int) bool {
	sums := make([]uint64, len(rows))
	scattered := slices.SortedFunc(slices.Values(inputs), func(a, b hashedColumn) int {
		return compareScattered(a.Column, b.Column)
	})
	for columns := range slices.Chunk(scattered, columnsAtOnce) {
		addTo(sums, fingerprints(columns, rows))
		seen := newTally(sums)
		if seen.distinct == len(rows) {
			return false
		}
		alike := slices.DeleteFunc(stats.Sequence(len(rows)), func(i int) bool { return !seen.repeats(sums[i]) })
		rows, sums = stats.Gather(rows, alike), stats.Gather(sums, alike)
	}
	return true
}

// isExplainedByChance reports whether so many pairs of rows could be identical if none were a copy.
// Either of two estimates may explain them.
//
//   - Independent inputs give (all pairs)·Πpⱼ, where pⱼ is the chance that two distinct rows agree in input j.
//   - Inputs that go together, as the answers to a survey do, repeat more often than that. But then they also give
//     near misses, which copies do not. If nⱼ pairs differ only in input j, and nⱼₖ only in both j and k, then
//     about nⱼ·nₖ/nⱼₖ differ in neither.
func isExplainedByChance(identical float64, inputs []hashedColumn, rows []int, patterns []uint64, seen *tally) bool {
	// Of very many distinct rows, a sample is taken by their hashes, so that their order does not matter.
	oneIn := uint64(1 + seen.distinct/agreementSampleRows)
	var distinctRows []int
	for i, pattern := range patterns {
		if pattern <= math.MaxUint64/oneIn && seen.firstPlace(pattern, i) == i {
			distinctRows = append(distinctRows, rows[i])
		}
	}
	needed := (identical - harmlessPairs) / copiesOverChance
	independent := allPairs(len(rows))
	for j := 0; j < len(inputs) && independent >= needed; j++ {
		independent *= equalPairs(inputs[j].hashes(distinctRows)) / allPairs(len(distinctRows))
	}
	if independent >= needed {
		return true
	}
	equal := seen.pairs
	equalWithout := func(hashes []uint64) float64 {
		others := slices.Clone(patterns)
		for i, hash := range hashes {
			others[i] -= hash
		}
		return equalPairs(others)
	}
	var products, doubleMisses float64
	for j := 0; j+1 < len(inputs); j += 1 + len(inputs)/maxNearMissPairs {
		first, second := inputs[j].hashes(rows), inputs[j+1].hashes(rows)
		firstMisses, secondMisses := equalWithout(first)-equal, equalWithout(second)-equal
		products += firstMisses * secondMisses
		doubleMisses += equalWithout(sumOf(first, second)) - firstMisses - secondMisses - equal
	}
	return products/max(doubleMisses, 1) >= needed
}

// agreeInTargets reports whether rows with the same inputs differ in their targets far less often than any two rows do.
// Copies do. The rows of one shop, which share its size and its town, do not.
func agreeInTargets(inputs, targets []hashedColumn, rows []int) bool {
	patterns, answers := fingerprints(inputs, rows), fingerprints(targets, rows)
	amongRepeats := 1 - equalPairs(sumOf(patterns, answers))/equalPairs(patterns)
	amongAll := 1 - equalPairs(answers)/allPairs(len(rows))
	return amongRepeats < maxTargetDisagreement*amongAll
}
