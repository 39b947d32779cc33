package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/trainers"
)

// warnOfScores warns of a model that does no better than the baseline, or much worse on unseen rows than on its own.
func (j *job) warnOfScores(m *Model) {
	if m.isMap() || m.Training.Stop == trainers.StopInterrupted {
		return
	}
	own, unseen := m.Training.Train, cmp.Or(m.Training.CrossValidation, m.Training.Validation)
	scores, where := own, "even on its training rows"
	if unseen != nil {
		scores, where = *unseen, "on rows that it did not train on"
	}
	noise := 1 / math.Sqrt(float64(scores.Rows)) // two standard errors of an accuracy, and about one of R²
	if own.ClassScores != nil {
		if !scores.beatsBaseline(scores.Rows, unseen != nil, anySet(m.Method, "balance")) {
			j.warn("the model does little or no better than the baseline: %s its accuracy is %.3f, and always answering the commonest class gives %.3f",
				where, scores.Accuracy, scores.BaselineAccuracy)
		}
		if gap := own.Accuracy - scores.Accuracy; gap > 0.15+noise {
			j.warn("the model overfits: its accuracy is %.3f on its training rows and %.3f on others; %s", own.Accuracy, scores.Accuracy, overfitAdvice)
		}
		return
	}
	if scores.NumberScores == nil || scores.BaselineRMSE == 0 {
		return
	}
	if scores.skill() < 0.02 {
		j.warn("the model does little or no better than the baseline: %s its RMSE is %.4g, and always answering the mean gives %.4g",
			where, scores.RMSE, scores.BaselineRMSE)
	}
	if gap := own.skill() - scores.skill(); gap > 0.25+2.5*noise {
		j.warn("the model overfits: its RMSE is %.4g on its training rows and %.4g on others; %s", own.RMSE, scores.RMSE, overfitAdvice)
	}
}

const overfitAdvice = "expect the latter, and try a smaller or smoother network, or more rows"

// beatsBaseline asks for two standard errors on unseen rows. A balanced model may give up accuracy for the rare
// classes, so its mean recall counts too.
func (s *ClassScores) beatsBaseline(rows int, unseen, balanced bool) bool {
	chance, recall := 0.0, 0.0
	if unseen {
		chance = 2 * math.Sqrt(s.BaselineAccuracy*(1-s.BaselineAccuracy)/float64(rows))
	}
	for _, class := range s.Classes {
		recall += class.Recall
	}
	halfwayToPerfect := (1 - s.BaselineAccuracy) / 2
	return s.Accuracy == 1 || s.Accuracy > s.BaselineAccuracy+min(chance, halfwayToPerfect) || balanced && recall > 1+0.15*float64(len(s.Classes))
}

// skill is the share of the baseline's squared error that the model removes, as a mean over the targets.
func (s *NumberScores) skill() (share float64) {
	for _, target := range s.Targets {
		share += target.skill() / float64(len(s.Targets))
	}
	if s.Targets == nil && s.BaselineRMSE > 0 {
		return 1 - s.MSE/(s.BaselineRMSE*s.BaselineRMSE)
	}
	return share
}

const (
	// Giveaways are sought in a sample. In fewer rows than the least, an input can follow the target by chance or by a trend.
	leastGiveawayRows, mostGiveawayRows = 50, 500
	// An input gives the target away if sorting by it leaves less than this share of the target's roughness.
	giveawayRoughness = 0.01
	mostGiveaways     = 3
)

// warnOfGiveaways names the inputs that tell the target all alone, as a copy of it in other units does.
// The only input is meant to.
func (j *job) warnOfGiveaways() {
	p := j.preparation
	if len(p.Inputs) < 2 || p.KeepMissing || j.train.x.Rows < leastGiveawayRows {
		return
	}
	sample := j.Random("giveaways").Perm(j.train.x.Rows)[:min(j.train.x.Rows, mostGiveawayRows)]
	targets := make([]targetSample, len(p.Targets))
	for k := range targets {
		targets[k] = j.train.sampleTarget(k, sample)
	}
	first, found := 0, 0
	for _, input := range p.Inputs {
		order := sortedOrder(inputKeys(j.train.x.Block(0, first, j.train.x.Rows, input.Width()), sample))
		first += input.Width()
		for k, target := range targets {
			if found < mostGiveaways && target.followsSmoothly(order) {
				found++
				j.warn("the input %q gives the target %q away: if it will not be known when you predict, leave it out with --ignore",
					input.Name, p.Targets[k].Name)
			}
		}
	}
}

// inputKeys returns an input's number in each row or, from the columns of its categories, a number for the category.
func inputKeys(columns graph.Matrix, rows []int) []float64 {
	keys, cells := make([]float64, len(rows)), make([]float64, columns.Cols)
	for i, row := range rows {
		columns.ReadRow(row, cells)
		for k, cell := range cells {
			keys[i] += float64(k+1) * cell
		}
	}
	return keys
}

// sortedOrder leaves equal keys in their order, which in a sample is random.
func sortedOrder(keys []float64) []int {
	order := count(len(keys))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	return order
}

// targetSample is a target's classes, or the ranks of its numbers, in some rows. Its roughness in an order is
// the sum of the gaps between neighbours: 1 for a change of class, or the square of the change of rank.
type targetSample struct {
	values           []float64
	classes          bool
	sorted, shuffled float64 // the least roughness, and that to be expected in a random order
}

func (e examples) sampleTarget(k int, rows []int) targetSample {
	s := targetSample{values: make([]float64, len(rows)), classes: e.labels != nil}
	for i, row := range rows {
		if s.classes {
			s.values[i] = float64(e.labels[row])
		} else {
			s.values[i] = e.y.At(row, k)
		}
	}
	order := sortedOrder(s.values)
	rising := pick(s.values, order)
	for i, value := range s.values {
		rank, _ := slices.BinarySearch(rising, value)
		s.values[i] = float64(rank)
	}
	if s.sorted, s.shuffled = s.roughness(order), s.roughness(count(len(rows))); !s.classes {
		s.shuffled = 2 * float64(len(rows)-1) * stat.Variance(s.values, nil)
	}
	return s
}

func (s targetSample) roughness(order []int) (total float64) {
	for i := 1; i < len(order); i++ {
		gap := s.values[order[i]] - s.values[order[i-1]]
		if s.classes {
			gap = min(math.Abs(gap), 1)
		}
		total += gap * gap
	}
	return total
}

// followsSmoothly is false for a target that is nearly constant, which any order leaves smooth.
func (s targetSample) followsSmoothly(order []int) bool {
	return s.shuffled > 4*s.sorted && s.roughness(order)-s.sorted < giveawayRoughness*(s.shuffled-s.sorted)
}
