// Package source turns a file, whether text, gzip or a workbook, into delimited UTF-8 text.
package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// Limits on unpacking.
const (
	MaxUnpacked  = 1 << 30 // bytes of a workbook, and of a gzip file that passes MaxGzipRatio
	MaxGzipRatio = 200
)

const bufferBytes = 32 << 10

// Text is the content of a file.
type Text struct {
	io.Reader
	Workbook bool     // the text is a sheet as CSV, a line for each row, less the blank cells at its end
	Notes    []string // what was assumed; reading may add to them
	close    func()
}

// Close removes any temporary files.
func (t *Text) Close() {
	if t.close != nil {
		t.close()
	}
}

// Open goes by the content of r, not by its name. The sheet and the encoding may be empty.
func Open(r io.Reader, sheet, encoding string) (*Text, error) {
	in := bufio.NewReaderSize(r, bufferBytes)
	if startsWith(in, "\x1f\x8b") {
		unpacked, err := gunzip(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(unpacked, bufferBytes)
	}
	if startsWith(in, "PK\x03\x04") {
		return openWorkbook(in, sheet)
	}
	if sheet != "" {
		return nil, errors.New("--sheet is for .xlsx workbooks, and this is not one")
	}
	for _, other := range otherFormats {
		if startsWith(in, other.magic) {
			return nil, fmt.Errorf("this is %s, which cannot be read: save the table as CSV or .xlsx", other.name)
		}
	}
	text := &Text{}
	text.Reader = &decoder{in: in, label: encoding, notes: &text.Notes}
	return text, nil
}

var otherFormats = []struct{ magic, name string }{
	{"\xd0\xcf\x11\xe0", "an old .xls or a password-protected workbook"},
	{"MATLAB 5.0 MAT", "a .mat file"}, {"MATLAB 7.3 MAT", "a .mat file"}, {"PAR1\x15", "a Parquet file"}, {"\x93NUMPY", "a NumPy file"},
	{"%PDF-", "a PDF file"}, {"$FL2@", "an SPSS file"}, {"<stata_dta>", "a Stata file"},
	{"<!DOCTYPE", "a web page"}, {"<!doctype", "a web page"}, {"<html", "a web page"}, {"<?xml", "an XML file"},
	{`{"`, "a JSON file"}, {"[{", "a JSON file"}, {"{\n", "a JSON file"}, {"[\n", "a JSON file"},
}

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic)) // an error comes back at the next read
	return bytes.Equal(head, []byte(magic))
}

// counter counts the bytes that are read through it.
type counter struct {
	in    io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.bytes += int64(n)
	return n, err
}

// gunzipper refuses a file that unpacks to an unreasonable size.
type gunzipper struct{ packed, unpacked counter }

func gunzip(in io.Reader) (io.Reader, error) {
	g := &gunzipper{packed: counter{in: in}}
	var err error
	if g.unpacked.in, err = gzip.NewReader(&g.packed); err != nil {
		return nil, damagedGzip(err)
	}
	return g, nil
}

func (g *gunzipper) Read(p []byte) (int, error) {
	if g.unpacked.bytes > max(MaxUnpacked, MaxGzipRatio*g.packed.bytes) {
		return 0, fmt.Errorf("it unpacks to over %d GB and %d times its size: if that is right, unpack it first", MaxUnpacked>>30, MaxGzipRatio)
	}
	n, err := g.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

// damagedGzip does not wrap err, lest a file that is cut short be taken for one that has ended.
func damagedGzip(err error) error {
	return errors.New("the gzip file is damaged or cut short: " + err.Error())
}
