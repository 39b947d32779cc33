package reader

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/spell"
)

// field is a column of the file that is part of the table. It holds what must be the same in every chunk.
type field struct {
	position   int // among the cells of a row
	name       string
	rowNames   bool
	kind       Kind
	kindKnown  bool
	order      spell.Order
	orderShown bool
}

// settleKind gives a chunk's column the field's kind and order of day and month, or learns them from it.
func (f *field) settleKind(c *Column, threads int) {
	if !f.kindKnown {
		f.kind, f.kindKnown = c.detectKind(), true
	}
	c.Order, c.OrderShown = f.order, f.orderShown
	c.SetKind(f.kind, threads)
	f.order, f.orderShown = c.Order, c.OrderShown
}

// namedColumns returns the draft's columns that are fields.
func (r *reader) namedColumns(d *draft) []*Column {
	columns := make([]*Column, len(r.fields))
	for i, f := range r.fields {
		columns[i] = d.Columns[f.position]
		columns[i].Name, columns[i].RowNames = f.name, f.rowNames
	}
	return columns
}

// chooseFields leaves out the margins of the table, and names the other columns.
func (r *reader) chooseFields(d *draft) error {
	header := r.layout.Names
	order := spell.ParseOrder(r.options.Dates)
	uses := map[string]int{}
	for _, name := range header {
		uses[tidyName(name)] = 0
	}
	for i, position := range r.keptPositions(d) {
		f := field{position: position, order: order, orderShown: order != spell.UnknownOrder}
		if position < len(header) {
			f.name = tidyName(header[position])
		}
		f.rowNames = i == 0 && header != nil && (f.name == "" || f.name == "Unnamed: 0")
		if f.rowNames {
			f.name = cmp.Or(f.name, "row")
		}
		wanted := cmp.Or(f.name, "column"+strconv.Itoa(i+1))
		f.name = freeName(wanted, uses)
		if f.name != wanted {
			r.skipped.renamed = append(r.skipped.renamed, f.name)
		}
		if r.isTyped() {
			r.declareKind(&f, d.Columns[position])
		}
		r.fields = append(r.fields, f)
	}
	if r.model == nil {
		return nil
	}
	return r.matchModel(d)
}

// keptPositions returns the positions of the columns that are part of the table.
// One without a name is not, if it is empty or holds a few remarks beside the table.
func (r *reader) keptPositions(d *draft) []int {
	if r.isTyped() {
		return stats.Sequence(len(d.Columns))
	}
	header := r.layout.Names
	if header == nil {
		return r.innerPositions(d)
	}
	var kept []int
	named := delimited.Extent(header)
	for j, c := range d.Columns {
		if j < len(header) && header[j] != "" {
			kept = append(kept, j)
			continue
		}
		filled := c.countFilled()
		switch {
		case filled == 0:
		case j >= named && 2*filled < d.Rows():
			r.skipped.remarks++
		default:
			kept = append(kept, j)
		}
	}
	return kept
}

// innerPositions is keptPositions for a file without a header, where only empty columns at the edges can go.
func (r *reader) innerPositions(d *draft) []int {
	kept := stats.Sequence(len(d.Columns))
	for len(kept) > 1 && d.Columns[kept[len(kept)-1]].countFilled() == 0 {
		kept = kept[:len(kept)-1]
	}
	for r.text.Workbook && len(kept) > 1 && d.Columns[kept[0]].countFilled() == 0 {
		kept = kept[1:]
	}
	return kept
}

func tidyName(name string) string { return strings.Join(strings.Fields(clean(name)), " ") }

// freeName returns the name or, if it has been used, the next of name_2, name_3… that is not among the uses.
func freeName(name string, uses map[string]int) string {
	uses[name]++
	for uses[name] > 1 {
		numbered := name + "_" + strconv.Itoa(uses[name])
		if _, taken := uses[numbered]; !taken {
			uses[numbered] = 1
			return numbered
		}
		uses[name]++
	}
	return name
}

// matchModel gives the fields the names and kinds that the model has for them.
func (r *reader) matchModel(d *draft) error {
	hasHeader := r.layout.Names != nil
	names, kinds, err := r.model.Identify(&Table{Columns: r.namedColumns(d), Headerless: !hasHeader})
	if err != nil {
		return err
	}
	for i, name := range names {
		f := &r.fields[i]
		r.skipped.byPosition = r.skipped.byPosition || hasHeader && f.name != name
		f.name = name
		if kind, used := kinds[name]; used {
			f.kind, f.kindKnown = kind, true
		}
	}
	return nil
}
