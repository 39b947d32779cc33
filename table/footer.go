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

	// The first group is a word that stands for totals alone, the second one that may be a grade, and the rest may be names.
	// The third group is what follows the word, other than a remark in brackets.
	totalsLabel = regexp.MustCompile(`(?i)^(?:(` + totalsWords + `)|(average|avg)|suma?|std|stdev|sd|min|max)[\s:.]*(?:$|\(.*|[\s:.](.+))`)
)

const totalsWords = `(?:grand |sub)?totals?|summe|gesamt|insgesamt|totaal|totale|somme|jumlah|итого|всего|合计|合計|mean|median|rata-rata|mittelwert|moyenne|promedio`

// footer examines the rows at the end of a draft.
type footer struct {
	*draft
	valued  []bool    // the columns of numbers or dates
	earlier []summary // of each column, in the chunks before this one
	// The rows are to be predicted. A needless prediction does no harm and a lost one does, so a row that could be data stays.
	wary bool
}

// lastRow is a row near the end, and how it compares with the columns that it crosses.
type lastRow struct {
	index   int
	texts   []string // of the cells that are not empty
	first   int      // the column of the first of them
	values  int      // in columns of values
	words   int      // in the other columns
	usual   int      // of those, the ones that their column has near the top too
	foreign bool     // its first cell is a word in a column of values
}

// cutFooter drops the blank rows, notes and totals from the end of the draft, and describes those that had anything in them.
func (d *draft) cutFooter(earlier []summary, wary bool) (dropped []string) {
	f := footer{draft: d, earlier: earlier, wary: wary, valued: make([]bool, len(d.Columns))}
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
		case r.values+r.usual > 0 || 2*len(r.texts) > len(f.Columns):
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
			if r.words++; c.has(text, min(row, probedRows)) && !c.Missing(row) {
				r.usual++
			}
		}
	}
	return r
}

// has reports whether the text is in the first rows.
func (c *Column) has(text string, rows int) bool {
	for row := range rows {
		if c.Text(row) == text {
			return true
		}
	}
	return false
}

// shaped reports whether a row's first cell matches the pattern and that of the first row does not, so that it is not just what the column holds.
func (f *footer) shaped(r lastRow, matches func(string) bool) bool {
	return matches(r.texts[0]) && !matches(f.Columns[r.first].Text(0)) && !f.Columns[r.first].Missing(r.index)
}

func (f *footer) isNote(r lastRow) bool {
	ragged := slices.ContainsFunc(f.ragged, func(ragged raggedRow) bool { return ragged.line == f.Line(r.index) })
	afterGap := f.Line(r.index) > f.Line(r.index-1)+1 || len(f.examine(r.index-1).texts) == 0
	hasData := r.values+r.usual > 0
	marked := f.shaped(r, notePattern.MatchString)
	labelled := marked || f.shaped(r, func(text string) bool { return strings.Contains(text+" ", ": ") })
	if labelled && (r.foreign || ragged || afterGap && 2*len(r.texts) <= len(f.Columns) || !hasData && len(r.texts) < len(f.Columns) && (marked || !f.wary)) {
		return true
	}
	if hasData || f.Columns[r.first].Missing(r.index) {
		return false
	}
	sentence := f.shaped(r, func(text string) bool { return strings.Count(text, " ") >= 3 })
	if len(f.Columns) == 1 {
		return r.foreign && (sentence || afterGap)
	}
	word := r.foreign && !strings.ContainsAny(r.texts[0], "0123456789")
	return (len(r.texts) == 1 || sentence && ragged) && (word || afterGap || ragged || sentence && (r.foreign || !f.wary))
}

// isTotal goes by the label only if that is a word for totals and no more: "Total Energies" is a firm.
func (f *footer) isTotal(r lastRow) bool {
	c := f.Columns[r.first]
	if r.values == 0 || r.words > 1 || r.words == 1 && f.valued[r.first] {
		return false
	}
	label := totalsLabel.FindStringSubmatch(r.texts[0])
	switch {
	case label == nil:
		return (r.foreign || !f.wary) && f.sumsRowsAbove(r)
	case c.has(r.texts[0], r.index):
		return false
	case label[3] != "":
		return f.summarises(r)
	}
	// "Average" may be a grade, though not among names, and "Max" may be a name.
	plain := label[1] != "" || label[2] != "" && c.repeats(0) == 0
	return r.foreign || plain && !f.wary || f.summarises(r) || f.followsTotal(r)
}

func (f *footer) followsTotal(r lastRow) bool {
	const mostSummaries = 8
	return r.index > 1 && f.Rows()-r.index < mostSummaries && f.isTotal(f.examine(r.index-1))
}

// summarises reports whether half a row's numbers are the sum or the mean of those above.
func (f *footer) summarises(r lastRow) bool {
	return 2*f.countMatches(r, func(s summary) []float64 { return []float64{s.sum, s.sum / float64(s.count)} }) >= r.values
}

// sumsRowsAbove finds a row of totals that has no telling label. One sum may be chance, unless the row lacks its first cell too.
// So may several, in a short table of nothing but numbers: 1, 2, 3, 6 and their doubles.
func (f *footer) sumsRowsAbove(r lastRow) bool {
	fewest := 3
	if r.first == 0 && r.values == len(r.texts) {
		fewest = 10
	}
	matches := f.countMatches(r, func(s summary) []float64 {
		if s.positive < fewest || s.negative > 0 || math.Abs(2*s.last-s.sum) < 0.01*s.sum { // in a series that doubles, each value is the sum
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
	for j, c := range f.Columns {
		x := c.Float(r.index)
		if math.IsNaN(x) || misses > matches+4 {
			continue
		}
		c.gather(rows, values)
		if slices.ContainsFunc(expected(f.earlier[j].plus(values)), func(y float64) bool { return math.Abs(x-y) <= 1e-3*math.Abs(y) }) {
			matches++
		} else {
			misses++
		}
	}
	return matches
}

// addTo adds the draft's rows to the summaries of its columns.
func (d *draft) addTo(summaries []summary) {
	rows, values := sequence(d.Rows()), make([]float64, d.Rows())
	for j, c := range d.Columns {
		c.gather(rows, values)
		summaries[j] = summaries[j].plus(values)
	}
}

func (s summary) plus(values []float64) summary {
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
