package source

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// decode returns text as UTF-8. If no encoding is named it is guessed, and a doubtful guess is added to the notes.
func decode(in *bufio.Reader, name string, notes *[]string) (io.Reader, error) {
	if name == "" {
		return &guessingDecoder{in: in, notes: notes}, nil
	}
	key := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	if e := utf32Encodings[key]; e != nil { // its byte-order mark starts like that of UTF-16
		return e.NewDecoder().Reader(in), nil
	}
	e := findEncoding(name, key)
	if e == nil {
		return nil, fmt.Errorf("--encoding %.40q is not known: try utf-8, utf-16le, latin-1, cp1251 or shift_jis", name)
	}
	return transform.NewReader(in, unicode.BOMOverride(e.NewDecoder())), nil
}

var utf32Encodings = map[string]encoding.Encoding{
	"utf32":   utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf32le": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf32be": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
}

// webNames translates the names of Python and R, in lower case and without punctuation, where the web has others.
var webNames = map[string]string{
	"utf8sig": "utf-8", "utf8bom": "utf-8", "u8": "utf-8", "cp65001": "utf-8", "usascii": "ascii",
	"utf16": "utf-16", "utf16le": "utf-16le", "utf16be": "utf-16be", "ucs2le": "utf-16le", "ucs2be": "utf-16be",
	"latin": "latin1", "ansi": "windows-1252", "latin7": "iso-8859-13", "latin9": "iso-8859-15",
	"macroman": "macintosh", "maccyrillic": "x-mac-cyrillic", "cp874": "windows-874",
	"shiftjis": "shift_jis", "cp932": "shift_jis", "eucjp": "euc-jp",
	"cp936": "gbk", "euccn": "gbk", "cp949": "euc-kr", "euckr": "euc-kr", "cp950": "big5",
}

// findEncoding returns nil for an unknown name. The key is the name in lower case and without punctuation.
func findEncoding(name, key string) encoding.Encoding {
	for _, label := range []string{name, strings.ReplaceAll(name, "_", "-"), key, webNames[key]} {
		if e, webName := charset.Lookup(label); e != nil && webName != "replacement" {
			return e
		}
	}
	page := strings.TrimPrefix(strings.TrimPrefix(key, "cp"), "ibm") // of DOS, such as cp850
	for _, e := range charmap.All {
		if strings.HasSuffix(fmt.Sprint(e), "Code Page "+page) {
			return e
		}
	}
	return nil
}

// guessingDecoder lets package charset choose the encoding. That looks at only 1024 bytes,
// so it is not asked until the first byte that is not ASCII. Up to there all its choices agree.
type guessingDecoder struct {
	in      *bufio.Reader
	decoded io.Reader
	notes   *[]string
}

func (d *guessingDecoder) Read(p []byte) (int, error) {
	if d.decoded != nil {
		return d.decoded.Read(p)
	}
	if _, err := d.in.Peek(1); err != nil {
		return 0, err
	}
	head, _ := d.in.Peek(min(len(p), d.in.Size()))
	if n := asciiPrefix(head); n > 0 {
		return d.in.Read(p[:n])
	}
	head, _ = d.in.Peek(1024)
	e, name, certain := charset.DetermineEncoding(append(slices.Clone(head), '\n'), "text/plain")
	if !certain && name != "utf-8" {
		*d.notes = append(*d.notes, "read the text as "+name+": --encoding names another")
	}
	d.decoded = e.NewDecoder().Reader(d.in)
	return d.decoded.Read(p)
}

func asciiPrefix(text []byte) int {
	n := 0
	for ; n+32 <= len(text); n += 32 {
		part, order := text[n:n+32], binary.LittleEndian
		all := order.Uint64(part) | order.Uint64(part[8:]) | order.Uint64(part[16:]) | order.Uint64(part[24:])
		if all&0x8080808080808080 != 0 {
			break
		}
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
