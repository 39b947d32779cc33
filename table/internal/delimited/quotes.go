package delimited

import "bytes"

// mendQuotes returns the whole records at the start of text, and how many of its bytes they took.
//
// encoding/csv lets a cell that opens with a quote and is not closed properly swallow the rows below. So spaces after
// a closing quote are dropped, and a quote that is only part of a text, as in "Big" Jim, is hidden behind a zero-width
// space, which is trimmed with the cell's other spaces.
func mendQuotes(text []byte, separator byte, ended bool) (mended []byte, used int) {
	if bytes.IndexByte(text, '"') < 0 {
		return text, len(text)
	}
	mended = make([]byte, 0, len(text))
	whole := 0 // bytes of mended that are whole records
	for at := 0; ; {
		open := bytes.IndexByte(text[at:], '"')
		if open < 0 {
			return append(mended, text[at:]...), len(text)
		}
		if end := bytes.LastIndexByte(text[at:at+open], '\n'); end >= 0 {
			used, whole = at+end+1, len(mended)+end+1
		}
		open += at
		mended, at = append(mended, text[at:open]...), open+1
		if !startsCell(text[:open], separator) {
			mended = append(mended, '"')
			continue
		}
		closed := closeOf(text, at)
		if closed < 0 && !ended {
			return mended[:whole], used
		}
		if next, ok := endsCell(text, closed, separator); ok {
			mended, at = append(mended, text[open:closed]...), next
		} else {
			mended = append(mended, "\u200B\""...)
		}
	}
}

// startsCell reports whether a cell starts after that text.
func startsCell(before []byte, separator byte) bool {
	i := len(before) - 1
	for i >= 0 && isPadding(before[i], separator) {
		i--
	}
	return i < 0 || before[i] == separator || before[i] == '\n'
}

// endsCell reports whether only padding lies between at and the end of a cell, and where that is.
func endsCell(text []byte, at int, separator byte) (end int, ok bool) {
	if at < 0 {
		return 0, false
	}
	for at < len(text) && isPadding(text[at], separator) {
		at++
	}
	return at, at == len(text) || text[at] == separator || text[at] == '\n'
}

func isPadding(b, separator byte) bool { return (b == ' ' || b == '\t') && b != separator }

// closeOf returns the index after the first quote from at that is not doubled, or −1.
func closeOf(text []byte, at int) int {
	for {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i + 1; at == len(text) || text[at] != '"' {
			return at
		}
		at++
	}
}
