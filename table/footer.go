package table

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gnn/gnn/table/internal/spell"
)

const (
	maxFooterRows = 40
	probedRows    = 50 // at the top, to see what the columns hold
)

var (
	notePattern = regexp.MustCompile(`(?i)^(?:[*#©†]|` + "```" + `|\(?\d\) |(?:data )?(?:sources?|notes?|footnotes?|sumber|catatan|keterangan|quellen?|fuente|fonte|bron|notas?)(?:$|[\s:.]))`)

	totalsWords = `(?:grand |sub)?totals?|summe|gesamt|insgesamt|totaal|totale|somme|jumlah|итого|всего|合计|合計|mean|median|rata-rata|mittelwert|moyenne|promedio`
	totalsLabel = regexp.MustCompile(`(?i)^(?:(` + totalsWords + `)|(average|avg)|suma?|std|stdev|sd|min|max)(?:$|[\s:.(])`)
)

// footer examines the rows at the end of a draft.
type footer struct {
	*draft
	valued []bool // the columns of numbers or dates
	whole  bool   // the draft has all the file's rows, so sums can be checked
}

// lastRow is a row near the end, and how it compares with the columns that it crosses.
type lastRow struct {
	index   int
	texts   []string // of the cells that are not empty
	first   int      // the column of the first of them
	values  int      // in columns of values
	words   int      // in the other columns
	foreign bool     // its first cell is a word in a column of values
}

// cutFooter drops the blank rows, notes and totals from the end of the draft, and describes those that had anything in them.
func (d *draft) cutFooter(whole bool) (dropped []string) {
	f := footer{draft: d, whole: whole, valued: make([]bool, len(d.Columns))}
	for j, c := range d.Columns {
		values, words := 0, 0
		for row := range min(d.Rows(), probedRows) {
			if c.hasValue(row) {
				values++
			} else if !c.Missing(row) {
				words++
			}
		}
		f.valued[j] = values > 0 && 2*values >= words
	}
	end := f.dataEnd()
	for row := end; row < d.Rows(); row++ {
		if texts := f.examine(row).texts; len(texts) > 0 {
			dropped = append(dropped, describeLine(d.Line(row), texts))
		}
	}
	for _, c := range d.Columns {
		c.cells.Truncate(end)
	}
	return dropped
}

func (c *Column) hasValue(row int) bool {
	return !math.IsNaN(c.Float(row)) || spell.IsDate(c.Text(row))
}

// dataEnd returns the row after the last that is data. A name with no values is data, unless a note or a total stands above it.
func (f *footer) dataEnd() int {
	end := f.Rows()
	for row, examined := end-1, 0; row > 0 && examined < maxFooterRows; row-- {
		r := f.examine(row)
		examined += min(1, len(r.texts))
		switch {
		case len(r.texts) == 0:
			if end == row+1 {
				end = row
			}
		case f.isNote(r) || f.isTotal(r):
			end = row
		case r.values > 0 || 2*len(r.texts) > len(f.Columns):
			return end
		}
	}
	return end
}

func (f *footer) examine(row int) lastRow {
	r := lastRow{index: row}
	for j, c := range f.Columns {
		text := c.Text(row)
		if text == "" {
			continue
		}
		isValue := f.valued[j] && c.hasValue(row)
		if r.texts = append(r.texts, text); len(r.texts) == 1 {
			r.first, r.foreign = j, f.valued[j] && !isValue && !c.Missing(row) && !spell.Placeholder(text)
		}
		if isValue {
			r.values++
		} else if !f.valued[j] {
			r.words++
		}
	}
	return r
}

// shaped reports whether a row's first cell matches the pattern and that of the first row does not, so that it is not just what the column holds.
func (f *footer) shaped(r lastRow, matches func(string) bool) bool {
	return matches(r.texts[0]) && !matches(f.Columns[r.first].Text(0)) && !f.Columns[r.first].Missing(r.index)
}

