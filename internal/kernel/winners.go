package kernel

import (
	"math"
	"unsafe"
)

// winnerArgs describes the search for a panel of rows.
type winnerArgs struct {
	weights, offsets unsafe.Pointer
	panel            unsafe.Pointer // for each term, the factor of each row
	terms            *int           // for each term, the offset in bytes of its row of the weights
	count, unitBytes int
	out              unsafe.Pointer // the winner of each row, and then their scores
}

// WinnerSearch finds the unit with the lowest score for each row of a panel, which is [Set.PanelCols] rows.
// A unit's score is its offset plus, for each term, the row's factor times a weight in the unit's column.
// Ties go to the lowest index, and NaN never wins. One goroutine uses it at a time.
type WinnerSearch struct {
	// Panel has a row of factors for each term. Its memory goes on to a multiple of [Set.Block] rows.
	Panel Matrix
	// Found has a row of winners and a row of their scores.
	Found Matrix

	kernel func(*winnerArgs)
	args   winnerArgs
	terms  []int
	stride int
}

// WinnerSearch binds a search to the weights, and to the row of offsets.
func (s *Set) WinnerSearch(weights, offsets Matrix) *WinnerSearch {
	w := &WinnerSearch{
		Panel: s.NewMatrix(RoundUp(weights.Rows, s.Block()), s.PanelCols()), Found: s.NewMatrix(2, s.PanelCols()),
		kernel: s.winners, terms: make([]int, weights.Rows), stride: weights.Stride,
	}
	for term := range w.terms {
		w.SetTerm(term, term)
	}
	w.args = winnerArgs{
		weights: weights.Data, offsets: offsets.Data, panel: w.Panel.Data, terms: &w.terms[0],
		unitBytes: weights.Cols * s.size, out: w.Found.Data,
	}
	return w
}

// SetTerm gives a term another row of the weights than its own. The row must exist.
func (w *WinnerSearch) SetTerm(term, row int) { w.terms[term] = row * w.stride }

// Run searches with so many terms, of which there is at least one.
func (w *WinnerSearch) Run(terms int) {
	w.args.count = len(w.terms[:terms])
	w.kernel(&w.args)
}

func winnersTwin[T Float](p *winnerArgs) {
	const panelBytes = 2 * narrowBytes
	rows := panelBytes / sizeOf[T]()
	winners, best := slice[T](p.out, 0, rows), slice[T](p.out, panelBytes, rows)
	for row := range rows {
		winners[row], best[row] = 0, T(math.Inf(1))
	}
	for unit, offset := range slice[T](p.offsets, 0, p.unitBytes/sizeOf[T]()) {
		for first := 0; first < rows; first += 8 {
			s0, s1, s2, s3, s4, s5, s6, s7 := offset, offset, offset, offset, offset, offset, offset, offset
			for term, at := range unsafe.Slice(p.terms, p.count) {
				w := *(*T)(unsafe.Add(p.weights, at+unit*sizeOf[T]()))
				x := (*[8]T)(unsafe.Add(p.panel, term*panelBytes+first*sizeOf[T]()))
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				s4, s5, s6, s7 = s4+w*x[4], s5+w*x[5], s6+w*x[6], s7+w*x[7]
			}
			for i, score := range [8]T{s0, s1, s2, s3, s4, s5, s6, s7} {
				if score < best[first+i] {
					winners[first+i], best[first+i] = T(unit), score
				}
			}
		}
	}
}
