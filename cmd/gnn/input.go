package main

import (
	"io"
	"os"
	"strings"

	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// readingFlags settle what the reader would otherwise work out.
type readingFlags struct {
	Sheet     string `json:"sheet" value:"NAME" help:"the worksheet of an .xlsx file"`
	Separator string `json:"separator" alias:"delimiter sep" value:"CHAR" help:"what stands between the cells: a character, tab or space"`
	Decimal   string `json:"decimal" oneof:"point=.|comma=," help:"the decimal mark"`
	Header    string `json:"header" oneof:"yes=true|no=false" help:"whether the table has a row of column names"`
	Dates     string `json:"dates" oneof:"dmy|mdy" help:"whether 01/02/2024 has the day or the month first"`
	Encoding  string `json:"encoding" value:"NAME" help:"the text encoding, such as windows-1250"`
}

func (r *readingFlags) group() flagGroup { return flagGroup{"Reading the table", r} }

func (r *readingFlags) options(threads int) table.Options {
	return table.Options{
		Sheet: r.Sheet, Separator: r.Separator, Decimal: r.Decimal, Header: r.Header, Dates: r.Dates, Encoding: r.Encoding, Threads: threads,
	}
}

// open opens a file, or standard input for "-", and returns the name that messages give it.
func (s *session) open(path string) (file io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(s.stdin), "standard input", nil
	}
	file, err = os.Open(path)
	return file, path, err
}

func (s *session) readTable(path string, options table.Options) (*table.Table, error) {
	file, name, err := s.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return table.Read(file, name, options)
}

func loadModel(path string, compute model.Compute) (*model.Model, error) {
	m, err := model.Load(path)
	if err == nil {
		m.Options.Compute = compute
	}
	return m, err
}

// rejoinNames mends a list of columns that was split at a comma within a name.
func rejoinNames(t *table.Table, parts []string) (names []string) {
	hasComma := func(name string) bool {
		column, err := t.Column(name)
		return err == nil && strings.Contains(column.Name, ",")
	}
	for len(parts) > 0 {
		taken := min(len(parts), 8)
		for taken > 1 && !hasComma(strings.Join(parts[:taken], ",")) {
			taken--
		}
		names, parts = append(names, strings.Join(parts[:taken], ",")), parts[taken:]
	}
	return names
}
