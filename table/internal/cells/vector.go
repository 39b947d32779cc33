package cells

import (
	"iter"
	"slices"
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
		v.chunks[last].rows -= int32(min(v.ends[last]-n, v.chunks[last].Len()))
		if v.ends[last] = n; v.chunks[last].rows == 0 {
			v.chunks, v.ends = v.chunks[:last], v.ends[:last]
		}
	}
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

// Word returns a row's word, or nil if it holds a plain number.
func (v *Vector) Word(row int) *Word {
	c, start := v.find(row)
	if cell := c.at(row - start); cell.IsWord() {
		return &c.Words[cell.payload()]
	}
	return nil
}

// Text returns a row as it was written.
func (v *Vector) Text(row int) string {
	c, start := v.find(row)
	cell := c.at(row - start)
	if cell.IsWord() {
		return c.Words[cell.payload()].Text
	}
	return cell.text(v.Mark)
}

// Gather writes the values of the rows to dst. It is quickest when they are in order.
func (v *Vector) Gather(rows []int, dst []float64) {
	c, start := &Chunk{}, 0
	for i, row := range rows {
		if uint(row-start) >= uint(c.rows) {
			c, start = v.find(row)
		}
		dst[i] = c.value(c.at(row - start))
	}
}

// Words yields each chunk's words, which the caller may change. A text comes once or more for each chunk that has it.
func (v *Vector) Words() iter.Seq[*Word] {
	return func(yield func(*Word) bool) {
		for i := range v.chunks {
			for k := range v.chunks[i].Words {
				if !yield(&v.chunks[i].Words[k]) {
					return
				}
			}
		}
	}
}
