package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

// categories returns the distinct texts in the given rows, in natural order, and gives up when there are more than limit.
// In a column of numbers 1 and 1.0 are one category, which has the first spelling.
func (c *Column) categories(rows []int, limit int) []string {
	var texts []string
	values, seenValues := map[string]float64{}, map[float64]bool{}
	for _, row := range rows {
		x := c.Float(row)
		if len(texts) > limit {
			break
		} else if c.Kind != Text && seenValues[x] || c.Missing(row) {
			continue
		}
		text := c.Text(row)
		if _, seen := values[text]; !seen {
			texts, values[text], seenValues[x] = append(texts, text), x, true
		}
	}
	slices.SortFunc(texts, func(a, b string) int {
		return cmp.Or(cmp.Compare(values[a], values[b]), compareNaturally(a, b))
	})
	return texts
}

// fitCategories takes the categories, and their shares among the given rows.
func (f *Feature) fitCategories(categories []string, c *Column, rows []int) {
	f.Categories, f.Shares, f.Scale, f.Max = categories, make([]float64, len(categories)), 1, 1
	index := newCategoryIndex(categories)
	for _, row := range rows {
		if k := index.of(c, row); k >= 0 {
			f.Shares[k]++
		} else {
			f.Blanks++
		}
	}
	for k := range f.Shares {
		f.Shares[k] /= float64(max(1, len(rows)-f.Blanks))
	}
}

// categoryIndex finds a category by its text or, failing that, by another spelling that only it has: Yes for yes, 1.0 for 1.
type categoryIndex struct {
	exact, folded map[string]int
}

func newCategoryIndex(categories []string) *categoryIndex {
	index := &categoryIndex{exact: map[string]int{}, folded: map[string]int{}}
	for k, text := range categories {
		index.exact[text] = k
		key := foldCategory(text)
		if _, taken := index.folded[key]; taken {
			k = -1
		}
		index.folded[key] = k
	}
	return index
}

// of returns the index of a row's category, or −1 if it is missing or unseen.
func (x *categoryIndex) of(c *Column, row int) int {
	text := c.Text(row)
	if k, found := x.exact[text]; found {
		return k
	}
	if k, found := x.folded[foldCategory(text)]; found && !c.Missing(row) {
		return k
	}
	return -1
}

func foldCategory(text string) string {
	for _, mark := range []byte{'.', ','} {
		if x := spell.Number(text, mark); !math.IsNaN(x) && math.Abs(x) < 1<<53 {
			return cells.Format(x + 0) // −0 is 0
		}
	}
	folded := strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
	return cmp.Or(truthValues[folded], folded)
}

// A workbook stores TRUE and FALSE as 1 and 0.
var truthValues = map[string]string{"true": "1", "false": "0"}
