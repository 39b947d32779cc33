package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnn/gnn/table/internal/spell"
)

// Task is what a model is to do with its target.
type Task string

// The tasks.
const (
	Classify Task = "classify"
	Regress  Task = "regress"
)

// Roles is what the user says about the columns. Whatever it leaves open, [Table.Schema] decides.
type Roles struct {
	Target, Inputs, ID, Ignore []string
	Task                       Task
	Unsupervised               bool // there is no default target, and a named one is an optional label
}

// Schema says what each column is for, by its name in the table.
type Schema struct {
	Inputs, Targets, IDs, Ignored []string
	Task                          Task     // "" when there is no target
	Notes                         []string // the choices that the user did not make, and why
}

// The roles are named after the flags that give them.
const (
	asTarget  = "--target"
	asInput   = "--inputs"
	asID      = "--id"
	asIgnored = "--ignore"
)

// casting is a schema in the making.
type casting struct {
	table *Table
	roles map[*Column]string
	named map[string][]*Column // the columns of each role, in order
	notes []string
}

// Schema decides what the columns are for.
//
// The target is by default the last column that has values, other than dates. A text column whose values differ, a date and a column that counts the rows are IDs,
// unless no other input is left. A target of text, or of a few whole numbers that repeat, is classes.
// A word in a column of numbers is an error, if the column is used.
func (t *Table) Schema(r Roles) (Schema, error) {
	if t.Rows() == 0 {
		return Schema{}, fmt.Errorf("%s has names but no rows of data", t.Name)
	}
	if len(t.Columns) == 1 && t.Columns[0].Kind == Text {
		return Schema{}, fmt.Errorf("%s has only one column, of text such as %s: name the separator with --separator or, if whole lines are in quotes, remove those",
			t.Name, quote(t.Columns[0].Text(0)))
	}
	k := &casting{table: t, roles: map[*Column]string{}, named: map[string][]*Column{}}
	if err := k.assignNamed(r); err != nil {
		return Schema{}, err
	}
	if len(r.Target) == 0 && !r.Unsupervised {
		if err := k.assignLastAsTarget(); err != nil {
			return Schema{}, err
		}
	}
	k.assignRest(len(r.Inputs) > 0)
	if len(k.named[asInput]) == 0 {
		return Schema{}, fmt.Errorf("%s has no column left to learn from: its columns are %s", t.Name, list(namesOf(t.Columns)))
	}
	task, err := k.task(r.Task)
	if err != nil {
		return Schema{}, err
	}
	if task == Classify && !r.Unsupervised && k.named[asTarget][0].hasOneValue() {
		return Schema{}, fmt.Errorf("the target %s has only one class, so there is nothing to tell apart: name another with --target", quote(k.named[asTarget][0].Name))
	}
	for _, c := range slices.Concat(k.named[asInput], k.named[asTarget]) {
		if c.Kind == Text {
			k.noteSpellings(c)
		} else if err := t.Check(c); err != nil && k.roles[c] == asInput {
			return Schema{}, fmt.Errorf("%w, or leave the column out with --ignore or --id", err)
		}
	}
	k.noteNearNumbers()
	return Schema{
		Inputs: namesOf(k.named[asInput]), Targets: namesOf(k.named[asTarget]), IDs: namesOf(k.named[asID]), Ignored: namesOf(k.named[asIgnored]),
		Task: task, Notes: k.notes,
	}, nil
}

func (k *casting) assign(c *Column, role string) {
	k.roles[c], k.named[role] = role, append(k.named[role], c)
}

func (k *casting) note(c *Column, format string, args ...any) {
	k.notes = append(k.notes, quote(c.Name)+" "+fmt.Sprintf(format, args...))
}

// noteSpellings gives an example if a category is spelled in two ways.
func (k *casting) noteSpellings(c *Column) {
	seen, first := map[string]bool{}, map[string]string{}
	for word := range c.cells.Words() {
		if seen[word.Text] || word.Missing {
			continue
		}
		key := spellingKey(word.Text)
		if other, found := first[key]; found {
			k.note(c, "has categories in more than one spelling, such as %s and %s, which count as one", quote(other), quote(word.Text))
			return
		}
		if seen[word.Text], first[key] = true, word.Text; len(seen) > MaxClasses {
			return
		}
	}
}

// noteNearNumbers points out measurements that have become categories or IDs.
func (k *casting) noteNearNumbers() {
	for _, c := range k.table.Columns {
		if example := c.nearNumber(); example != "" && k.roles[c] != asIgnored {
			k.note(c, "is read as text, since %s is not a number: if it holds measurements, leave only the numbers in its cells", quote(example))
		}
	}
}

func (k *casting) assignNamed(r Roles) error {
	find := k.table.finder()
	for i, names := range [][]string{r.Target, r.Inputs, r.ID, r.Ignore} {
		role := []string{asTarget, asInput, asID, asIgnored}[i]
		for _, name := range names {
			c, err := find.typed(name)
			switch {
			case err != nil:
				return err
			case k.roles[c] == "":
				k.assign(c, role)
			case k.roles[c] != role:
				return fmt.Errorf("column %s is named in both %s and %s: give it one role", quote(c.Name), k.roles[c], role)
			}
		}
	}
	return nil
}

