package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/table/internal/spell"
)

// Match returns t with its columns under the names that the preparation knows, where they have to be matched by position:
// when t or the training file has no header. Any other table comes back as it is.
// The preparation's own methods call it; use it to look up the IDs and targets of such a table.
func (p *Preparation) Match(t *Table) (*Table, error) {
	inputs := FeatureNames(p.Inputs)
	if !t.headerless {
		if _, err := t.require(inputs); err == nil || !p.Headerless {
			return t, nil
		}
	}
	targets := FeatureNames(p.Targets)
	untargeted := slices.DeleteFunc(slices.Clone(p.Columns), func(name string) bool { return slices.Contains(targets, name) })
	orders := slices.DeleteFunc([][]string{p.Columns, untargeted, inputs, slices.Concat(inputs, targets)},
		func(names []string) bool { return len(names) != len(t.Columns) })
	if orders = slices.CompactFunc(orders, slices.Equal); len(orders) == 0 {
		return nil, fmt.Errorf("%s has %s, which must be matched by position for want of a header, and the model takes %d: %s",
			t.Name, counted(len(t.Columns), "column"), len(inputs), list(inputs))
	}
	if len(orders) > 1 { // an ID and the inputs are as many as the inputs and a target, so the values decide
		for _, names := range orders {
			if matched := t.renamed(names); p.recognises(matched) {
				return matched, nil
			}
		}
	}
	return t.renamed(orders[0]), nil
}

func (t *Table) renamed(names []string) *Table {
	named := t.clone()
	named.headerless = false
	for i, c := range named.Columns {
		c.Name = names[i]
	}
	return named
}

// recognises reports whether, in each input, most of the first values of t are like those of training.
func (p *Preparation) recognises(t *Table) bool {
	find := t.finder()
	for _, f := range p.Inputs {
		c := find.named(f.Name)
		if c == nil {
			return false
		}
		low, high := f.familiar()
		index, lead := newCategoryIndex(f.Categories), 0
		for row := range min(c.Len(), probedRows) {
			switch x := c.Float(row); {
			case c.Missing(row):
			case f.kind() == Number && x >= low && x <= high, f.kind() == Text && index.of(c, row) >= 0, f.kind() == Date && spell.IsDate(c.Text(row)):
				lead++
			default:
				lead--
			}
		}
		if lead < 0 {
			return false
		}
	}
	return true
}

// require returns the columns of those names, or an error that lists the ones that are not there.
func (t *Table) require(names []string) ([]*Column, error) {
	find, columns, taken := t.finder(), make([]*Column, len(names)), make(map[*Column]bool, len(names))
	for i, name := range names {
		columns[i] = find.exact[name]
		taken[columns[i]] = true
	}
	var absent []string
	for i, name := range names {
		if columns[i] != nil {
			continue
		}
		if c := find.named(name); c != nil && !taken[c] {
			columns[i], taken[c] = c, true
		} else {
			absent = append(absent, name)
		}
	}
	if len(absent) == 0 {
		return columns, nil
	}
	spare := namesOf(slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return taken[c] }))
	hint := "it has " + list(namesOf(t.Columns))
	if near := nearestName(absent[0], spare); near != "" {
		hint = fmt.Sprintf("should %s be named %s?", quote(near), quote(absent[0]))
	}
	return nil, fmt.Errorf("%s lacks %s that the model needs, %s: %s", t.Name, counted(len(absent), "column"), list(absent), hint)
}

// Rows is a table's columns, bound to features.
type Rows struct {
	table   *Table
	columns []*Column
	indices []*categoryIndex // nil for a number
}

// Raw binds the inputs to the columns of t, by name or as [Preparation.Match] does.
// The error names the columns that are missing, or a cell that should be a number and is not.
func (p *Preparation) Raw(t *Table) (*Rows, error) { return p.bind(t, p.Inputs) }

func (p *Preparation) bind(t *Table, features []Feature) (*Rows, error) {
	t, err := p.Match(t)
	if err != nil {
		return nil, err
	}
	r := &Rows{table: t, indices: make([]*categoryIndex, len(features))}
	if r.columns, err = t.require(FeatureNames(features)); err != nil {
		return nil, err
	}
	for i, c := range r.columns {
		if features[i].Categories != nil {
			r.indices[i] = newCategoryIndex(features[i].Categories)
		} else if err := t.checkAs(c, features[i].kind()); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (f *Feature) kind() Kind {
	switch {
	case f.Categories != nil:
		return Text
	case f.Date:
		return Date
	}
	return Number
}

// checkAs is Check, and also refuses dates where numbers are wanted and numbers where dates are.
func (t *Table) checkAs(c *Column, want Kind) error {
	if (c.Kind == Date) != (want == Date) {
		for row := range c.Len() {
			if !c.Missing(row) {
				return t.strayError(c, row, want)
			}
		}
	}
	return t.Check(c)
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.table.Rows() }

// Read writes one value for each feature to dst, in the user's units.
// A category is given as its index, and one that is missing or unseen as NaN.
func (r *Rows) Read(row int, dst []float64) {
	for i := range r.columns {
		r.gather(i, []int{row}, dst[i:])
	}
}

// gather writes one feature's values in the given rows to dst.
func (r *Rows) gather(feature int, rows []int, dst []float64) {
	c, index := r.columns[feature], r.indices[feature]
	if index == nil {
		c.gather(rows, dst)
		return
	}
	for i, row := range rows {
		if dst[i] = float64(index.of(c, row)); dst[i] < 0 {
			dst[i] = math.NaN()
		}
	}
}
