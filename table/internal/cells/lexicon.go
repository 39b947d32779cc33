package cells

import (
	"slices"
	"strings"
)

// Past this many words in one chunk they are names and not categories, and looking for repeats is wasted work.
const maxIndexed = 1024

// A Lexicon collects the words of a chunk that is being built. Its zero value is empty.
type Lexicon struct {
	words []Word
	index map[string]Cell
}

// Find returns the cell of a text that was added before.
func (l *Lexicon) Find(text string) (Cell, bool) {
	if l.Full() {
		return 0, false
	}
	cell, found := l.index[text]
	return cell, found
}

// Full reports whether there are so many words that repeats are no longer looked for.
func (l *Lexicon) Full() bool { return len(l.words) >= maxIndexed }

// Add returns the cell for a new word. It copies the text, which would otherwise keep its whole line in memory.
func (l *Lexicon) Add(w Word) Cell {
	w.Text = strings.Clone(w.Text)
	cell := WordAt(len(l.words))
	if !l.Full() {
		if l.index == nil {
			l.index = map[string]Cell{}
		}
		l.index[w.Text] = cell
	}
	l.words = append(l.words, w)
	return cell
}

// Words returns the words, in a slice with no room to spare.
func (l *Lexicon) Words() []Word { return slices.Clone(l.words) }
