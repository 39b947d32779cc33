package cells

import (
	"math"
	"slices"
)

// A Word is a cell that is kept as text: a name, a blank, a date, or a number such as 007 or $1,200.
type Word struct {
	Text    string
	Value   float64 // NaN unless the text is a number or a date
	Missing bool
}

// IsNonValue reports whether the word is neither missing nor a number or a date.
func (w Word) IsNonValue() bool { return !w.Missing && math.IsNaN(w.Value) }

// Words is a list of words. A column of IDs has one for each row, so they are kept without a pointer for each,
// which every garbage collection would have to follow.
type Words struct {
	texts   string // end to end
	ends    []int  // of each text
	values  []float64
	missing []bool
}

// NewWords lists the words.
func NewWords(words ...Word) Words {
	var l Lexicon
	for _, word := range words {
		l.append(word)
	}
	return l.Take()
}

func (w *Words) at(i int) Word {
	return Word{Text: nthText(w.texts, w.ends, i), Value: w.values[i], Missing: w.missing[i]}
}

func nthText[T string | []byte](texts T, ends []int, i int) T {
	if i == 0 {
		return texts[:ends[0]]
	}
	return texts[ends[i-1]:ends[i]]
}

func (w *Words) bytes() int { return len(w.texts) + (8+8+1)*len(w.ends) }

// clone returns words whose values can be changed without changing those of w.
func (w *Words) clone() Words {
	return Words{w.texts, w.ends, slices.Clone(w.values), slices.Clone(w.missing)}
}
