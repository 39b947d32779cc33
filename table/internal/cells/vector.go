package cells

import (
	"iter"
	"slices"

	"github.com/gnn/gnn/internal/parallel"
)

// A Vector is a column's chunks, end to end.
type Vector struct {
	Mark   byte // the decimal mark that its numbers were written with
	chunks []Chunk
	ends   []int // the row after each chunk
}

// Append adds a chunk at the end.
func (v *Vector) Append(c Chunk) {
	if c.Len() > 0 {
		v.chunks, v.ends = append(v.chunks, c), append(v.ends, v.Len()+c.Len())
	}
}

// Len returns the number of cells.
func (v *Vector) Len() int {
	if len(v.ends) == 0 {
		return 0
	}
	return v.ends[len(v.ends)-1]
}

// Truncate drops the rows from n on. Their words may still be among [Vector.Words].
func (v *Vector) Truncate(n int) {
	for last := len(v.ends) - 1; last >= 0 && v.ends[last] > n; last-- {
		c := &v.chunks[last]
		c.rows -= int32(min(v.ends[last]-n, c.Len()))
		c.top = 0
		v.ends[last] = n
		if c.rows == 0 {
			v.chunks, v.ends = v.chunks[:last], v.ends[:last]
		}
	}
}

// Delete drops the given rows, which must be in rising order. Their words may still be among [Vector.Words].
func (v *Vector) Delete(rows []int) {
	kept := Vector{Mark: v.Mark}
	for i := range v.chunks {
		c := &v.chunks[i]
		start := v.ends[i] - c.Len()
		remaining := make([]Cell, 0, c.Len())
		for row := range c.Len() {
			if len(rows) > 0 && rows[0] == start+row {
				rows = rows[1:]
			} else {
				remaining = append(remaining, c.at(row))
			}
		}
		kept.Append(Pack(remaining, *c.wordList()))
	}
	*v = kept
}

// Clone returns a vector with words of its own, which can be changed without changing those of v.
func (v *Vector) Clone() *Vector {
	clone := &Vector{Mark: v.Mark}
	for _, c := range v.chunks {
		if c.words != nil {
			c.words = new(c.words.clone())
		}
		clone.Append(c)
	}
	return clone
}

// AsWords returns a copy in which each cell is a word of its own, with its text and its value.
func (v *Vector) AsWords() *Vector {
	var words Lexicon
	cells := make([]Cell, v.Len())
	for row := range cells {
		cells[row] = WordAt(row)
		words.append(Word{Text: v.Text(row), Value: v.Value(row), Missing: v.Missing(row)})
	}
	copied := &Vector{}
	copied.Append(Pack(cells, words.Take()))
	return copied
}

// find returns the chunk that holds a row, and the row that it starts at.
func (v *Vector) find(row int) (c *Chunk, start int) {
	i, _ := slices.BinarySearch(v.ends, row+1)
	return &v.chunks[i], v.ends[i] - v.chunks[i].Len()
}

// Value returns a row's number, or NaN.
func (v *Vector) Value(row int) float64 {
	c, start := v.find(row)
	return c.value(c.at(row - start))
}

// Word returns a row's word, or false if it holds a plain number.
func (v *Vector) Word(row int) (Word, bool) {
	c, start := v.find(row)
	if cell := c.at(row - start); cell.IsWord() {
		return c.words.at(int(cell.payload())), true
	}
	return Word{}, false
}

// Missing reports whether a row is a word that stands for a blank.
func (v *Vector) Missing(row int) bool {
	word, _ := v.Word(row)
	return word.Missing
}

// Extremes returns the values of some rows: the smallest and the largest of each chunk.
func (v *Vector) Extremes() (values []float64) {
	for i := range v.chunks {
		low, high := v.chunks[i].valueRange()
		if low <= high {
			values = append(values, low)
		}
		if low < high {
			values = append(values, high)
		}
	}
	return values
}

// HasWords reports whether any cell may be other than a plain number.
func (v *Vector) HasWords() bool { return v.AnyWord(func(Word) bool { return true }) }

// HasNumber reports whether any cell may have a value.
func (v *Vector) HasNumber() bool {
	return slices.ContainsFunc(v.chunks, func(c Chunk) bool { return c.mayHaveValue() })
}

// HasNonValue reports whether any of the words is neither missing nor a value.
func (v *Vector) HasNonValue() bool { return v.AnyWord(Word.IsNonValue) }

// HasMissing reports whether any of the words stands for a blank.
func (v *Vector) HasMissing() bool {
	return slices.ContainsFunc(v.chunks, func(c Chunk) bool { return slices.Contains(c.wordList().missing, true) })
}

// AnyWord reports whether any of the words passes the test.
func (v *Vector) AnyWord(test func(Word) bool) bool {
	for word := range v.Words() {
		if test(word) {
			return true
		}
	}
	return false
}

// Text returns a row as it was written.
func (v *Vector) Text(row int) string {
	c, start := v.find(row)
	cell := c.at(row - start)
	if cell.IsWord() {
		return c.words.at(int(cell.payload())).Text
	}
	return cell.text(v.Mark)
}

// Gather writes the values of the rows to dst. It is quickest when they are in order.
func (v *Vector) Gather(rows []int, dst []float64) {
	for len(rows) > 0 {
		c, start := v.find(rows[0])
		n := c.gather(rows, start, dst)
		rows, dst = rows[n:], dst[n:]
	}
}

// Map writes f(i) to dst[i], for an f that depends only on the text in rows[i].
// Where the rows are in order and their texts repeat, it calls f for only a few of them.
func Map[T any](v *Vector, rows []int, dst []T, f func(i int) T) {
	const slotBits = 8
	var recent [1 << slotBits]struct {
		cell   Cell
		result T
		end    int // tells the chunks apart, as each numbers its own words
	}
	c, start := &Chunk{}, 0
	for i, row := range rows {
		if uint(row-start) >= uint(c.rows) {
			c, start = v.find(row)
		}
		cell, end := c.at(row-start), start+c.Len()
		slot := &recent[(cell>>tagBits)*0x9E3779B97F4A7C15>>(64-slotBits)] // Fibonacci hashing
		if slot.cell != cell || slot.end != end {
			slot.cell, slot.end, slot.result = cell, end, f(i)
		}
		dst[i] = slot.result
	}
}

// Words yields each chunk's words. A text comes once or more for each chunk that has it.
func (v *Vector) Words() iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for i := range v.chunks {
			words := v.chunks[i].wordList()
			for k := range words.ends {
				if !yield(words.at(k)) {
					return
				}
			}
		}
	}
}

// Reread gives each word the value, and the mark of a blank, that read returns for it. Its text stays.
// It calls read on at most so many threads.
func (v *Vector) Reread(threads int, read func(Word) (value float64, missing bool)) {
	const chunksPerThread = 8
	if !v.HasWords() {
		return
	}
	parallel.Spans(len(v.chunks), chunksPerThread, threads, func(first, end int) {
		for _, c := range v.chunks[first:end] {
			words := c.wordList()
			for k := range words.ends {
				words.values[k], words.missing[k] = read(words.at(k))
			}
		}
	})
}
