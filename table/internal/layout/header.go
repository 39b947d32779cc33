package layout

import (
	"slices"
	"strings"

	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/spell"
)

// Hints is what is known about a file beforehand.
type Hints struct {
	Header    string                    // "yes", "no" or "" for unknown
	IsHeader  func(cells []string) bool // recognises the expected names; it may be nil
	Separator byte
	Quoted    bool // the text starts with a quote
	Workbook  bool
}

// Layout is where a table's parts are.
type Layout struct {
	Names    []string           // nil without a header; a column without a name has ""
	Width    int                // cells in a row
	Data     []delimited.Record // the first rows of data
	DataLine int                // where they start
	HeadEnd  int                // the line after the last heading, which empty lines may set off from the data
	Skipped  []delimited.Record // titles, groups, units and comments
	Numbered bool               // most of the names are numbers, so they might be data
}

// Find lays out a file from its first records, of which there must be one.
func Find(records []delimited.Record, hints Hints) Layout {
	p := newProfile(records)
	header, data := p.findHeader(hints)
	l := Layout{Data: records[data:], DataLine: records[len(records)-1].Next}
	if data < len(records) {
		l.DataLine = records[data].Line
	}
	if l.HeadEnd = l.DataLine; header < 0 {
		l.Skipped, l.Width = records[:data], usualWidth(l.Data)
	} else {
		l.Skipped, l.Names = slices.Delete(slices.Clone(records[:data]), header, header+1), p.names(header, data, hints)
		l.HeadEnd = records[data-1].Next
		l.Width, l.Numbered = len(l.Names), hints.Header == "" && p.rows[header].values > p.rows[header].foreign
	}
	for _, record := range l.Data {
		if hints.Workbook {
			l.Width = max(l.Width, len(record.Cells))
		}
	}
	return l
}

// findHeader returns the row of the names, or −1, and the first row of data.
func (p *profile) findHeader(hints Hints) (header, data int) {
	if hints.Header != "no" && hints.IsHeader != nil {
		if i := slices.IndexFunc(p.rows, func(r row) bool { return hints.IsHeader(r.Cells) }); i >= 0 {
			return i, p.afterHeadings(i)
		}
	}
	top := p.top()
	if hints.Header == "no" {
		return -1, p.firstOfData(top)
	}
	if !p.isHeading(top) {
		top = p.firstOfData(top)
		if top > 0 && (p.namesFewColumns(top-1, hints) || p.uncomment(top-1, hints)) {
			return top - 1, top
		}
		if hints.Header == "" {
			return -1, top
		}
	}
	header, data = top, p.afterHeadings(top)
	for i := top + 1; i < data; i++ { // of two rows that look alike, the upper one names groups
		if r := &p.rows[i]; !r.enumerates() && !p.hasUnits(r) && (r.distinct() >= p.rows[header].distinct() || p.hasGaps(header, i)) {
			header = i
		}
	}
	return header, data
}

// top returns the first row of the table proper: the first full one, unless that only starts a few details such as "Year,2020"
// that an empty line sets off from a header.
func (p *profile) top() int {
	const mostDetails = 3 // that look just like data
	top, likeData := -1, 0
	for i := 0; i < len(p.rows) && likeData < min(mostDetails, p.usual); i++ {
		r := &p.rows[i]
		if !r.full || p.isAside(i) {
			continue
		}
		heads := r.values == 0 && r.foreign == p.valued && !p.hasUnits(r) && i+1 < len(p.rows) && p.rows[i+1].values > 0
		if top < 0 || heads && r.Line > p.rows[i-1].Next {
			top = i
		}
		if r.foreign == 0 {
			likeData++
		}
	}
	return max(top, 0)
}

// isAside reports whether a row is a comment, or a detail such as "Exported:,2020". A column may be named #, though.
func (p *profile) isAside(i int) bool {
	r := &p.rows[i]
	return isComment(r.Record) && !p.startsWithHashColumn(i) || strings.HasSuffix(r.Cells[0], ":") && i+1 < len(p.rows)
}

// startsWithHashColumn tells the header "# x y" from a comment that happens to have as many words, such as Octave's "# rows: 30".
func (p *profile) startsWithHashColumn(i int) bool {
	r := &p.rows[i]
	commentsGoOn := i+1 < len(p.rows) && p.rows[i+1].Cells[0] == "#"
	isDetail := len(r.Cells) > 1 && strings.HasSuffix(r.Cells[1], ":")
	return r.Cells[0] == "#" && r.filled == p.usual && !commentsGoOn && !isDetail
}