func (f *footer) isNote(r lastRow) bool {
	i := slices.IndexFunc(f.ragged, func(ragged raggedRow) bool { return ragged.line == f.Line(r.index) })
	labelled := f.shaped(r, notePattern.MatchString) || f.shaped(r, func(text string) bool { return strings.Contains(text+" ", ": ") })
	if labelled && (r.foreign || i >= 0 || r.values == 0 && len(r.texts) < len(f.Columns) || 2*len(r.texts) <= len(f.Columns)) {
		return true
	}
	if r.values > 0 || f.Columns[r.first].Missing(r.index) {
		return false
	}
	sentence := f.shaped(r, func(text string) bool { return strings.Count(text, " ") >= 3 })
	afterGap := f.Line(r.index) > f.Line(r.index-1)+1 || len(f.examine(r.index-1).texts) == 0
	if len(f.Columns) == 1 {
		return r.foreign && (sentence || afterGap)
	}
	word := r.foreign && !strings.ContainsAny(r.texts[0], "0123456789")
	return (len(r.texts) == 1 || sentence && i >= 0) && (word || sentence || afterGap || i >= 0)
}

func (f *footer) isTotal(r lastRow) bool {
	c := f.Columns[r.first]
	if r.values == 0 || r.words > 1 || r.words == 1 && f.valued[r.first] {
		return false
	}
	label := totalsLabel.FindStringSubmatch(r.texts[0])
	if label == nil {
		return f.whole && f.sumsRowsAbove(r)
	}
	for row := range r.index {
		if c.Text(row) == r.texts[0] {
			return false
		}
	}
	// "Average" may be a grade, though not among names, and "Max" may be a name.
	return r.foreign || label[1] != "" || label[2] != "" && c.repeats(0) == 0 || f.whole && f.summarises(r)
}

// summarises reports whether half a row's numbers are the sum or the mean of those above, or a row of totals comes just before.
func (f *footer) summarises(r lastRow) bool {
	const mostSummaries = 8
	if r.index > 1 && f.Rows()-r.index < mostSummaries && f.isTotal(f.examine(r.index-1)) {
		return true
	}
	return 2*f.countMatches(r, func(s summary) []float64 { return []float64{s.sum, s.sum / float64(s.count)} }) >= r.values
}

// sumsRowsAbove finds a row of totals that has no telling label. One sum may be chance, unless the row lacks its first cell too.
func (f *footer) sumsRowsAbove(r lastRow) bool {
	matches := f.countMatches(r, func(s summary) []float64 {
		if s.positive < 3 || s.negative > 0 || math.Abs(2*s.last-s.sum) < 0.01*s.sum { // in a series that doubles, each value is the sum
			return nil
		}
		return []float64{s.sum}
	})
	return 2*matches >= r.values && (matches > 1 || f.Columns[0].Text(r.index) == "" && f.Columns[0].Text(0) != "")
}

type summary struct {
	sum, last                 float64
	count, positive, negative int
}

// countMatches counts the numbers of a row that are, but for rounding, among those expected from the rows above.
func (f *footer) countMatches(r lastRow, expected func(summary) []float64) int {
	matches, misses := 0, 0
	rows, values := sequence(r.index), make([]float64, r.index)
	for _, c := range f.Columns {
		x := c.Float(r.index)
		if math.IsNaN(x) || misses > matches+4 {
			continue
		}
		c.gather(rows, values)
		if slices.ContainsFunc(expected(summarise(values)), func(y float64) bool { return math.Abs(x-y) <= 1e-3*math.Abs(y) }) {
			matches++
		} else {
			misses++
		}
	}
	return matches
}

func summarise(values []float64) (s summary) {
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		s.sum, s.last, s.count = s.sum+x, x, s.count+1
		if x > 0 {
			s.positive++
		} else if x < 0 {
			s.negative++
		}
	}
	return s
}
