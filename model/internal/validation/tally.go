package validation

import "math/bits"

// tally counts how often each of some hashes occurs.
//
// Most hashes of a large table occur once, and a table of them all would not fit in the cache. So a small filter
// first finds those that cannot repeat, and only the others are entered.
type tally struct {
	distinct int
	pairs    float64 // of equal hashes

	filter  []filterWord
	entries []entry // open addressing; hashes are evenly spread already
	entered int
}

// filterWord has a bit for each of 32 classes of hashes: whether one has been seen, and whether more than one.
type filterWord struct{ once, again uint32 }

type entry struct {
	hash         uint64
	first, count int32 // where it first occurs, and how often
}

func newTally(hashes []uint64) *tally {
	const hashesPerWord, firstEntries = 4, 64
	t := &tally{
		distinct: len(hashes),
		filter:   make([]filterWord, 1<<bits.Len(uint(len(hashes)/hashesPerWord))),
		entries:  make([]entry, firstEntries),
	}
	for _, hash := range hashes {
		word, bit := t.class(hash)
		word.again |= word.once & bit
		word.once |= bit
	}
	for place, hash := range hashes {
		if t.mayRepeat(hash) {
			t.enter(hash, place)
		}
	}
	return t
}

func (t *tally) class(hash uint64) (word *filterWord, bit uint32) {
	return &t.filter[hash>>32&uint64(len(t.filter)-1)], 1 << (hash >> 27 % 32)
}

func (t *tally) mayRepeat(hash uint64) bool {
	word, bit := t.class(hash)
	return word.again&bit != 0
}

// find returns the hash's entry, or the empty one that it would get.
func (t *tally) find(hash uint64) *entry {
	mask := uint64(len(t.entries) - 1)
	for slot := hash; ; slot++ {
		if e := &t.entries[slot&mask]; e.hash == hash || e.count == 0 {
			return e
		}
	}
}

func (t *tally) enter(hash uint64, place int) {
	e := t.find(hash)
	if e.count > 0 {
		t.distinct--
		t.pairs += float64(e.count)
		e.count++
		return
	}
	*e = entry{hash: hash, first: int32(place), count: 1}
	t.entered++
	if 2*t.entered > len(t.entries) {
		t.grow()
	}
}

func (t *tally) grow() {
	old := t.entries
	t.entries = make([]entry, 2*len(old))
	for _, e := range old {
		if e.count > 0 {
			*t.find(e.hash) = e
		}
	}
}

// repeats reports whether one of the hashes occurs more than once.
func (t *tally) repeats(hash uint64) bool { return t.mayRepeat(hash) && t.find(hash).count > 1 }

// firstPlace returns where the hash at a place first occurs.
func (t *tally) firstPlace(hash uint64, place int) int {
	if !t.mayRepeat(hash) {
		return place
	}
	return int(t.find(hash).first)
}

// number numbers the distinct hashes from 0, in the order of their first places. They must be those of the tally.
func (t *tally) number(hashes []uint64) []int {
	numbers, count := make([]int, len(hashes)), 0
	for place, hash := range hashes {
		if first := t.firstPlace(hash, place); first < place {
			numbers[place] = numbers[first]
		} else {
			numbers[place] = count
			count++
		}
	}
	return numbers
}

// equalPairs counts the pairs of hashes that are equal.
func equalPairs(hashes []uint64) float64 { return newTally(hashes).pairs }

func allPairs(n int) float64 { return float64(n) * float64(n-1) / 2 }
