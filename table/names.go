package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Column returns the column of that name, whatever its case, spacing and punctuation, or else at that position, from 1.
// The error suggests the nearest name.
func (t *Table) Column(name string) (*Column, error) { return t.finder().typed(name) }

// finder looks up many names in one table.
type finder struct {
	table  *Table
	exact  map[string]*Column
	folded map[string][]*Column
}

func (t *Table) finder() *finder {
	f := &finder{table: t, exact: make(map[string]*Column, len(t.Columns))}
	for _, c := range t.Columns {
		f.exact[c.Name] = c
	}
	return f
}

// named returns nil unless just one column answers to the name.
func (f *finder) named(name string) *Column {
	if c := f.exact[name]; c != nil {
		return c
	}
	if f.folded == nil {
		f.folded = map[string][]*Column{}
		for _, c := range f.table.Columns {
			key := foldName(c.Name)
			f.folded[key] = append(f.folded[key], c)
		}
	}
	if matches := f.folded[foldName(name)]; len(matches) == 1 {
		return matches[0]
	}
	return nil
}

// typed looks up a name as the user gave it, which may be a position.
func (f *finder) typed(name string) (*Column, error) {
	if c := f.named(name); c != nil {
		return c, nil
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(f.table.Columns) {
		return f.table.Columns[position-1], nil
	}
	return nil, fmt.Errorf("%s has no column %s: %s", f.table.Name, quote(name), suggest(name, namesOf(f.table.Columns)))
}

// foldName drops what differs between spellings of one name: case, spaces, punctuation and the way accents are stored.
// Signs that tell names apart stay.
func foldName(name string) string {
	folded := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.S) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
	return cmp.Or(folded, name)
}

// suggest offers the name that is nearest to a wrong one or, if none is near, lists them.
func suggest(wrong string, names []string) string {
	if nearest := nearestName(wrong, names); nearest != "" {
		return "did you mean " + quote(nearest) + "?"
	}
	return "it has " + list(names)
}

// nearestName returns "" if no name is near enough to be what was meant.
func nearestName(wrong string, names []string) string {
	wrong = foldName(shorten(wrong))
	nearest, least := "", max(2, len(wrong)/3+1)
	for _, name := range names {
		folded := foldName(shorten(name))
		distance := levenshtein.ComputeDistance(wrong, folded)
		if min(len(wrong), len(folded)) >= 3 && (strings.Contains(folded, wrong) || strings.Contains(wrong, folded)) {
			distance = min(distance, 1)
		}
		if distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

func namesOf(columns []*Column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}
