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
	Skipped  []delimited.Record // titles, groups, units and comments
	Numbered bool               // the names are numbers, so they might be data
}

// Find lays out a file from its first records, of which there must be one.
func Find(records []delimited.Record, hints Hints) Layout {
	p := newProfile(records)
	header, data := p.findHeader(hints)
	l := Layout{Data: records[data:], DataLine: records[len(records)-1].Next}
	if data < len(records) {
		l.DataLine = records[data].Line
	}
	if header < 0 {
		l.Skipped, l.Width = records[:data], usualWidth(l.Data)
	} else {
		l.Skipped, l.Names = slices.Delete(slices.Clone(records[:data]), header, header+1), p.names(header, data, hints)
		l.Width, l.Numbered = len(l.Names), hints.Header == "" && p.rows[header].foreign == 0 && p.rows[header].values > 0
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
		data = p.firstOfData(top)
		if data > 0 && p.namesColumns(data-1, hints) {
			return data - 1, data
		}
		if hints.Header == "" {
			return -1, data
		}
		top = data
	}
	header, data = top, p.afterHeadings(top)
	for i := top + 1; i < data; i++ { // of two rows that look alike, the upper one names groups
		if r := &p.rows[i]; !p.hasUnits(r) && r.nameScore() >= p.rows[header].nameScore() || p.hasGaps(header, i) {
			header = i
		}
	}
	return header, data
}

// top returns the first row of the table proper, after any titles and details of the export.
func (p *profile) top() int {
	top := -1
	for i, r := range p.rows {
		if !r.full || isComment(r.Record) && r.Cells[0] != "#" || isComment(r.Record) && r.filled != p.usual || strings.HasSuffix(r.Cells[0], ":") && i+1 < len(p.rows) {
			continue
		}
		afterGap := i > 0 && r.Line > p.rows[i-1].Next
		if top < 0 || afterGap && r.values == 0 && r.foreign == p.valued && p.valued > 0 && !p.hasUnits(&r) && (i+1 < len(p.rows) && p.rows[i+1].values > 0) {
			top = i
		}
		if r.values > 0 && r.foreign == 0 && (p.valued > 1 || p.usual == 1 || i > top+8) || p.valued == 0 {
			break
		}
	}
	return max(top, 0)
}

// isHeading reports whether the top row holds names.
func (p *profile) isHeading(i int) bool {
	r := &p.rows[i]
	if p.valued == 0 {
		return 2*r.again < r.filled
	}
	return r.foreign > 0 && (r.foreign >= r.values || r.again == 0 && !p.hasDigitsAmongForeign(r)) || p.numbered(i)
}

// hasDigitsAmongForeign tells a mistyped number, such as 1o.5, from a name.
func (p *profile) hasDigitsAmongForeign(r *row) bool {
	for j, k := range r.kinds[:min(len(r.kinds), len(p.columns))] {
		if k == word && p.columns[j] != word && strings.ContainsAny(r.Cells[j], "0123456789") {
			return true
		}
	}
	return false
}

// firstOfData goes up from a row of data over the sparse rows that have values too.
func (p *profile) firstOfData(i int) int {
	for i > 0 && !isComment(p.rows[i-1].Record) && p.rows[i-1].foreign == 0 && !strings.HasSuffix(p.rows[i-1].Cells[0], ":") &&
		(p.rows[i-1].values > 0 || p.rows[i-1].again > 0) {
		i--
	}
	return i
}

// namesColumns reports whether a row that was passed over holds the names after all: it leaves most columns unnamed,
// or it is a comment with a word for each, as NumPy writes.
func (p *profile) namesColumns(i int, hints Hints) bool {
	r := &p.rows[i]
	if !isComment(r.Record) {
		return r.filled > 1 && r.foreign > 0 || r.filled == 1 && p.usual == 2 && (r.Cells[0] == "" && r.foreign > 0 || hints.Quoted && len(r.Cells) == 1 && p.countsRows(i+1))
	}
	cells := slices.Clone(r.Cells)
	if cells[0] = spell.Trim(cells[0][1:]); cells[0] == "" && hints.Separator == delimited.Spaces {
		cells = cells[1:]
	}
	if i+1 == len(p.rows) || len(cells) != len(p.rows[i+1].Cells) || len(cells) == 1 && hints.Header == "" || strings.HasSuffix(cells[0], ":") {
		return false
	}
	r.Cells = cells
	return true
}

func (p *profile) countsRows(from int) bool {
	return p.rows[from].Cells[0] == "1"
}

// afterHeadings returns the first row below the top that is not more of the header, such as its units.
func (p *profile) afterHeadings(top int) int {
	i := top + 1
	for ; i < len(p.rows) && i <= top+4; i++ {
		r := &p.rows[i]
		wordy := r.values == 0 && (r.foreign > 1 || r.foreign == 1 && p.usual == 1 && !p.hasDigitsAmongForeign(r))
		if !r.enumerates() && !(r.values == 0 && p.hasUnits(r)) && !wordy && !(p.hasGaps(top, i) && p.numbered(i)) {
			break
		}
	}
	return i
}

// hasGaps reports whether the upper row leaves columns unnamed that the lower row names, as merged cells do.
func (p *profile) hasGaps(upper, lower int) bool {
	above, r := p.rows[upper].Cells, &p.rows[lower]
	for j := 1; j < len(r.Cells); j++ {
		if r.Cells[j] != "" && (j >= len(above) || above[j] == "") && !r.enumerates() && !p.hasUnits(r) {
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
