package selection

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

const (
	usualFolds = 5
	leastRows  = 4
	// From this many rows one fold tells candidates apart, and it need hold no more than this many.
	largeTable = 10_000
)

// layout is the folds of a table.
type layout struct {
	folds []*model.Fold
	how   string
	// units give each of the table's rows a number that it shares with the rows that are not independent of it.
	units []int
}

// check refuses conflicts, and keeps the column of groups from being learned from, unless it was named for that.
func (s Search) check(t *table.Table, columns *model.Columns) error {
	if err := settings.Check(&s); err != nil {
		return err
	}
	switch {
	case s.Folds == 1:
		return settings.Errorf("--folds must be at least 2")
	case s.Time != "":
		return settings.Unused(s, "--time", "group", "ordered")
	case s.Ordered:
		return settings.Unused(s, "--ordered", "group")
	case s.Group == "":
		return nil
	}
	group, err := t.Column(s.Group)
	named := slices.ContainsFunc(slices.Concat(columns.Target, columns.Inputs, columns.ID, columns.Ignore), func(name string) bool {
		column, _ := t.Column(name)
		return column == group
	})
	if err == nil && !named {
		columns.ID = append(slices.Clip(columns.ID), group.Name)
	}
	return err
}

func (s Search) layOut(d *model.Data, random *rand.Rand) (l layout, err error) {
	rows := len(d.Rows)
	if rows < leastRows {
		return l, fmt.Errorf("cross-validation needs at least %d rows, and %s has %d: use gnn train", leastRows, d.Table.Name, rows)
	}
	if s.Folds > rows {
		return l, fmt.Errorf("%s has %d rows, which are too few for %d folds: use fewer --folds", d.Table.Name, rows, s.Folds)
	}
	count := cmp.Or(s.Folds, min(max(usualFolds, rows/largeTable), rows))
	var labels, dealt []int
	if d.Schema.Task == table.Classify {
		target, err := d.Table.Column(d.Schema.Targets[0])
		if err != nil {
			return l, err
		}
		labels = target.Codes(d.Rows)
	}
	units, inOrder := random.Perm(rows), s.Ordered || s.Time != ""
	switch {
	case inOrder:
		dealt, err = s.dealInOrder(d, count)
		l.how = "in time order"
	case s.Group != "":
		if units, err = s.groups(d); err == nil {
			dealt, l.how = dealGroups(units, count, labels, random), "that keep each group together"
		}
	case labels != nil:
		dealt, l.how = model.Deal(rows, count, labels, random), "stratified by class"
	default:
		dealt, l.how = model.Deal(rows, count, nil, random), "at random"
	}
	if err != nil {
		return l, err
	}
	l.units = make([]int, d.Table.Rows())
	for i, row := range d.Rows {
		l.units[row] = units[i]
	}
	// The last folds come first: in time order they have the most rows to train on.
	for fold := count - 1; fold >= 0 && (s.Folds > 0 || rows < largeTable || l.folds == nil); fold-- {
		if train, held := split(d.Rows, dealt, fold, inOrder); len(train) > 0 && len(held) > 0 {
			l.folds = append(l.folds, d.Fold(train, held))
		}
	}
	if l.folds == nil {
		return l, fmt.Errorf("the rows of %s all have one time, so none comes before another: name another column with --time", d.Table.Name)
	}
	return l, nil
}

func split(rows, dealt []int, fold int, inOrder bool) (train, held []int) {
	for i, row := range rows {
		if dealt[i] == fold {
			held = append(held, row)
		} else if dealt[i] < fold || !inOrder {
			train = append(train, row)
		}
	}
	return train, held
}

// dealInOrder cuts the rows into spans of time: fold −1, which is only trained on, and then the others.
// The rows of one time stay together.
func (s Search) dealInOrder(d *model.Data, folds int) ([]int, error) {
	when := func(row int) float64 { return float64(row) }
	if s.Time != "" {
		column, err := d.Table.Column(s.Time)
		if err != nil {
			return nil, err
		}
		if column.Kind == table.Text {
			return nil, fmt.Errorf("--time needs dates or numbers, and the column %q holds text: sort the table and use --ordered", column.Name)
		}
		if err := cmp.Or(d.Table.Check(column), refuseBlanks(d, column, "time")); err != nil {
			return nil, err
		}
		when = column.Float
	}
	times, dealt := make([]float64, len(d.Rows)), make([]int, len(d.Rows))
	for i, row := range d.Rows {
		times[i] = when(row)
	}
	rising := slices.Sorted(slices.Values(times))
	for i, time := range times {
		earlier, _ := slices.BinarySearch(rising, time)
		dealt[i] = earlier*(folds+1)/len(times) - 1
	}
	return dealt, nil
}

// groups numbers the rows' groups.
func (s Search) groups(d *model.Data) ([]int, error) {
	column, err := d.Table.Column(s.Group)
	if err != nil {
		return nil, err
	}
	if err := refuseBlanks(d, column, "group"); err != nil {
		return nil, err
	}
	groups := column.Codes(d.Rows)
	if count, least := slices.Max(groups)+1, max(s.Folds, 2); count < least {
		return nil, fmt.Errorf("%d folds need as many groups, and the column %q has %d: use fewer --folds, or another --group", least, column.Name, count)
	}
	return groups, nil
}

func refuseBlanks(d *model.Data, column *table.Column, what string) error {
	if i := slices.IndexFunc(d.Rows, column.Missing); i >= 0 {
		return fmt.Errorf("line %d has no %s in the column %q: fill it in", d.Table.Line(d.Rows[i]), what, column.Name)
	}
	return nil
}

// dealGroups gives each group, the largest first, to the fold that has the fewest rows of its classes, or else in all.
func dealGroups(groups []int, folds int, labels []int, random *rand.Rand) []int {
	if labels == nil {
		labels = make([]int, len(groups))
	}
	members := make([][]int, slices.Max(groups)+1)
	for row, group := range groups {
		members[group] = append(members[group], row)
	}
	random.Shuffle(len(members), func(a, b int) { members[a], members[b] = members[b], members[a] })
	slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
	dealt, sizes, counts := make([]int, len(groups)), make([]int, folds), make([]int, folds*(slices.Max(labels)+1))
	for _, rows := range members {
		best, crowding := 0, make([]int, folds)
		for fold := range folds {
			for _, row := range rows {
				crowding[fold] += counts[labels[row]*folds+fold]
			}
			if cmp.Or(crowding[fold]-crowding[best], sizes[fold]-sizes[best]) < 0 {
				best = fold
			}
		}
		for _, row := range rows {
			dealt[row] = best
			sizes[best]++
			counts[labels[row]*folds+best]++
		}
	}
	return dealt
}
