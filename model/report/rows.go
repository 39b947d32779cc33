package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
)

const (
	mostDots    = 1200   // rows of one set that a figure draws; several targets share them
	mostSampled = 20_000 // rows of one set behind a ROC curve or a histogram
	mostLetters = 60     // of a user's text in a tooltip
)

// rows is a set of rows, with a model's answers for a sample of them.
type rows struct {
	name   string // such as "validation rows"
	table  *table.Table
	chosen []int // the table's rows that belong to it; nil for all
	scores model.Scores

	sampled []int // rows of the table
	dots    []int // the places in sampled of those that are drawn one by one
	x       graph.Matrix
	answers []model.Prediction // without probabilities
	classes []int              // the actual ones, if there are any
	targets graph.Matrix       // scaled, if there are any
}

// sample draws the rows that the figures show, the same on every run, and predicts for them.
func (r *rows) sample(m *model.Model) (err error) {
	p := m.Preparation
	if r.table, err = p.Match(r.table); err != nil {
		return err
	}
	if r.chosen == nil {
		r.chosen = sampleOf(r.table.Rows(), r.table.Rows())
	}
	const mostCells = 4_000_000
	for _, i := range sampleOf(len(r.chosen), min(mostSampled, max(mostCells/p.Width(), 100))) {
		r.sampled = append(r.sampled, r.chosen[i])
	}
	r.dots = sampleOf(len(r.sampled), mostDots/min(max(len(p.Targets), 1), mostTargets))
	x, err := p.Encode(r.table, r.sampled, tensor.Float64)
	if err != nil {
		return err
	}
	r.x = graph.View(x)
	if r.scores.ClassScores != nil || r.scores.NumberScores != nil {
		var targets *tensor.Dense
		if targets, r.classes, err = p.EncodeTargets(r.table, r.sampled); err != nil {
			return err
		} else if targets != nil {
			r.targets = graph.View(targets)
		}
	}
	return m.PredictEach(r.table.Select(r.sampled), func(_ int, answer *model.Prediction) error {
		r.answers = append(r.answers, model.Prediction{Values: slices.Clone(answer.Values), Class: answer.Class, Unit: answer.Unit})
		return nil
	})
}

// sampleOf returns up to so many of the numbers 0 to n−1, at random and in rising order.
func sampleOf(n, most int) []int {
	const seed = 1
	if n > most {
		_, held := table.Split(n, float64(most)/float64(n), nil, seed)
		return held
	}
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// sampleNote is a sentence for a caption, if fewer than all the rows of the sets are shown.
func sampleNote(shown func(*rows) int, sets ...*rows) string {
	var part, whole int
	for _, set := range sets {
		part, whole = part+shown(set), whole+len(set.chosen)
	}
	if part == whole {
		return ""
	}
	return fmt.Sprintf(" From a random %s of the %s rows.", present.Grouped(part), present.Grouped(whole))
}

func dotted(r *rows) int  { return len(r.dots) }
func sampled(r *rows) int { return len(r.sampled) }

// rowName names the i-th row of a set's sample.
func (s *subject) rowName(set *rows, i int) string {
	return set.table.RowName(s.Preparation.IDs, set.sampled[i])
}

// brief makes a user's text fit for a line of a tooltip.
func brief(text string) string {
	letters := []rune(table.Printable(text))
	if len(letters) > mostLetters {
		return string(letters[:mostLetters-1]) + "…"
	}
	return string(letters)
}

// tooltip has a heading, and then a line for each name and value. A value is text or a number.
func tooltip(heading string, namesAndValues ...any) string {
	lines := []string{brief(heading)}
	for pair := range slices.Chunk(namesAndValues, 2) {
		value := fmt.Sprint(pair[1])
		if number, ok := pair[1].(float64); ok {
			value = present.Number(number)
		}
		lines = append(lines, brief(fmt.Sprint(pair[0]))+": "+brief(value))
	}
	return strings.Join(lines, "\n")
}

// largest returns the indices of the most values that are greatest, the greatest first.
func largest(n, most int, value func(i int) float64) []int {
	order, values := sampleOf(n, n), make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(n, most)]
}

// inOrder is like largest, but keeps the indices in their own order.
func inOrder(n, most int, value func(i int) float64) []int {
	return slices.Sorted(slices.Values(largest(n, most, value)))
}

// cutNote is a sentence for a caption, if only some things are shown.
func cutNote(shown, all int, things string) string {
	if shown >= all {
		return ""
	}
	return fmt.Sprintf(" Of %s %s.", present.Grouped(all), fmt.Sprintf(things, shown))
}

func pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}

var gap = math.NaN()
