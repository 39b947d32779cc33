package table

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/names"
	"github.com/gnn/gnn/table/internal/reader"
	"github.com/gnn/gnn/table/internal/spell"
)

// RowReader reads single rows that are given by the names of their columns. Goroutines may share it.
type RowReader struct {
	preparation *Preparation
	indices     []*names.Index // of each input's categories; nil for a number
}

// RowReader returns a reader for the preparation's inputs. Make it once, and use it for many rows.
func (p *Preparation) RowReader() *RowReader {
	r := &RowReader{preparation: p, indices: make([]*names.Index, len(p.Inputs))}
	for i := range p.Inputs {
		if f := &p.Inputs[i]; f.Categories != nil {
			r.indices[i] = f.categoryIndex()
		}
	}
	return r
}

// Read writes one value for each input to dst, as [Rows.Read] does and as [Preparation.EncodeRow] takes them.
//
// A value is a number of any type, a bool, a [time.Time], nil for a blank, or a string, which is read as a cell of the
// training file would be. Names match as in [Table.Find], and those that are no input are ignored. An input that the
// row lacks is an error. With exact names, numbers and known categories, Read allocates nothing.
func (r *RowReader) Read(row map[string]any, dst []float64) error {
	inputs := r.preparation.Inputs
	if len(dst) < len(inputs) {
		return fmt.Errorf("there is room for %d values, and the model takes %d", len(dst), len(inputs))
	}
	var folded map[string]any
	for i := range inputs {
		f := &inputs[i]
		value, found := row[f.Name]
		if !found {
			if folded == nil {
				folded = foldKeys(row)
			}
			value, found = folded[names.Fold(f.Name)]
		}
		if !found {
			return fmt.Errorf("the row lacks the input %s: give nil for a blank", phrase.Quote(f.Name))
		}
		x, ok := r.value(i, value)
		if !ok {
			return fmt.Errorf("the input %s takes a %v, not the %T %s",
				phrase.Quote(f.Name), f.kind(), value, phrase.Quote(fmt.Sprint(value)))
		}
		dst[i] = x
	}
	return nil
}

// foldKeys returns the row by its folded names, without those that two of its names fold to.
func foldKeys(row map[string]any) map[string]any {
	folded, uses := map[string]any{}, map[string]int{}
	for name, value := range row {
		key := names.Fold(name)
		folded[key] = value
		uses[key]++
		if uses[key] > 1 {
			delete(folded, key)
		}
	}
	return folded
}

// value reports false for a value that the input cannot take.
func (r *RowReader) value(input int, value any) (x float64, ok bool) {
	f := &r.preparation.Inputs[input]
	if date, isTime := value.(time.Time); isTime {
		return spell.Days(date), f.Date
	}
	v := reflect.ValueOf(value)
	switch {
	case value == nil:
		return math.NaN(), true
	case v.Kind() == reflect.String:
		return r.text(input, spell.Trim(v.String()))
	case v.Kind() == reflect.Bool && v.Bool():
		x = 1
	case v.Kind() == reflect.Bool:
		x = 0
	case v.CanFloat():
		x = v.Float()
	case v.CanInt():
		x = float64(v.Int())
	case v.CanUint():
		x = float64(v.Uint())
	default:
		return 0, false
	}
	switch {
	case math.IsNaN(x):
		return x, true
	case f.Categories != nil:
		return r.text(input, phrase.Number(x))
	}
	return x, stats.IsFinite(x) && !f.Date
}

func (r *RowReader) text(input int, text string) (x float64, ok bool) {
	f, listed := &r.preparation.Inputs[input], r.preparation.Missing
	blank := text == "" || slices.Contains(listed, text) || listed == nil && spell.Missing(text)
	switch {
	case blank || f.Categories == nil && spell.BlankAmongValues(text):
		return math.NaN(), true
	case f.Categories != nil:
		return indexOrNaN(r.indices[input].Find(text)), true
	case f.Date:
		return f.parseDate(text)
	}
	x = reader.WordOf(text, cmp.Or(spell.ParseMark(f.Decimal), '.')).Value
	if f.Percent == percentFraction {
		x = spell.PercentToFraction(text, x)
	}
	return x, !math.IsNaN(x)
}

// parseDate goes by the order of day and month that the text shows, or else by that of the training file.
func (f *Feature) parseDate(text string) (days float64, ok bool) {
	var votes spell.OrderVotes
	votes.Add(text)
	order, ambiguous := votes.Order()
	if ambiguous != "" {
		order = spell.ParseOrder(f.Dates)
	}
	date, ok := spell.Date(text, order)
	return spell.Days(date), ok && (ambiguous == "" || order != spell.UnknownOrder)
}
