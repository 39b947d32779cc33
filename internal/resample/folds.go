package resample

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Fold is one split of a cross-validation. Its rows are in rising order.
type Fold struct {
	Held []int

	number  int
	folds   []int // the number of each row's fold
	forward bool  // it trains only on the folds before it
}

// Train lists the rows to train on. A long table has many folds, so the list is not kept.
func (f Fold) Train() []int {
	rows := make([]int, 0, len(f.folds)-len(f.Held))
	for row, own := range f.folds {
		if f.trainsOn(own) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (f Fold) trainsOn(fold int) bool { return fold < f.number || fold > f.number && !f.forward }

// Whole returns a fold that trains on every row, and holds none out.
func (d Design) Whole() Fold { return Fold{number: 1, folds: make([]int, d.Rows)} }

// Folds returns the splits of a cross-validation, which are fewer than count if rows, groups or times are too few.
//
// Rows with times are cut into count + 1 spans, and each of the last count is held out from those before it.
// The latest comes first, as it has the most rows to train on.
func (d Design) Folds(count int, random *rand.Rand) []Fold {
	var folds []int
	switch {
	case d.Times != nil:
		folds = d.spans(count + 1)
		for row := range folds {
			folds[row]--
		}
	case d.Groups != nil:
		folds = d.assignGroups(count, random)
	default:
		folds = d.assignRows(count, random)
	}
	held := make([][]int, count)
	for row, fold := range folds {
		if fold >= 0 {
			held[fold] = append(held[fold], row)
		}
	}
	var splits []Fold
	for number, rows := range slices.Backward(held) {
		f := Fold{Held: rows, number: number, folds: folds, forward: d.Times != nil}
		if rows != nil && slices.ContainsFunc(folds, f.trainsOn) {
			splits = append(splits, f)
		}
	}
	return splits
}

// assignRows gives each row a fold at random, so that the folds and each class within them are of even size.
func (d Design) assignRows(count int, random *rand.Rand) []int {
	places := make([]int, d.strata()+1) // of each class's next row, when the rows are sorted by class
	for row := range d.Rows {
		places[d.stratum(row)+1]++
	}
	for stratum := range d.strata() {
		places[stratum+1] += places[stratum]
	}
	folds := make([]int, d.Rows)
	for _, row := range random.Perm(d.Rows) {
		folds[row] = places[d.stratum(row)] % count
		places[d.stratum(row)]++
	}
	return folds
}

// assignGroups gives each group, the largest first, to the fold that has the fewest rows of its classes.
// Ties go to the fold with the fewest rows in all.
func (d Design) assignGroups(count int, random *rand.Rand) []int {
	members := d.members(random.Perm(d.Rows))
	slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
	folds := make([]int, d.Rows)
	foldSizes, sameClass := make([]int, count), make([]int, count)
	classSizes := make([]int, d.strata()*count)
	for _, rows := range members {
		best := 0
		for fold := range count {
			sameClass[fold] = 0
			for _, row := range rows {
				sameClass[fold] += classSizes[d.stratum(row)*count+fold]
			}
			if cmp.Or(sameClass[fold]-sameClass[best], foldSizes[fold]-foldSizes[best]) < 0 {
				best = fold
			}
		}
		for _, row := range rows {
			folds[row] = best
			foldSizes[best]++
			classSizes[d.stratum(row)*count+best]++
		}
	}
	return folds
}
