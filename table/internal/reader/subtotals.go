package reader

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/stats"
)

// labelKind is a kind of label that a row of totals may have.
type labelKind struct {
	label *regexp.Regexp
	stems []string // a part of each of its words
}

// newLabelKind matches the texts that start or end with one of the words: Subtotal, Total East, East Average.
func newLabelKind(words, stems string) labelKind {
	label := regexp.MustCompile(`(?i)^[*\s]*(?:` + words + `)(?:$|[\s:.(*])|\s(?:` + words + `)[\s:.*]*$`)
	return labelKind{label, strings.Fields(stems)}
}

var (
	sumLabels  = newLabelKind(sumWords+`|sum`, "tota sum gesamt ergebnis somme razem jumlah итого всего 计 計")
	meanLabels = newLabelKind(meanWords+`|average`, "mean medi rata mittel moyenne average")
)

// mayBeLabel spares dates and most IDs, which have too few letters, a closer look.
func mayBeLabel(text string) bool {
	letters := 0
	for i := range len(text) {
		if text[i] >= 'A' {
			letters++
		}
	}
	return letters >= len("sum")
}

// matches spares most texts the regular expression.
func (k labelKind) matches(text string) bool {
	lower := strings.ToLower(text)
	hasStem := slices.ContainsFunc(k.stems, func(stem string) bool { return strings.Contains(lower, stem) })
	return hasStem && k.label.MatchString(text)
}

// findSubtotals returns the rows among the data that are sums or means of other rows. Their numbers must show that,
// and so must either their labels or their places.
func (d *draft) findSubtotals(threads int) []int {
	texts := make([]map[string]bool, len(d.Columns)) // of each column, those that label sums or means
	parallel.For(len(texts), threads, func(j int) {
		for word := range d.Columns[j].Cells.Words() {
			if word.IsNonValue() && mayBeLabel(word.Text) && (sumLabels.matches(word.Text) || meanLabels.matches(word.Text)) {
				if texts[j] == nil {
					texts[j] = map[string]bool{}
				}
				texts[j][word.Text] = true
			}
		}
	})
	totals := d.confirmSums(d.labelledAs(sumLabels, texts), 1)
	if totals == nil { // one number may well lie at the mean of a few others
		totals = d.confirmSums(d.labelledAs(meanLabels, texts), 2)
	}
	if totals == nil {
		totals = d.confirmSums(d.placedAsSums(), 2)
	}
	return totals
}

// dropSubtotals returns the lines of the rows that it drops.
func (d *draft) dropSubtotals(threads int) (lines []int) {
	totals := d.findSubtotals(threads)
	if len(totals) == 0 {
		return nil
	}
	var kept Lines
	for row := range d.Rows() {
		line := d.Lines.Of(row)
		if len(lines) < len(totals) && totals[len(lines)] == row {
			lines = append(lines, line)
		} else {
			kept.add(row-len(lines), line)
		}
	}
	d.Lines = kept
	for _, c := range d.Columns {
		c.Cells.Delete(totals)
	}
	return lines
}

