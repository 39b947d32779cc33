package metrics

import (
	"math"
	"slices"

	"github.com/gnn/gnn/internal/stats"
)

// classTotals holds sums of the rows' weights, for each class.
type classTotals struct {
	actual, predicted, correct []float64
	unknown, all               float64 // the rows of classes that the model does not know, and all the rows
}

func (o Outcomes) classTotals(weights []float64) classTotals {
	classes := len(o.Names)
	t := classTotals{
		actual:    make([]float64, classes),
		predicted: make([]float64, classes),
		correct:   make([]float64, classes),
	}
	for row, weight := range weights {
		actual, predicted := o.Actual.Classes[row], o.Predicted.Classes[row]
		t.all += weight
		if actual < 0 {
			t.unknown += weight
		} else {
			t.actual[actual] += weight
		}
		if predicted < 0 || predicted >= classes {
			continue
		}
		t.predicted[predicted] += weight
		if predicted == actual {
			t.correct[actual] += weight
		}
	}
	return t
}

func accuracy(o Outcomes) scorer {
	return meanOver(func(row int) float64 {
		if actual := o.Actual.Classes[row]; actual >= 0 && actual == o.Predicted.Classes[row] {
			return 1
		}
		return 0
	})
}

// balancedAccuracy is the mean recall of the classes that have rows. Unknown classes count as one more.
func balancedAccuracy(o Outcomes) scorer {
	return func(weights []float64) float64 {
		t := o.classTotals(weights)
		var recalls, present float64
		if t.unknown > 0 {
			present++
		}
		for class, actual := range t.actual {
			if actual > 0 {
				recalls += t.correct[class] / actual
				present++
			}
		}
		return recalls / present
	}
}

// f1 is the harmonic mean of precision and recall: of the positive class if there are two, and otherwise
// the mean over the classes that occur or are predicted.
func f1(o Outcomes) scorer {
	return func(weights []float64) float64 {
		t := o.classTotals(weights)
		ofClass := func(class int) float64 { return stats.Fraction(2*t.correct[class], t.actual[class]+t.predicted[class]) }
		if len(o.Names) == 2 {
			return ofClass(o.PositiveClass())
		}
		var sum, present float64
		if t.unknown > 0 {
			present++
		}
		for class := range t.actual {
			if t.actual[class]+t.predicted[class] > 0 {
				sum += ofClass(class)
				present++
			}
		}
		return sum / present
	}
}

// minProbability keeps the log loss of a confident mistake finite. It is the machine epsilon, as in scikit-learn.
const minProbability = 0x1p-52

func logLoss(o Outcomes) scorer {
	losses := make([]float64, o.Predicted.Rows)
	for row, class := range o.Actual.Classes {
		probability := minProbability
		if class >= 0 {
			probability = max(o.Predicted.Probabilities[row*len(o.Names)+class], minProbability)
		}
		losses[row] = -math.Log(probability)
	}
	return meanOver(func(row int) float64 { return losses[row] })
}

// auc is the area under the ROC curve: the chance that a row of a class gets a higher probability for it than a
// row of another class does. With more than two classes it is the mean over those that have rows.
func auc(o Outcomes) scorer {
	classes := stats.Sequence(len(o.Names))
	if len(classes) == 2 {
		classes = []int{o.PositiveClass()}
	}
	var curves []rocCurve
	for _, class := range classes {
		curves = append(curves, o.rocCurve(class))
	}
	return func(weights []float64) float64 {
		var sum, defined float64
		for _, curve := range curves {
			if area := curve.area(weights); !math.IsNaN(area) {
				sum += area
				defined++
			}
		}
		return sum / defined
	}
}

// rocCurve ranks the rows by one class's probability. The distinct probabilities of the class's own rows are
// its steps: rank 2i + 1 is at step i, and rank 2i is just below it.
type rocCurve struct {
	class   int
	classes []int
	ranks   []int32
	steps   int
}

func (o Outcomes) rocCurve(class int) rocCurve {
	probability := func(row int) float64 { return o.Predicted.Probabilities[row*len(o.Names)+class] }
	lowest := math.Inf(1)
	for row, actual := range o.Actual.Classes {
		if actual == class {
			lowest = min(lowest, probability(row))
		}
	}
	// Most rows of the other classes lie below every step, and keep the rank 0.
	var rows []int32
	var probabilities []float64
	for row := range o.Predicted.Rows {
		if probability(row) >= lowest {
			rows, probabilities = append(rows, int32(row)), append(probabilities, probability(row))
		}
	}
	curve := rocCurve{class: class, classes: o.Actual.Classes, ranks: make([]int32, o.Predicted.Rows)}
	isOwn := func(i int) bool { return o.Actual.Classes[rows[i]] == class }
	for rising := stats.SortedOrder(probabilities); len(rising) > 0; {
		tied := 1
		for tied < len(rising) && probabilities[rising[tied]] == probabilities[rising[0]] {
			tied++
		}
		rank := 2 * curve.steps
		if slices.ContainsFunc(rising[:tied], isOwn) {
			rank++
			curve.steps++
		}
		for _, i := range rising[:tied] {
			curve.ranks[rows[i]] = int32(rank)
		}
		rising = rising[tied:]
	}
	return curve
}

// area counts a tie as half. It is NaN unless there are rows both in and out of the class.
func (c rocCurve) area(weights []float64) float64 {
	positives, negatives := make([]float64, 2*c.steps+1), make([]float64, 2*c.steps+1)
	for row, rank := range c.ranks {
		if c.classes[row] == c.class {
			positives[rank] += weights[row]
		} else {
			negatives[rank] += weights[row]
		}
	}
	var wins, allPositives, negativesBelow float64
	for rank := range positives {
		wins += positives[rank] * (negativesBelow + negatives[rank]/2)
		allPositives += positives[rank]
		negativesBelow += negatives[rank]
	}
	return wins / (allPositives * negativesBelow)
}
