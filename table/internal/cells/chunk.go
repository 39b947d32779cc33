package cells

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// A Chunk holds a run of one column's cells, each as its distance from the smallest, in as few bytes as they need.
type Chunk struct {
	words *Words         // nil if there are none
	data  unsafe.Pointer // see offsets
	base  Cell
	top   Cell // the largest cell, if the order of the cells is that of their values; otherwise 0
	rows  int32
	width uint8 // bytes for each cell
	shift uint8 // low bits that all the cells share

	allWords bool
}

// Pack makes a chunk of the cells.
func Pack(cells []Cell, words Words) Chunk {
	if len(cells) == 0 {
		return Chunk{}
	}
	first := cells[0]
	low, high, differing := first, first, Cell(0)
	for _, cell := range cells {
		low, high = min(low, cell), max(high, cell)
		differing |= cell ^ first
	}
	c := Chunk{base: low, rows: int32(len(cells)), width: 1}
	if len(words.ends) > 0 {
		c.words = new(words)
	}
	oneTag := low >= boxed && differing&tagMask == 0
	c.allWords = oneTag && low.IsWord()
	if oneTag && !c.allWords { // decimals, all with as many places
		c.top = high
	}
	c.shift = uint8(bits.TrailingZeros64(uint64(differing)) % 64)
	for int(c.width)*8 < bits.Len64(uint64(high-low)>>c.shift) {
		c.width *= 2
	}
	switch c.width {
	case 1:
		fill[uint8](&c, cells)
	case 2:
		fill[uint16](&c, cells)
	case 4:
		fill[uint32](&c, cells)
	default:
		fill[uint64](&c, cells)
	}
	return c
}

// offset is a cell's distance from the smallest of its chunk, in one of the widths.
type offset interface {
	uint8 | uint16 | uint32 | uint64
}

// offsets returns the chunk's data. T must have its width.
func offsets[T offset](c *Chunk) []T { return unsafe.Slice((*T)(c.data), c.rows) }

func fill[T offset](c *Chunk, cells []Cell) {
	stored, base, shift := make([]T, len(cells)), c.base, c.shift%64
	for row, cell := range cells {
		stored[row] = T((cell - base) >> shift)
	}
	c.data = unsafe.Pointer(&stored[0])
}

// Len returns the number of cells.
func (c *Chunk) Len() int { return int(c.rows) }

// Bytes returns about how much memory the chunk takes.
func (c *Chunk) Bytes() int { return 64 + c.Len()*int(c.width) + c.wordList().bytes() }

var noWords Words

func (c *Chunk) wordList() *Words { return cmp.Or(c.words, &noWords) }

func (c *Chunk) at(row int) Cell {
	var distance Cell
	switch c.width {
	case 1:
		distance = Cell(offsets[uint8](c)[row])
	case 2:
		distance = Cell(offsets[uint16](c)[row])
	case 4:
		distance = Cell(offsets[uint32](c)[row])
	default:
		distance = Cell(offsets[uint64](c)[row])
	}
	return c.base + distance<<(c.shift%64)
}

// gather writes the values of the rows to dst, up to the first row that lies outside the chunk, and returns how many
// it wrote. start is the chunk's first row.
func (c *Chunk) gather(rows []int, start int, dst []float64) int {
	dst = dst[:len(rows)]
	if c.width == 1 && c.top != 0 && c.base&tagMask == 0 { // small whole numbers, such as pixels, need no division
		data := offsets[uint8](c)
		lowest, step := float64(c.base.payload()), float64(uint64(1)<<c.shift>>tagBits)
		for i, row := range rows {
			if uint(row-start) >= uint(len(data)) {
				return i
			}
			dst[i] = lowest + step*byteValues[data[row-start]]
		}
		return len(rows)
	}
	switch c.width {
	case 1:
		return gatherAs[uint8](c, rows, start, dst)
	case 2:
		return gatherAs[uint16](c, rows, start, dst)
	case 4:
		return gatherAs[uint32](c, rows, start, dst)
	}
	return gatherAs[uint64](c, rows, start, dst)
}

func gatherAs[T offset](c *Chunk, rows []int, start int, dst []float64) int {
	stored, base, shift := offsets[T](c), c.base, c.shift%64
	for i, row := range rows {
		if uint(row-start) >= uint(len(stored)) {
			return i
		}
		dst[i] = c.value(base + Cell(stored[row-start])<<shift)
	}
	return len(rows)
}

// byteValues is quicker than a conversion.
var byteValues = func() (values [256]float64) {
	for b := range values {
		values[b] = float64(b)
	}
	return values
}()

// firstRows holds 0, 1, 2 and so on.
var firstRows = func() (rows [256]int) {
	for row := range rows {
		rows[row] = row
	}
	return rows
}()

// valueRange returns the smallest and the largest value. Without any, they are +Inf and −Inf.
func (c *Chunk) valueRange() (low, high float64) {
	if c.top != 0 {
		return c.base.number(), c.top.number()
	}
	low, high = math.Inf(1), math.Inf(-1)
	if !c.mayHaveValue() {
		return low, high
	}
	var values [len(firstRows)]float64
	for start := 0; start < c.Len(); start += len(values) {
		count := c.gather(firstRows[:], -start, values[:])
		for _, x := range values[:count] {
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
		}
	}
	return low, high
}

func (c *Chunk) mayHaveValue() bool {
	return !c.allWords || slices.ContainsFunc(c.words.values, func(value float64) bool { return !math.IsNaN(value) })
}

func (c *Chunk) value(cell Cell) float64 {
	if cell.IsWord() {
		return c.words.values[cell.payload()]
	}
	return cell.number()
}
