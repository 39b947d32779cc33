package table

import (
	"fmt"
	"strings"

	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/spell"
)

// decimalMarks settles each column's decimal mark: by its own numbers if they show it, or else by the other columns'.
type decimalMarks struct {
	marks     []byte // 0 while a column's is not known
	votes     []spell.MarkVotes
	separator byte
	workbook  bool
	assumed   string // a number that was read with a point for want of any evidence
}

func newDecimalMarks(option string, width int, sample []delimited.Record, separator byte, workbook bool) *decimalMarks {
	d := &decimalMarks{marks: make([]byte, width), votes: make([]spell.MarkVotes, width), separator: separator, workbook: workbook}
	for j := range d.marks {
		d.marks[j] = map[string]byte{"point": '.', "comma": ','}[option]
	}
	for _, record := range sample {
		for j, cell := range record.Cells[:min(width, len(record.Cells))] {
			d.votes[j].Add(cell)
		}
	}
	for j, votes := range d.votes {
		if workbook && option == "comma" && votes.Comma == 0 && !strings.Contains(votes.Either, ",") {
			d.marks[j] = '.' // the flag is for numbers stored as text; true ones come with a point
		}
	}
	d.settle()
	return d
}

func (d *decimalMarks) settle() {
	shared, conflict := d.sharedMark()
	for j, votes := range d.votes {
		pointed := strings.Contains(votes.Either, ".")
		switch {
		case d.marks[j] != 0:
		case votes.Mark() != 0:
			d.marks[j] = votes.Mark()
		case shared != 0:
			d.marks[j] = shared
		case votes.Point > 0, pointed && d.workbook, pointed && d.separator == ',' && !conflict:
			d.marks[j] = '.'
		case pointed && d.separator != ';' && votes.Whole == 0 && !conflict: // as %.3f writes; thousands would have 987 beside 1.234
			d.marks[j], d.assumed = '.', votes.Either
		}
	}
}

// sharedMark returns the mark that all the columns of numbers with a say agree on, or 0.
// A workbook's true numbers say nothing about those that it holds as text.
func (d *decimalMarks) sharedMark() (mark byte, conflict bool) {
	for _, votes := range d.votes {
		if own := votes.Mark(); own != 0 && votes.Point+votes.Comma+votes.Whole >= votes.Words && !d.workbook {
			if mark != 0 && own != mark {
				return 0, true
			}
			mark = own
		}
	}
	return mark, false
}

// finish gives values to the words of the columns whose mark was not known when they were read, now that all of them have a say.
func (d *decimalMarks) finish(columns []*Column, readWith []byte) {
	for j, c := range columns {
		if readWith[j] == 0 {
			for word := range c.cells.Words() {
				if strings.ContainsAny(word.Text, ".,") {
					d.votes[j].Add(word.Text)
				}
			}
		}
	}
	d.settle()
	for j, c := range columns {
		switch {
		case readWith[j] != 0:
			c.cells.Mark = readWith[j]
		case d.marks[j] == ',':
			for word := range c.cells.Words() {
				word.Value = spell.Number(word.Text, ',')
			}
		case d.marks[j] == 0 && d.votes[j].Either != "":
			c.doubt = fmt.Errorf("%s may have a decimal mark or a thousands separator: say what the decimal mark is with --decimal point or --decimal comma",
				quote(d.votes[j].Either))
		}
	}
}
