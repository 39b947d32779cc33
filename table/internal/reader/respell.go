package reader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gnn/gnn/table/internal/cells"
	"github.com/gnn/gnn/table/internal/spell"
)

// Respell returns the column as it reads under another spelling, or c itself if that changes nothing.
// What the column's own cells or a flag have shown stays as it is, and so does whatever the spelling leaves open.
// If the texts for a blank change, the column also takes the given kind.
func (c *Column) Respell(want Spelling, kind Kind) *Column {
	if c.MarkShown || c.Kind == Date || kind == Text {
		want.Mark = 0
	}
	if c.OrderShown || c.Kind != Date {
		want.Order = spell.UnknownOrder
	}
	next := Spelling{
		Mark:              cmp.Or(want.Mark, c.Mark),
		Order:             cmp.Or(want.Order, c.Order),
		PercentAsFraction: want.PercentAsFraction && kind == Number && c.HasPercent(),
		Missing:           c.Missing,
	}
	if c.Missing == nil {
		next.Missing = want.Missing
	}
	sameBlanks := slices.Equal(next.Missing, c.Missing)
	if sameBlanks && next.Mark == c.Mark && next.Order == c.Order && next.PercentAsFraction == c.PercentAsFraction {
		return c
	}
	if sameBlanks {
		kind = c.Kind
	}
	return c.reread(next, kind)
}

// reread returns a copy of the column whose values are read again from their texts.
func (c *Column) reread(spelling Spelling, kind Kind) *Column {
	next := new(*c)
	next.Spelling = spelling
	if c.Mark != 0 && spelling.Mark != c.Mark {
		next.Cells = c.Cells.AsWords()
		// The first rows left the mark open, but later ones may show it.
		var votes spell.MarkVotes
		for word := range next.Cells.Words() {
			votes.Add(word.Text)
		}
		next.Mark = cmp.Or(votes.Mark(), spelling.Mark)
	} else {
		next.Cells = c.Cells.Clone()
	}
	if next.Mark != c.Mark {
		next.Ambiguity, next.Assumed = nil, ""
	}
	next.Cells.Reread(1, func(word cells.Word) (float64, bool) {
		word = WordOf(word.Text, cmp.Or(next.Mark, '.'))
		if next.PercentAsFraction {
			word.Value = spell.PercentToFraction(word.Text, word.Value)
		}
		return word.Value, word.Missing
	})
	if next.Missing != nil {
		next.markMissing(next.Missing)
	}
	next.SetKind(kind, 1)
	return next
}

// HasPercent reports whether any cell has a percent sign.
func (c *Column) HasPercent() bool {
	return c.Cells.AnyWord(func(word cells.Word) bool { return strings.ContainsAny(word.Text, spell.PercentSigns) })
}