// labelledAs returns, in order, the rows that have such a label in any column, given the texts that may be one.
func (d *draft) labelledAs(kind labelKind, texts []map[string]bool) []int {
	rows := map[int]bool{}
	for j, c := range d.Columns {
		labels := maps.Clone(texts[j])
		maps.DeleteFunc(labels, func(text string, _ bool) bool { return !kind.matches(text) })
		for row := 0; len(labels) > 0 && row < d.Rows(); row++ {
			if word, _ := c.Cells.Word(row); labels[word.Text] {
				rows[row] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(rows))
}

// placedAsSums finds subtotals that have no telling label, in a table that has labels at all.
// Two columns must divide into the same groups, each of which ends in its sum.
func (d *draft) placedAsSums() []int {
	if !slices.ContainsFunc(d.Columns, func(c *Column) bool { return c.Cells.HasNonValue() }) {
		return nil
	}
	var found []int
	for _, c := range d.Columns[max(0, len(d.Columns)-maxSummedColumns):] {
		ends := c.groupEnds()
		if ends != nil && slices.Equal(ends, found) {
			return ends
		}
		if ends != nil {
			found = ends
		}
	}
	return nil
}

// groupEnds returns the rows that each hold the sum of the rows since the last such row, if they divide the whole
// column into groups. A last row that is left over, and may be the grand total, is among them.
func (c *Column) groupEnds() (ends []int) {
	var group summary
	start, rows := 0, c.Cells.Len()
	sums := map[float64]bool{}
	for row := 0; row < rows && row-start <= maxGroupRows; row++ {
		x := c.Cells.Value(row)
		if group.positive >= minSummedRows && nearlyEqual(x, group.sum) {
			ends, sums[x] = append(ends, row), true
			group, start = summary{}, row+1
		} else {
			group = group.plus([]float64{x})
		}
	}
	switch {
	case len(sums) < 2 || start < rows-1: // equal sums may be a design that repeats, such as 1, 2, 3, 6
		return nil
	case start == rows-1:
		return append(ends, start)
	}
	return ends
}

// confirmSums returns those of the labelled rows in which at least half of the numbers, and at least minMatches, are
// sums or means of other rows: the group just above or just below, or several groups above, or the whole table.
// It returns nil unless that holds for most of them. Where Total is a firm or Average a grade, a few match by chance.
func (d *draft) confirmSums(labelled []int, minMatches int) (confirmed []int) {
	if len(labelled) == 0 || 2*len(labelled) > d.Rows() {
		return nil
	}
	matches, numbers := make([]int, len(labelled)), make([]int, len(labelled))
	rows, values := stats.Sequence(d.Rows()), make([]float64, d.Rows())
	for _, c := range d.Columns {
		c.Cells.Gather(rows, values)
		groups, all := sumGroups(values, labelled)
		pending := 0.0 // the sum of the groups since the last total of groups
		for i, row := range labelled {
			above, below := groups[i], groups[i+1]
			pending += above.sum
			x := values[row]
			if math.IsNaN(x) || x == 0 || above.isConstant(x) || below.isConstant(x) {
				continue // it says nothing, as a year or a shop's number that all the group has
			}
			numbers[i]++
			endsGroups := above.count == 0 && nearlyEqual(x, pending)
			if endsGroups {
				pending = 0
			}
			if endsGroups || above.isSummedBy(x) || below.isSummedBy(x) || all.isSummedBy(x) {
				matches[i]++
			}
		}
	}
	for i, row := range labelled {
		if matches[i] >= minMatches && 2*matches[i] >= numbers[i] {
			confirmed = append(confirmed, row)
		}
	}
	if 2*len(confirmed) <= len(labelled) {
		return nil
	}
	return confirmed
}

// group sums up the numbers between two labelled rows.
type group struct {
	sum, low, high float64
	count          int
}

func (g group) isConstant(x float64) bool { return g.count > 1 && g.low == x && g.high == x }

// isSummedBy reports whether x is the group's sum or its mean.
func (g group) isSummedBy(x float64) bool {
	return nearlyEqual(x, g.sum) || nearlyEqual(x, g.sum/float64(g.count))
}

// sumGroups returns the group above each labelled row and the one below the last, and all of them as one.
func sumGroups(values []float64, labelled []int) (groups []group, all group) {
	start := 0
	for _, end := range append(slices.Clone(labelled), len(values)) {
		g := group{low: math.Inf(1), high: math.Inf(-1)}
		for _, x := range values[start:end] {
			if !math.IsNaN(x) {
				g = group{sum: g.sum + x, low: min(g.low, x), high: max(g.high, x), count: g.count + 1}
			}
		}
		groups = append(groups, g)
		all.sum += g.sum
		all.count += g.count
		start = end + 1
	}
	return groups, all
}
