package table

import (
	"slices"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/names"
)

// categories returns the distinct values in the given rows, in natural order.
// It reports false, and gives up early, if there are more than limit.
func (c *Column) categories(rows []int, limit int) (distinct []names.Category, ok bool) {
	var written []names.Category
	byText := map[string]int{}
	indexOf := func(row int) int {
		text := c.Text(row)
		if _, seen := byText[text]; !seen {
			if c.Missing(row) {
				return -1
			}
			byText[text] = len(written)
			written = append(written, names.Category{Text: text, Value: c.Float(row)})
		}
		return byText[text]
	}
	for part := range slices.Chunk(rows, tileCells) {
		for _, k := range MapTexts(c, part, indexOf) {
			if k >= 0 {
				written[k].Rows++
			}
		}
		if len(written) > 2*limit {
			return nil, false
		}
	}
	distinct = names.MergeSpellings(written, c.categoryKey)
	return distinct, len(distinct) <= limit
}

func (c *Column) hasOneCategory() bool {
	const maxSpellings = 8
	distinct, _ := c.categories(stats.Sequence(c.Len()), maxSpellings)
	return len(distinct) == 1
}

// Codes numbers the distinct values in the given rows, in order of appearance.
// The spellings of one category have one number.
func (c *Column) Codes(rows []int) []int {
	byText, byKey := map[string]int{}, map[string]int{}
	return MapTexts(c, rows, func(row int) int {
		text := c.Text(row)
		if code, seen := byText[text]; seen {
			return code
		}
		key := c.categoryKey(text, c.Float(row))
		if _, seen := byKey[key]; !seen {
			byKey[key] = len(byKey)
		}
		byText[text] = byKey[key]
		return byKey[key]
	})
}

// categoryKey is the same for the spellings of one category.
func (c *Column) categoryKey(text string, value float64) string {
	switch {
	case c.Kind == Number:
		return names.NumberKey(text, value)
	case c.Kind == Date && stats.IsFinite(value):
		return phrase.Number(value)
	}
	return names.WordKey(text)
}

// setCategories takes the categories, and counts them in the given rows of c.
func (f *Feature) setCategories(categories []names.Category, c *Column, rows []int) {
	f.Scale, f.Max = 1, 1
	f.OneHot = namesOf(c.members)
	spellings := map[string]int{}
	for k, category := range categories {
		f.Categories = append(f.Categories, category.Text)
		for _, text := range category.Spellings {
			spellings[text] = k
		}
	}
	if len(spellings) > 0 {
		f.Spellings = spellings
	}
	f.Frequencies = make([]float64, len(categories))
	for _, k := range c.categoriesOf(rows, f.categoryIndex()) {
		if k >= 0 {
			f.Frequencies[k]++
		} else {
			f.Blanks++
		}
	}
	for k := range f.Frequencies {
		f.Frequencies[k] /= float64(max(1, len(rows)-f.Blanks))
	}
}

func (f *Feature) categoryIndex() *names.Index { return names.NewIndex(f.Categories, f.Spellings) }

// categoriesOf returns category for each of the rows.
func (c *Column) categoriesOf(rows []int, index *names.Index) []int {
	return MapTexts(c, rows, func(row int) int { return c.category(index, row) })
}

// category returns the index of a row's category, or −1 if it is missing or unseen.
func (c *Column) category(index *names.Index, row int) int {
	switch {
	case !c.Missing(row):
		return index.Find(c.Text(row))
	case c.data.Missing == nil: // a text such as NA is a category if it was one in training, unless the user lists it
		return index.Exact(c.Text(row))
	}
	return -1
}
