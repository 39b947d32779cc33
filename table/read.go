package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/gnn/gnn/table/internal/spell"
)

// Options settles what the reader would otherwise work out for itself.
type Options struct {
	Sheet     string
	Separator string
	Decimal   string
	Header    string
	Encoding  string
	Dates     string
	Threads   int
}

// ReadFile reads the table in a file.
func ReadFile(path string, o Options) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, filepath.Base(path), o)
}

// Read reads a table. The name is for messages.
func Read(r io.Reader, name string, o Options) (*Table, error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil || len(records) == 0 {
		return nil, fmt.Errorf("%s is not a table: %v", name, err)
	}
	t := &Table{Name: name, threads: o.Threads}
	t.lines.add(0, 2)
	for i, header := range records[0] {
		var texts []string
		for _, record := range records[1:] {
			texts = append(texts, spell.Trim(record[i]))
		}
		c := Texts(header, texts)
		if c.Kind != Date {
			c.detectKind()
		}
		t.Columns = append(t.Columns, c)
	}
	return t, nil
}

// Stream reads a table in chunks.
func Stream(r io.Reader, name string, o Options, p *Preparation) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) { yield(Read(r, name, o)) }
}
