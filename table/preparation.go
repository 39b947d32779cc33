package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Recipe says how to prepare a table.
type Recipe struct {
	Inputs, Targets Scaling
	KeepMissing     bool // encode a blank input as NaN, in place of filling it in
}

// Preparation turns tables into the numbers that a network takes. It is plain data, and comes back from JSON exactly.
type Preparation struct {
	Inputs      []Feature `json:"inputs"`
	Targets     []Feature `json:"targets,omitempty"`
	IDs         []string  `json:"ids,omitempty"`
	Task        Task      `json:"task,omitempty"`
	KeepMissing bool      `json:"keep_missing,omitempty"`

	Columns    []string `json:"columns,omitempty"`    // all those of the training table, for matching a file that has no header
	Headerless bool     `json:"headerless,omitempty"` // the training file had no header, so its names mean nothing
}

// Fit learns a preparation from the given rows of t, or from all if rows is nil.
// Only the list of classes comes from the whole table, so that held-out rows can be scored.
func Fit(t *Table, s Schema, rows []int, r Recipe) (*Preparation, error) {
	if rows = t.orAll(rows); len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows to learn from", t.Name)
	}
	names := slices.Concat(s.Inputs, s.Targets)
	columns, err := t.require(names)
	if err != nil {
		return nil, err
	}
	features, errs := make([]Feature, len(names)), make([]error, len(names))
	t.inParallel(len(names), len(rows), func(i int, values []float64) {
		c, f, isTarget := columns[i], &features[i], i >= len(s.Inputs)
		f.Name = c.Name
		switch {
		case isTarget && s.Task == Classify:
			errs[i] = f.fitClasses(c, rows)
		case isTarget:
			errs[i] = f.fitColumn(t, c, rows, values, r.Targets)
			if f.Scale == 0 {
				f.Scale = 1
			}
		case c.Kind == Text:
			errs[i] = f.fitText(c, rows)
		default:
			errs[i] = f.fitColumn(t, c, rows, values, r.Inputs)
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	p := &Preparation{
		Inputs: slices.Clip(features[:len(s.Inputs)]), Targets: append([]Feature(nil), features[len(s.Inputs):]...),
		IDs: s.IDs, Task: s.Task, KeepMissing: r.KeepMissing, Columns: namesOf(t.Columns), Headerless: t.headerless,
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return p, nil
}

func (f *Feature) fitColumn(t *Table, c *Column, rows []int, values []float64, s Scaling) error {
	if err := t.Check(c); err != nil {
		return err
	}
	c.gather(rows, values)
	f.Date = c.Kind == Date
	f.fitNumbers(values, s)
	if !f.sound() || math.Max(-f.Apply(f.Min), f.Apply(f.Max)) > maxEncoded {
		return fmt.Errorf("column %s runs from %g to %g, which is too extreme to compute with: change its unit", quote(c.Name), f.Min, f.Max)
	}
	return nil
}

func (f *Feature) fitText(c *Column, rows []int) error {
	categories := c.categories(rows, MaxCategories)
	if len(categories) == 0 { // its only values are held out, so it encodes as zeros
		categories = c.categories(sequence(c.Len()), 0)
	}
	if len(categories) > MaxCategories {
		return fmt.Errorf("column %s has more than %d categories: group them, or leave it out with --ignore or --id", quote(c.Name), MaxCategories)
	}
	if len(categories) == 0 {
		return fmt.Errorf("column %s has no values: leave it out with --ignore", quote(c.Name))
	}
	f.fitCategories(categories, c, rows)
	return nil
}

func (f *Feature) fitClasses(c *Column, rows []int) error {
	classes := c.categories(sequence(c.Len()), MaxClasses)
	if len(classes) > MaxClasses {
		return fmt.Errorf("the target %s has more than %d classes: name another with --target", quote(c.Name), MaxClasses)
	}
	if len(classes) == 0 {
		return fmt.Errorf("the target %s has no values: name another with --target", quote(c.Name))
	}
	f.fitCategories(classes, c, rows)
	return nil
}

// Validate returns an error if the preparation is not one that [Fit] could have made. Call it on one that was loaded.
func (p *Preparation) Validate() error {
	switch {
	case p == nil || len(p.Inputs) == 0:
		return errors.New("there are no inputs")
	case max(len(p.Inputs)+len(p.Targets)+len(p.IDs), len(p.Columns)) > MaxColumns:
		return fmt.Errorf("there are more than %d columns", MaxColumns)
	case p.Width() > MaxWidth:
		return fmt.Errorf("the categories make %d inputs and the limit is %d: leave text columns out with --ignore", p.Width(), MaxWidth)
	case !map[Task]bool{"": len(p.Targets) == 0, Classify: len(p.Targets) == 1, Regress: len(p.Targets) > 0}[p.Task]:
		return fmt.Errorf("the task %s does not go with %s", quote(string(p.Task)), counted(len(p.Targets), "target"))
	}
	names := map[string]bool{}
	for i, f := range slices.Concat(p.Inputs, p.Targets) {
		limit, fitsTask := MaxCategories, true
		if i >= len(p.Inputs) {
			limit, fitsTask = MaxClasses, (f.Categories != nil) == (p.Task == Classify) && f.Scale > 0
		}
		repeats := len(slices.Compact(slices.Sorted(slices.Values(f.Categories)))) < len(f.Categories)
		if names[f.Name] || !f.sound() || !fitsTask || repeats || len(f.Categories) > limit {
			return fmt.Errorf("the preparation of column %s is inconsistent", quote(f.Name))
		}
		names[f.Name] = true
	}
	return nil
}

// Width returns the number of encoded inputs.
func (p *Preparation) Width() int {
	width := 0
	for i := range p.Inputs {
		width += p.Inputs[i].Width()
	}
	return width
}

// Names returns a name for each encoded input, such as "age" or "Motor=A".
func (p *Preparation) Names() []string {
	names := make([]string, 0, p.Width())
	for _, f := range p.Inputs {
		if f.Categories == nil {
			names = append(names, f.Name)
		}
		for _, category := range f.Categories {
			names = append(names, f.Name+"="+category)
		}
	}
	return names
}

// Classes returns a classification's labels, and nil for any other task.
func (p *Preparation) Classes() []string {
	if p.Task != Classify {
		return nil
	}
	return p.Targets[0].Categories
}

// Outputs returns the number of classes, or else of targets.
func (p *Preparation) Outputs() int { return max(len(p.Classes()), len(p.Targets)) }

// Filled says in one line how many blanks the training rows had in their inputs, or returns "" if they had none.
func (p *Preparation) Filled() string {
	blanks := make([]int, len(p.Inputs))
	for i := range p.Inputs {
		blanks[i] = p.Inputs[i].Blanks
	}
	return p.describeBlanks(blanks)
}

func (p *Preparation) describeBlanks(blanks []int) string {
	var names []string
	total := 0
	for i, n := range blanks {
		if total += n; n > 0 {
			names = append(names, p.Inputs[i].Name)
		}
	}
	switch {
	case total == 0:
		return ""
	case p.KeepMissing:
		return fmt.Sprintf("left %s out of the distances, in %s", counted(total, "missing value"), list(names))
	}
	return fmt.Sprintf("filled in %s with the training rows' average, in %s", counted(total, "missing value"), list(names))
}

// FeatureNames returns the names of the features' columns.
func FeatureNames(features []Feature) []string {
	names := make([]string, len(features))
	for i := range features {
		names[i] = features[i].Name
	}
	return names
}
