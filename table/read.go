package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table/internal/delimited"
)

// Options settles what the reader would otherwise work out for itself. The tags make flags of them.
type Options struct {
	Sheet     string `json:"sheet,omitempty" value:"NAME" help:"the sheet of a workbook, by name or number (default: the first that holds a table)"`
	Separator string `json:"separator,omitempty" alias:"sep delimiter" value:"CHARACTER" help:"what stands between cells: a character, tab, space, or none for one column"`
	Decimal   string `json:"decimal,omitempty" oneof:"point=.=dot|comma=," help:"the decimal mark"`
	Header    string `json:"header,omitempty" oneof:"yes=true|no=false" help:"whether the table starts with the names of its columns"`
	Encoding  string `json:"encoding,omitempty" value:"NAME" help:"the text's encoding, such as windows-1251 or shift_jis"`
	Dates     string `json:"dates,omitempty" oneof:"dmy|mdy" help:"whether 01/02/2020 has the day or the month first"`

	Threads int `json:"-"` // the most cores to use, also when the table is encoded; 0 for all
}

// separator returns the separator that the options give, or 0.
func (o Options) separator() (byte, error) {
	named := map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": delimited.Spaces, "none": delimited.None}
	switch text := o.Separator; {
	case text == "" || named[strings.ToLower(text)] != 0:
		return named[strings.ToLower(text)], nil
	case len(text) == 1 && strings.Contains(",;\t |:!#$%&*/=@\\^~", text):
		return text[0], nil
	}
	return 0, settings.Errorf("--separator must be one punctuation mark, tab, space or none, not %s", quote(o.Separator))
}

// ReadFile reads the table in a file.
func ReadFile(path string, o Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describe(path, err)
	}
	defer func() { _ = file.Close() }()
	return Read(file, path, o)
}

// Read reads a table from delimited text, perhaps in gzip, or from an .xlsx workbook. The name is for messages.
func Read(in io.Reader, name string, o Options) (*Table, error) {
	r, err := newReader(in, name, o, nil)
	if err != nil {
		return nil, describe(name, err)
	}
	defer r.text.Close()
	d := r.newDraft()
	unchecked := memoryStep
	for b := range r.batches(cores(o.Threads)) {
		if err := r.add(d, b); err != nil {
			return nil, describe(name, err)
		}
		for i := range b.chunks {
			unchecked += b.chunks[i].Bytes()
		}
		if unchecked > memoryStep && !b.last {
			if unchecked = 0; memory.Check(4*memoryStep, "", "") != nil {
				return nil, fmt.Errorf("%s does not fit in memory, which ran out after %d rows: use fewer rows or columns", Printable(name), d.Rows())
			}
		}
	}
	t, err := r.finish(d, true)
	return t, describe(name, err)
}

// Free memory is checked each time a table has grown by this many bytes.
const memoryStep = 8 << 20

// Stream reads a table in chunks, in memory that does not grow with the file. There is always a first chunk, though it may have no rows.
// Each has the file's line numbers, and its Notes cover the file so far, so those of the last are complete.
//
// A column has one kind in all the chunks: the one that p has for it or, if p is nil or does not know it, that of the first chunk.
// The chunks of a file without a header come as [Preparation.Match] names them.
func Stream(in io.Reader, name string, o Options, p *Preparation) iter.Seq2[*Table, error] {
	const mostAhead = 4 // blocks; whoever takes the chunks cannot keep up with more
	return func(yield func(*Table, error) bool) {
		r, err := newReader(in, name, o, p)
		if err != nil {
			yield(nil, describe(name, err))
			return
		}
		defer r.text.Close()
		for b := range r.batches(min(cores(o.Threads), mostAhead)) {
			d := r.newDraft()
			if err := r.add(d, b); err != nil {
				yield(nil, describe(name, err))
				return
			}
			if b.rows == 0 && !b.last {
				continue
			}
			if t, err := r.finish(d, b.last); !yield(t, describe(name, err)) || err != nil {
				return
			}
		}
	}
}

// describe puts the file's name before an error that lacks it.
func describe(name string, err error) error {
	name = Printable(cmp.Or(name, "the table"))
	if _, wrongCall := errors.AsType[settings.Error](err); err == nil || wrongCall || strings.HasPrefix(err.Error(), name+" ") {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
