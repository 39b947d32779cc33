package lvq

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/internal/train/competitive"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/model/internal/method"
)

// placePrototypes returns the starting prototypes, and the rows that are to train them.
func placePrototypes(ctx context.Context, job *method.Job, l LVQ) (*layers.Prototypes, method.Examples, error) {
	train := job.Train
	classes := countClasses(train.Labels)
	if classes < 2 && !job.IsTrial {
		return nil, train, fmt.Errorf("%s has only one class among the training rows, so there is nothing to tell apart",
			job.Schema.Targets[0])
	}
	rowsByClass := make([][]int, len(job.Preparation.Classes()))
	for row, class := range train.Labels {
		rowsByClass[class] = append(rowsByClass[class], row)
	}
	if l.Weights != nil {
		layer, err := givenPrototypes(job, l, rowsByClass)
		return layer, train, err
	}
	count := chooseCount(job, l, classes)
	if err := checkMemory(count, train.X, l.Batch); err != nil {
		return nil, train, err
	}
	prototypeClasses := allocate(count, rowsByClass)
	switch l.Init {
	case Midpoint:
		return newPrototypes(competitive.MidpointStart(train.X, count), prototypeClasses), train, nil
	case FirstRows:
		return firstRows(job, prototypeClasses, rowsByClass)
	}
	layer, err := classCentres(ctx, job, prototypeClasses, rowsByClass)
	return layer, train, err
}

func countClasses(labels []int) int {
	seen := map[int]bool{}
	for _, class := range labels {
		seen[class] = true
	}
	return len(seen)
}

func newPrototypes(positions graph.Matrix, classes []int) *layers.Prototypes {
	return &layers.Prototypes{Competitive: *layers.NewCompetitive(positions), Classes: classes}
}

// chooseCount returns the usual number of prototypes, or the user's within what the rows and classes allow.
func chooseCount(job *method.Job, l LVQ, classes int) int {
	rows := job.Train.X.Rows
	switch {
	case l.Prototypes == 0 && l.Init == FirstRows:
		return classes
	case l.Prototypes == 0:
		count := usualPrototypes(rows, classes)
		job.Notef("%d prototypes suit %d rows of %d classes; --prototypes sets another number", count, rows, classes)
		return count
	case l.Prototypes < classes:
		job.Warnf("each of the %d classes needs a prototype, so there are %d and not %d", classes, classes, l.Prototypes)
		return classes
	case l.Prototypes > rows:
		job.Warnf("%d prototypes are more than the %d rows, so they were capped at %d", l.Prototypes, rows, rows)
		return rows
	}
	return l.Prototypes
}

func checkMemory(prototypes int, x graph.Matrix, batch int) error {
	const copiesOfWeights, copiesOfDistances = 12, 4
	height := max(min(batch, x.Rows), method.BlockRows)
	numbers := float64(prototypes) * (copiesOfWeights*float64(x.Cols) + copiesOfDistances*float64(height))
	return memory.Check(8*numbers, fmt.Sprintf("%d prototypes of %d inputs", prototypes, x.Cols), "use fewer --prototypes")
}

// allocate returns the class of each of so many prototypes. As in MATLAB, class k ends at prototype
// ⌊count × the fraction of the rows that are in classes up to k⌋, except that every class with rows gets one.
func allocate(count int, rowsByClass [][]int) []int {
	rows, classesLeft := 0, 0
	for _, members := range rowsByClass {
		rows += len(members)
		classesLeft += min(len(members), 1)
	}
	var classes []int
	rowsSoFar := 0
	for class, members := range rowsByClass {
		if len(members) == 0 {
			continue
		}
		rowsSoFar += len(members)
		classesLeft--
		end := min(max(count*rowsSoFar/rows, len(classes)+1), count-classesLeft)
		classes = append(classes, slices.Repeat([]int{class}, end-len(classes))...)
	}
	return classes
}

// classCentres starts each class's prototypes from k-means on a sample of its rows.
func classCentres(ctx context.Context, job *method.Job, prototypeClasses []int, rowsByClass [][]int,
) (*layers.Prototypes, error) {
	x, runtime := job.Train.X, job.Runtime()
	runtime.Threads = max(1, parallel.Cores(job.Threads)/len(rowsByClass))
	layer := newPrototypes(graph.NewMatrix(x.Dtype(), len(prototypeClasses), x.Cols), prototypeClasses)
	err := parallel.Run(ctx, len(rowsByClass), job.Threads, func(ctx context.Context, class int) error {
		first, _ := slices.BinarySearch(prototypeClasses, class)
		end, _ := slices.BinarySearch(prototypeClasses, class+1)
		count, rows := end-first, rowsByClass[class]
		if count == 0 {
			return nil
		}
		random := job.Random(fmt.Sprint("start ", class))
		sample := stats.Sample(len(rows), max(minKMeansRows, kMeansRowsPerPrototype*count), random)
		kMeans := competitive.KMeans{Clusters: count, Epochs: kMeansEpochs}
		found, err := kMeans.Fit(ctx, runtime, x.Select(stats.Gather(rows, sample)), random)
		if err == nil {
			layer.Weights.Matrix().Block(0, first, x.Cols, count).CopyFrom(found.Centres.Weights.Matrix())
		}
		return err
	})
	return layer, err
}

// firstRows takes the table's first rows as the prototypes, and leaves the others to train them.
// If that would miss a class, as in a sorted table, it takes the first rows of each class.
func firstRows(job *method.Job, prototypeClasses []int, rowsByClass [][]int,
) (*layers.Prototypes, method.Examples, error) {
	train, count := job.Train, len(prototypeClasses)
	if count == train.X.Rows {
		return nil, train, fmt.Errorf(
			"--init first would make all %d rows prototypes and leave none to train on: use fewer --prototypes", count)
	}
	chosen := stats.Sequence(count)
	if slices.ContainsFunc(rowsByClass, func(rows []int) bool { return rows != nil && rows[0] >= count }) {
		job.Notef("the first %d rows lack a class, so the prototypes start from the first rows of each class", count)
		taken := make([]int, len(rowsByClass))
		for i, class := range prototypeClasses {
			chosen[i] = rowsByClass[class][taken[class]]
			taken[class]++
		}
		slices.Sort(chosen)
	}
	others := slices.DeleteFunc(stats.Sequence(train.X.Rows), func(row int) bool {
		_, isChosen := slices.BinarySearch(chosen, row)
		return isChosen
	})
	return newPrototypes(train.X.Select(chosen), stats.Gather(train.Labels, chosen)), train.Select(others), nil
}

func givenPrototypes(job *method.Job, l LVQ, rowsByClass [][]int) (*layers.Prototypes, error) {
	given, err := method.EncodeUnits(job, l.Weights, true)
	if err != nil {
		return nil, err
	}
	for class, rows := range rowsByClass {
		if rows != nil && !slices.Contains(given.Labels, class) {
			return nil, fmt.Errorf("%s has no prototype of class %q: each class needs one",
				l.Weights.Name, job.Preparation.Classes()[class])
		}
	}
	return newPrototypes(given.X, given.Labels), nil
}