// In fewer rows, texts that all differ may well be one example of each class.
const leastNames = 10

func (k *casting) assignLastAsTarget() error {
	for _, c := range slices.Backward(k.table.Columns) {
		if k.roles[c] != "" || c.Kind == Date || c.empty() {
			continue
		}
		if c.Kind == Text && c.Len() >= leastNames && (c.repeats(0) == 0 || 5*c.filled() <= c.Len()) {
			return fmt.Errorf("the last column, %s, looks like names or remarks, as its texts all differ or are few: name the column to predict with --target", quote(c.Name))
		}
		k.assign(c, asTarget)
		return nil
	}
	return fmt.Errorf("%s has no column left to predict: name one with --target", k.table.Name)
}

// assignRest makes IDs of the columns that name the rows, and inputs of the others unless the user has listed those.
func (k *casting) assignRest(inputsListed bool) {
	var ids []*Column
	reasons := map[*Column]string{}
	for _, c := range k.table.Columns {
		if k.roles[c] != "" {
			continue
		}
		switch reasons[c] = c.whyID(); {
		case reasons[c] != "":
			ids = append(ids, c)
		case inputsListed:
			k.assign(c, asIgnored)
		case c.empty():
			k.assign(c, asIgnored)
			k.note(c, "is left out: it has no values")
		default:
			k.assign(c, asInput)
		}
	}
	if len(k.named[asInput]) == 0 && len(ids) > 0 {
		k.assign(slices.MinFunc(ids, func(a, b *Column) int { return a.rankAsInput() - b.rankAsInput() }), asInput)
	}
	for _, c := range ids {
		if k.roles[c] == "" {
			k.assign(c, asID)
			k.note(c, "is an ID, not an input: %s", reasons[c])
		}
	}
}

// task checks the targets against the task that was asked for, or chooses one.
func (k *casting) task(asked Task) (Task, error) {
	targets := k.named[asTarget]
	switch {
	case asked != "" && asked != Classify && asked != Regress:
		return "", fmt.Errorf("--task must be classify or regress, not %s", quote(string(asked)))
	case len(targets) == 0:
		return "", nil
	case asked == Classify && len(targets) > 1:
		return "", errors.New("a classifier has one target: name one column with --target")
	case asked == Classify, asked == "" && len(targets) == 1 && targets[0].Kind == Text:
		return Classify, nil
	}
	for _, c := range targets {
		if c.Kind == Date {
			return "", fmt.Errorf("the target %s holds dates: name another with --target", quote(c.Name))
		}
		if err := k.table.Check(c); err != nil {
			return "", err
		}
	}
	if asked == "" && len(targets) == 1 && targets[0].looksLikeClasses() {
		k.note(targets[0], "is taken for classes, as it has a few whole numbers that repeat: --task regress takes it for numbers")
		return Classify, nil
	}
	return Regress, nil
}

// Check returns an error unless each cell of c is missing or has a value for [Column.Float].
// The error gives the line, the column and the text.
func (t *Table) Check(c *Column) error {
	if c.doubt != nil {
		return fmt.Errorf("%s, column %s: %w", t.Name, quote(c.Name), c.doubt)
	}
	row := c.firstStray()
	if row < 0 {
		return nil
	}
	want := Number
	if c.Kind == Date {
		want = Date
	}
	return t.strayError(c, row, want)
}

func (t *Table) strayError(c *Column, row int, want Kind) error {
	text, wanted := c.Text(row), want.String()
	if want == Number && math.IsNaN(c.Float(row)) && spell.IsNumber(text) { // it has the other decimal mark
		wanted = "number with a decimal comma"
		if math.IsNaN(spell.Number(text, '.')) {
			wanted = "number with a decimal point"
		}
	}
	return fmt.Errorf("%s line %d, column %s: %s is not a %s: correct it or leave it blank", t.Name, t.Line(row), quote(c.Name), quote(text), wanted)
}

// Labelled returns the rows whose targets are all there.
func (t *Table) Labelled(s Schema) []int {
	rows, find := sequence(t.Rows()), t.finder()
	for _, name := range s.Targets {
		c := find.named(name)
		rows = slices.DeleteFunc(rows, func(row int) bool { return c == nil || c.Missing(row) })
	}
	return rows
}

// A target with more distinct whole numbers than this is a count or a measurement.
const fewClasses = 20

func (c *Column) looksLikeClasses() bool {
	seen, present := map[float64]bool{}, 0
	for row := range c.Len() {
		if x := c.Float(row); !math.IsNaN(x) {
			seen[x] = true
			if present++; !isWhole(x) || len(seen) > fewClasses {
				return false
			}
		}
	}
	return len(seen) >= 2 && present >= 2*len(seen)
}
