package source

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// decoder reads text as UTF-8. Package charset chooses the encoding, but looks at only 1024 bytes,
// so it is not asked until the first byte that is not ASCII. Up to there all its choices agree.
type decoder struct {
	in      *bufio.Reader
	label   string // the encoding that the user named
	decoded io.Reader
	notes   *[]string
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.decoded != nil {
		return d.decoded.Read(p)
	}
	if _, err := d.in.Peek(1); err != nil {
		return 0, err
	}
	head, _ := d.in.Peek(min(len(p), d.in.Size()))
	if n := asciiPrefix(head); n > 0 && d.label == "" {
		return d.in.Read(p[:n])
	}
	head, _ = d.in.Peek(1024)
	encoding, name, certain := charset.DetermineEncoding(append(slices.Clone(head), '\n'), "text/plain; charset="+d.label)
	if !certain && d.label != "" {
		return 0, fmt.Errorf("--encoding %q is not known: try utf-8, utf-16le, windows-1251 or shift_jis", d.label)
	}
	if !certain && name != "utf-8" {
		*d.notes = append(*d.notes, "read the text as "+name+": --encoding names another")
	}
	d.decoded = encoding.NewDecoder().Reader(d.in)
	return d.decoded.Read(p)
}

func asciiPrefix(text []byte) int {
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64(text[n:])&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
