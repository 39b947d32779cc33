package delimited

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Scanner reads a block a cell at a time. A copy of it goes on from the same place by itself.
type Scanner struct {
	rest      string
	line      int
	separator byte
}

// Scanner returns a scanner at the start of the block.
func (b Block) Scanner() Scanner { return Scanner{rest: b.Text, line: b.Line, separator: b.Separator} }

// Rest returns the text from the next cell on.
func (s *Scanner) Rest() string { return s.rest }

// Line returns the line on which the next cell starts.
func (s *Scanner) Line() int { return s.line }

// Cell reads the next cell, without its quotes but not trimmed, and reports whether it ends its record.
func (s *Scanner) Cell() (cell string, last bool) {
	text, separator := s.rest, s.separator
	start := 0
	for start < len(text) && (text[start] == ' ' || isPadding(text[start], separator)) {
		start++
	}
	if start < len(text) && text[start] == '"' {
		closed := closeOf(text, start+1)
		if end, quoted := endsCell(text, closed, separator); quoted {
			cell = text[start+1 : closed-1]
			s.line += strings.Count(cell, "\n")
			if strings.IndexByte(cell, '"') >= 0 {
				cell = strings.ReplaceAll(cell, `""`, `"`)
			}
			return cell, s.SkipTo(end)
		}
	}
	end := start + cellLength(text[start:], separator)
	return text[start:end], s.SkipTo(end)
}

// cellLength returns the index of the first separator or line end, or the length of the text.
// It looks at eight bytes at once, so that the CPU need not guess where a short cell ends.
func cellLength(text string, separator byte) int {
	const eachByte = 0x0101010101010101
	zeros := func(x uint64) uint64 { return (x - eachByte) &^ x & (0x80 * eachByte) } // exact up to the first
	end := 0
	for ; end+8 <= len(text); end += 8 {
		chars := binary.LittleEndian.Uint64([]byte(text[end : end+8]))
		if found := zeros(chars^uint64(separator)*eachByte) | zeros(chars^'\n'*eachByte); found != 0 {
			return end + bits.TrailingZeros64(found)/8
		}
	}
	for end < len(text) && text[end] != separator && text[end] != '\n' {
		end++
	}
	return end
}

// SkipTo moves past the cell that ends at that index of [Scanner.Rest], and reports whether it ends its record.
func (s *Scanner) SkipTo(end int) (last bool) {
	text := s.rest
	for s.separator == Spaces && end+1 < len(text) && text[end] == ' ' && (text[end+1] == ' ' || text[end+1] == '\n') {
		end++
	}
	s.rest = text[min(end+1, len(text)):]
	last = end == len(text) || text[end] == '\n' || s.separator == Spaces && s.rest == ""
	if last {
		s.line++
	}
	return last
}
