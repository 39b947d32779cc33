package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/gnn/gnn/table"
)

// records writes any number of rows, a cell at a time, as CSV or as one JSON object.
type records interface {
	// name gives the columns. Calls after the first change nothing.
	name(fields []field)
	Text(text string)
	Float(x float64)
	Rounded(x float64, digits int)
	EndRow() error
	close(warnings []string) error
}

func newRecords(w io.Writer, asJSON bool, key string) records {
	if !asJSON {
		return &csvRecords{Writer: table.NewWriter(w)}
	}
	r := &jsonRecords{w: bufio.NewWriter(w)}
	r.line = fmt.Appendf(nil, `{%q:[`, key)
	return r
}

type csvRecords struct {
	*table.Writer
	named bool
}

func (r *csvRecords) name(fields []field) {
	if r.named {
		return
	}
	for _, f := range fields {
		r.Text(f.name)
	}
	r.named, _ = true, r.EndRow() // Flush returns the same error
}

func (r *csvRecords) close([]string) error { return r.Flush() }

type jsonRecords struct {
	w          *bufio.Writer
	keys       [][]byte
	line       []byte
	rows, cell int
}

func (r *jsonRecords) name(fields []field) {
	for _, f := range fields[len(r.keys):] {
		r.keys = append(r.keys, append(appendJSON(nil, f.name), ':'))
	}
}

func (r *jsonRecords) key() {
	switch {
	case r.cell > 0:
		r.line = append(r.line, ',')
	case r.rows > 0:
		r.line = append(r.line, ",\n{"...)
	default:
		r.line = append(r.line, "\n{"...)
	}
	r.line = append(r.line, r.keys[r.cell]...)
	r.cell++
}

func (r *jsonRecords) Text(text string) {
	r.key()
	r.line = appendJSON(r.line, text)
}

func (r *jsonRecords) Float(x float64) { r.Rounded(x, -1) }

func (r *jsonRecords) Rounded(x float64, digits int) {
	if r.key(); math.IsNaN(x) || math.IsInf(x, 0) {
		r.line = append(r.line, "null"...)
	} else {
		r.line = strconv.AppendFloat(r.line, x, 'g', digits, 64)
	}
}

func (r *jsonRecords) EndRow() error {
	_, err := r.w.Write(append(r.line, '}'))
	r.line, r.cell = r.line[:0], 0
	r.rows++
	return err
}

func (r *jsonRecords) close(warnings []string) error {
	_, _ = fmt.Fprintf(r.w, "%s\n],\"rows\":%d,\"warnings\":%s}\n", r.line, r.rows, appendJSON(nil, orEmpty(warnings)))
	return r.w.Flush()
}

func appendJSON[T string | []string](to []byte, value T) []byte {
	encoded, _ := json.Marshal(value) // strings always encode
	return appendEscaped(to, encoded)
}
