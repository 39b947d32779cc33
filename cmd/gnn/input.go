package main

import (
	"io"
	"os"
	"strings"

	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

// readingFlags settle what the reader would otherwise work out.
type readingFlags struct{ table.Options }

func (r *readingFlags) group() flagGroup { return flagGroup{"Reading the table", r} }

func (r *readingFlags) options(threads int) table.Options {
	options := r.Options
	options.Threads = threads
	return options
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
