package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/layout"
	"github.com/gnn/gnn/table/internal/source"
	"github.com/gnn/gnn/table/internal/spell"
)

const (
	headBytes = 128 << 10 // the top of a file shows its layout
	headRows  = 200

	// A block has enough rows to make up for the fixed cost of a chunk in each column.
	blockRows     = 512
	minBlockBytes = 256 << 10
	maxBlockBytes = 4 << 20
)

// reader is a file being read.
type reader struct {
	name        string
	options     Options
	preparation *Preparation // may be nil
	text        *source.Text
	splitter    *delimited.Splitter

	separator  byte
	blockBytes int
	layout     layout.Layout
	decimals   *decimalMarks
	parser     parser

	fields  []field   // the first chunk settles them for the rest
	earlier []summary // of each column, in the chunks so far
	skipped skipped
}

func newReader(in io.Reader, name string, o Options, p *Preparation) (*reader, error) {
	separator, err := o.separator()
	if err = cmp.Or(err, settings.Check(&o)); err != nil {
		return nil, err
	}
	text, err := source.Open(in, o.Sheet, o.Encoding)
	if err != nil {
		return nil, err
	}
	r := &reader{name: Printable(cmp.Or(name, "the table")), options: o, preparation: p, text: text, splitter: delimited.NewSplitter(text), separator: separator}
	if err = r.findSeparator(); err == nil {
		err = r.findLayout()
	}
	if err != nil {
		text.Close()
		return nil, err
	}
	return r, nil
}

// peek returns the top of the file, with several lines however long they are.
func (r *reader) peek(separator byte) (delimited.Block, error) {
	for size := headBytes; ; size *= 4 {
		block, err := r.splitter.Peek(size, separator)
		if err != nil || block.Last || size >= MaxLineBytes || bytes.Count(bytes.TrimSpace(block.Text), []byte("\n")) >= 10 {
			return block, err
		}
	}
}

func (r *reader) findSeparator() error {
	if r.text.Workbook {
		r.separator = ','
		return nil
	}
	block, err := r.peek(delimited.None)
	if err != nil {
		return err
	}
	if top := block.Text[:min(len(block.Text), 1024)]; bytes.Count(top, []byte{0}) > 1 && !bytes.ContainsAny(top, "\n") || 5*bytes.Count(top, []byte{0}) > len(top) {
		return errors.New("this is not text: save the table as CSV or .xlsx or, if it is UTF-16, add --encoding utf-16le")
	}
	first, _, _ := bytes.Cut(block.Text, []byte("\n"))
	if stated, found := bytes.CutPrefix(bytes.ToLower(bytes.Trim(first, `"`)), []byte("sep=")); found && len(stated) > 0 { // for Excel
		separator, _ := Options{Separator: string(stated[:1])}.separator()
		r.separator = cmp.Or(r.separator, separator)
		r.splitter.SkipTo(2)
	}
	if r.separator == 0 {
		r.separator, err = layout.Separator(r.peek, r.options.Decimal == "comma")
	}
	return err
}

// findLayout moves to the first row of data, and sets the parser up.
func (r *reader) findLayout() error {
	block, err := r.peek(r.separator)
	if err != nil {
		return err
	}
	head := block.Head(headRows)
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	hints := layout.Hints{
		Header: r.options.Header, IsHeader: r.preparation.headerTest(), Separator: r.separator,
		Quoted: bytes.HasPrefix(block.Text, []byte(`"`)), Workbook: r.text.Workbook,
	}
	if r.layout = layout.Find(head, hints); hints.Header == "" && r.preparation.takesForData(r.layout) {
		hints.Header = "no"
		r.layout = layout.Find(head, hints)
	}
	r.earlier = make([]summary, r.layout.Width)
	r.blockBytes = min(max(blockRows*len(block.Text)/(1+bytes.Count(block.Text, []byte("\n"))), minBlockBytes), maxBlockBytes)
	r.decimals = newDecimalMarks(r.options.Decimal, r.layout.Width, r.layout.Data, r.separator, r.text.Workbook)
	r.parser = parser{
		marks: slices.Clone(r.decimals.marks), workbook: r.text.Workbook, keepEmptyLines: r.hasOneColumn(),
		// Without IDs, only their order ties predictions to rows.
		keepBlankRows: r.preparation != nil && len(r.preparation.IDs) == 0,
	}
	if !slices.ContainsFunc(r.layout.Names, spell.IsNumber) { // data may equal names that are numbers
		r.parser.header = r.layout.Names
	}
	if r.parser.keepBlankRows && !r.parser.keepEmptyLines {
		r.splitter.SkipTo(r.layout.HeadEnd)
	} else {
		r.splitter.SkipTo(r.layout.DataLine)
	}
	return nil
}

func (r *reader) hasOneColumn() bool {
	used := map[int]bool{}
	for _, record := range append([]delimited.Record{{Cells: r.layout.Names}}, r.layout.Data...) {
		for j, cell := range record.Cells[:min(len(record.Cells), r.layout.Width)] {
			if cell != "" {
				used[j] = true
			}
		}
	}
	return len(used) == 1
}

// headerTest returns a test for a row that names half the inputs or more, or nil if the names are of no help.
func (p *Preparation) headerTest() func(cells []string) bool {
	if p == nil || p.Headerless {
		return nil
	}
	known := map[string]bool{}
	for _, name := range FeatureNames(p.Inputs) {
		known[foldName(name)] = true
	}
	return func(cells []string) bool {
		found := map[string]bool{}
		for _, cell := range cells {
			if cell != "" && !isDigit(cell[0]) && known[foldName(cell)] {
				found[cell] = true
			}
		}
		return 2*len(found) > len(known)
	}
}

// takesForData reports whether what looks like a header has none of the model's names, and a category of most of its text inputs.
// A few rows of text do not show that by themselves. Nor does a model that was trained without names expect years for them.
func (p *Preparation) takesForData(l layout.Layout) bool {
	if p == nil {
		return false
	}
	if p.Headerless && l.Numbered {
		return l.Names[0] != "" && l.Names[0] != "0" // as pandas numbers them
	}
	keys := map[string]bool{}
	for _, cell := range l.Names {
		keys[foldName(cell)] = true
	}
	isCell := func(text string) bool { return keys[foldName(text)] }
	texts, found := 0, 0
	for _, f := range p.Inputs {
		if texts += min(1, len(f.Categories)); slices.ContainsFunc(f.Categories, isCell) {
			found++
		}
	}
	return 2*found > texts && !slices.ContainsFunc(p.Columns, isCell)
}

// batches parses the rest of the file, that many blocks at a time, and yields them in order. The last is marked, or has an error.
func (r *reader) batches(atOnce int) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		var queue []chan *batch
		running := make(chan struct{}, atOnce)
		for ended := false; !ended || len(queue) > 0; {
			if ended || len(queue) > 2*(atOnce-1) {
				if !yield(<-queue[0]) {
					return
				}
				queue = queue[1:]
				continue
			}
			block, err := r.splitter.Next(r.blockBytes, r.separator)
			result := make(chan *batch, 1)
			queue, ended = append(queue, result), block.Last || err != nil
			if err != nil {
				result <- &batch{err: err}
				continue
			}
			go func() {
				running <- struct{}{}
				result <- r.parser.parse(block)
				<-running
			}()
		}
	}
}
