package cells

import (
	"hash/maphash"
	"slices"
)

// Past this many words in one chunk they are names and not categories, and looking for repeats is wasted work.
const maxIndexed = 1024

// A Lexicon collects the words of a chunk that is being built. Its zero value is empty.
type Lexicon struct {
	texts   []byte
	ends    []int
	values  []float64
	missing []bool
	index   []uint16 // by open addressing, the number of each word from 1
}

var seed = maphash.MakeSeed()

// Find returns the cell of a text that was added before.
func (l *Lexicon) Find(text string) (Cell, bool) {
	if l.Full() || len(l.index) == 0 {
		return 0, false
	}
	number := int(*l.slot(text))
	return WordAt(number - 1), number > 0
}

// slot returns the text's place in the index, or the empty one that it would get.
func (l *Lexicon) slot(text string) *uint16 {
	for place := maphash.String(seed, text); ; place++ {
		slot := &l.index[place&uint64(len(l.index)-1)]
		if *slot == 0 || string(nthText(l.texts, l.ends, int(*slot)-1)) == text {
			return slot
		}
	}
}

// Full reports whether there are so many words that repeats are no longer looked for.
func (l *Lexicon) Full() bool { return len(l.ends) >= maxIndexed }

// Add returns the cell for a new word.
func (l *Lexicon) Add(w Word) Cell {
	const slotsPerWord = 8 // so few words collide that the CPU foresees the end of each search
	l.append(w)
	switch count := len(l.ends); {
	case l.Full():
	case slotsPerWord*count <= len(l.index):
		*l.slot(w.Text) = uint16(count)
	default:
		l.index = make([]uint16, max(2*len(l.index), slotsPerWord))
		for i := range count {
			*l.slot(string(nthText(l.texts, l.ends, i))) = uint16(i + 1)
		}
	}
	return WordAt(len(l.ends) - 1)
}

func (l *Lexicon) append(w Word) {
	l.texts = append(l.texts, w.Text...)
	l.ends = append(l.ends, len(l.texts))
	l.values = append(l.values, w.Value)
	l.missing = append(l.missing, w.Missing)
}

// Take returns the words and empties the lexicon, which keeps its room for the next chunk.
func (l *Lexicon) Take() Words {
	if len(l.ends) == 0 {
		return Words{}
	}
	words := Words{string(l.texts), slices.Clone(l.ends), slices.Clone(l.values), slices.Clone(l.missing)}
	clear(l.index)
	*l = Lexicon{l.texts[:0], l.ends[:0], l.values[:0], l.missing[:0], l.index}
	return words
}
