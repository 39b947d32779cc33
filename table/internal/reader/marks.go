package reader

import (
	"fmt"
	"strings"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/layout"
	"github.com/gnn/gnn/table/internal/spell"
)

// decimalMarks settles each column's decimal mark: by its own numbers if they show it, or else by the other columns'.
type decimalMarks struct {
	marks     []byte // 0 while a column's is not known
	votes     []spell.MarkVotes
	assumed   []bool // the column was read with a point for want of any evidence
	given     bool   // by a flag
	separator byte
	workbook  bool
}

func newDecimalMarks(option string, l layout.Layout, separator byte, workbook bool) *decimalMarks {
	d := &decimalMarks{
		marks: make([]byte, l.Width), votes: make([]spell.MarkVotes, l.Width), assumed: make([]bool, l.Width),
		given: option != "", separator: separator, workbook: workbook,
	}
	for _, record := range l.Data {
		for j, cell := range record.Cells[:min(l.Width, len(record.Cells))] {
			d.votes[j].Add(cell)
		}
	}
	mark := spell.ParseMark(option)
	for j, votes := range d.votes {
		d.marks[j] = mark
		if workbook && mark == ',' && votes.Comma == 0 && !strings.Contains(votes.Either, ",") {
			d.marks[j] = '.' // the flag is for numbers stored as text; true numbers come with a point
		}
	}
	d.settle()
	return d
}

func (d *decimalMarks) settle() {
	common, conflict := d.commonMark()
	for j, votes := range d.votes {
		ambiguousPoint := strings.Contains(votes.Either, ".")
		switch {
		case d.marks[j] != 0:
		case votes.Mark() != 0:
			d.marks[j] = votes.Mark()
		case common != 0:
			d.marks[j] = common
		case votes.Point > 0, ambiguousPoint && d.workbook, ambiguousPoint && d.separator == ',' && !conflict:
			d.marks[j] = '.'
		case ambiguousPoint && d.separator != ';' && votes.Whole == 0 && !conflict:
			// %.3f writes such numbers. With thousands separators there would be a 987 beside the 1.234.
			d.marks[j], d.assumed[j] = '.', true
		}
	}
}

// commonMark returns the mark on which all the columns of numbers that show one agree, or 0.
// A workbook's true numbers say nothing about those that it holds as text.
func (d *decimalMarks) commonMark() (mark byte, conflict bool) {
	if d.workbook {
		return 0, false
	}
	for _, votes := range d.votes {
		own := votes.Mark()
		if own == 0 || votes.Point+votes.Comma+votes.Whole < votes.Words {
			continue
		}
		if mark != 0 && own != mark {
			return 0, true
		}
		mark = own
	}
	return mark, false
}

// finish gives each column its mark, now that all the rows have voted. parsedWith has the marks that the parser knew;
// a column that had none is given its values here.
func (d *decimalMarks) finish(columns []*Column, parsedWith []byte) {
	for j, c := range columns {
		if parsedWith[j] != 0 {
			continue
		}
		for word := range c.Cells.Words() {
			if strings.IndexByte(word.Text, '.') >= 0 || strings.IndexByte(word.Text, ',') >= 0 {
				d.votes[j].Add(word.Text)
			}
		}
	}
	d.settle()
	for j, c := range columns {
		votes := d.votes[j]
		c.Mark = d.marks[j]
		c.MarkShown = d.given || votes.Mark() != 0 || d.workbook && c.Mark != 0
		if d.assumed[j] {
			c.Assumed = votes.Either
		}
		switch {
		case parsedWith[j] != 0:
			c.Cells.Mark = parsedWith[j]
		case c.Mark == ',':
			c.Cells.Reread(1, func(word cells.Word) (float64, bool) { return spell.Number(word.Text, ','), word.Missing })
		case c.Mark == 0 && votes.Either != "":
			c.Ambiguity = fmt.Errorf("%s may have a decimal mark or a thousands separator: "+
				"say what the decimal mark is with --decimal point or --decimal comma", phrase.Quote(votes.Either))
		}
	}
}
