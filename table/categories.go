package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

// categories returns the distinct texts in the given rows, in natural order, and gives up when there are more than limit.
// Of the spellings of one category, such as Yes and yes or, among numbers, 1 and 1.0, it returns the commonest.
func (c *Column) categories(rows []int, limit int) []string {
	type spelling struct {
		text  string
		value float64
		count int
	}
	var spellings []*spelling
	byText := map[string]*spelling{}
	for i := 0; i < len(rows) && len(spellings) <= 2*limit; i++ {
		text := c.Text(rows[i])
		if s := byText[text]; s != nil {
			s.count++
		} else if !c.Missing(rows[i]) {
			byText[text] = &spelling{text, c.Float(rows[i]), 1}
			spellings = append(spellings, byText[text])
		}
	}
	if len(spellings) <= 2*limit {
		slices.SortStableFunc(spellings, func(a, b *spelling) int { return b.count - a.count })
		seen := map[string]bool{}
		spellings = slices.DeleteFunc(spellings, func(s *spelling) bool {
			key := c.categoryKey(s.text, s.value)
			repeated := seen[key]
			seen[key] = true
			return repeated
		})
	}
	slices.SortFunc(spellings, func(a, b *spelling) int {
		return cmp.Or(cmp.Compare(a.value, b.value), compareNaturally(a.text, b.text))
	})
	texts := make([]string, len(spellings))
	for i, s := range spellings {
		texts[i] = s.text
	}
	return texts
}

func (c *Column) hasOneValue() bool { return len(c.categories(sequence(c.Len()), 8)) == 1 }

// Codes numbers the distinct values in the given rows, in order of appearance. The spellings of one category have one number.
func (c *Column) Codes(rows []int) []int {
	codes, byText, byKey := make([]int, len(rows)), map[string]int{}, map[string]int{}
	for i, row := range rows {
		text := c.Text(row)
		code, known := byText[text]
		if !known {
			key := c.categoryKey(text, c.Float(row))
			if code, known = byKey[key]; !known {
				code = len(byKey)
			}
			byText[text], byKey[key] = code, code
		}
		codes[i] = code
	}
	return codes
}

func (c *Column) categoryKey(text string, value float64) string {
	if c.Kind != Text && math.Abs(value) < maxExact {
		return cells.Format(value + 0) // −0 is 0
	}
	return spellingKey(text)
}

// Above this, different whole numbers may be one float64.
const maxExact = 1 << 53

// spellingKey is the same for texts that are one word typed in different ways. In a code such as A, Aa or AaBb the case counts.
func spellingKey(text string) string {
	folded := foldWords(text)
	letters := slices.DeleteFunc([]rune(folded), func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.Sort(letters); len(slices.Compact(letters)) >= 3 && !hasInnerCapital(text) || folded == "no" || folded == "on" || folded == "off" {
		return folded
	}
	return text
}

var hasInnerCapital = regexp.MustCompile(`\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}`).MatchString

func foldWords(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " "), ".")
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
		if x := spell.Number(text, mark); math.Abs(x) < maxExact {
			return cells.Format(x + 0)
		}
	}
	folded := foldWords(text)
	return cmp.Or(truthValues[folded], folded)
}

// A workbook stores TRUE and FALSE as 1 and 0.
var truthValues = map[string]string{"true": "1", "false": "0"}