// isHeading reports whether the top row holds names.
func (p *profile) isHeading(i int) bool {
	r := &p.rows[i]
	if p.valued == 0 || r.values+r.foreign == 0 && r.Cells[0] == "" { // R numbers its rows under a blank
		return 2*r.again < r.filled
	}
	// Among more numbers than words, fractions are measurements, unless they are a scale such as "dose,0.1,0.5,1".
	numbers := r.numbersIn()
	measured := hasFraction(numbers) && (len(numbers) < 3 || !rises(numbers))
	return r.foreign > 0 && (r.foreign >= r.values || r.again == 0 && r.mistyped == 0 && !measured) || p.numbered(i)
}

// firstOfData goes up from a row of data over the sparse rows that are data too.
func (p *profile) firstOfData(i int) int {
	for i > 0 && !p.isAside(i-1) && p.rows[i-1].foreign == 0 && p.rows[i-1].values+p.rows[i-1].again > 0 {
		i--
	}
	return i
}

// namesFewColumns reports whether a sparse row just above the data holds the names after all. R writes one name above a vector.
func (p *profile) namesFewColumns(i int, hints Hints) bool {
	r := &p.rows[i]
	if p.isAside(i) {
		return false
	}
	if r.filled > 1 || r.Cells[0] == "" && p.usual == 2 {
		return r.foreign > 0
	}
	return hints.Quoted && len(r.Cells) == 1 && p.usual == 2 && p.rows[i+1].Cells[0] == "1"
}

// uncomment makes names of a comment just above the data if it has one for each column, as NumPy writes them.
func (p *profile) uncomment(i int, hints Hints) bool {
	cells := slices.Clone(p.rows[i].Cells)
	if hints.Separator == delimited.Spaces && (cells[0] == "#" || cells[0] == "%") && len(cells) > 1 {
		cells = cells[1:]
	}
	if !isComment(p.rows[i].Record) || len(cells) != len(p.rows[i+1].Cells) || len(cells) == 1 && hints.Header == "" || strings.Contains(cells[0], ":") {
		return false
	}
	cells[0] = spell.Trim(strings.TrimPrefix(cells[0], "#"))
	p.rows[i].Cells = cells
	return true
}

// afterHeadings returns the first row below the top that is not more of the header, such as its units.
func (p *profile) afterHeadings(top int) int {
	const mostHeadings = 5
	i := top + 1
	for ; i < min(len(p.rows), top+mostHeadings); i++ {
		r := &p.rows[i]
		words := r.values == 0 && (p.hasUnits(r) || r.mistyped == 0 && r.foreign >= min(2, max(1, p.usual)))
		if !words && !r.enumerates() && (!p.hasGaps(top, i) || !p.numbered(i)) {
			break
		}
	}
	return i
}

// hasGaps reports whether the upper row leaves columns unnamed that the lower row names, as merged cells do.
func (p *profile) hasGaps(upper, lower int) bool {
	above, r := p.rows[upper].Cells, &p.rows[lower]
	for j := 1; j < len(r.Cells); j++ {
		if r.Cells[j] != "" && (j >= len(above) || above[j] == "") {
			return true
		}
	}
	return false
}

// names returns the cells of the header. A blank one takes the cell just above, which a merged cell would have spanned.
func (p *profile) names(header, data int, hints Hints) []string {
	names := slices.Clone(p.rows[header].Cells)
	if header > 0 && p.rows[header-1].filled > 1 && p.rows[header-1].Next == p.rows[header].Line && !isComment(p.rows[header-1].Record) {
		above := p.rows[header-1].Cells
		for j := range min(len(names), len(above)) {
			if names[j] == "" {
				names[j] = above[j]
			}
		}
	}
	if !hints.Workbook && hasRowNames(p.rows[data:], len(names), hints) {
		return slices.Insert(names, 0, "")
	}
	return names
}

// hasRowNames reports whether each row starts with a name of its own that the header has no cell for, as R's write.table has it.
func hasRowNames(rows []row, named int, hints Hints) bool {
	seen, wider, lastIsDigits := map[string]bool{}, 0, true
	for _, r := range rows {
		if seen[r.Cells[0]] {
			return false
		}
		if seen[r.Cells[0]] = true; delimited.Extent(r.Cells) == named+1 {
			wider++
			lastIsDigits = lastIsDigits && strings.Trim(r.Cells[named], "0123456789") == ""
		}
	}
	// Between commas, the extra cell may as well be the fraction of a number with a decimal comma.
	return 2*wider > len(rows) && (hints.Quoted || hints.Separator != ',' || !lastIsDigits)
}
