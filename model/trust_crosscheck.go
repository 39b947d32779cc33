package model

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

const (
	checkFolds = 4
	// So many errors place a 90% interval to within about 1%.
	enoughCheckRows = 1000
)

// worthCrossChecking reports whether a trained method is to be cross-validated: a regression for its intervals,
// unless it has validation rows enough, and a classifier only where that is cheap and there are none.
func (j *job) worthCrossChecking(method Method) bool {
	if _, isMap := method.(*SOM); isMap || anySet(method, "preset", "resume", "weights") || j.train.x.Rows < rowsForFolds {
		return false
	}
	if j.schema.Task == table.Regress {
		return j.held.x.Rows < enoughCheckRows
	}
	return j.held.x.Rows == 0 && j.train.x.Rows < enoughCheckRows
}

// crossCheck trains the settled method again on folds of the encoded rows, until enough have been left out.
// It returns nil if a fold fails or is interrupted: the network itself is no worse for that.
func (j *job) crossCheck(ctx context.Context, settled Method) *Unseen {
	rows := j.train.x.Rows
	folds := Deal(rows, checkFolds, j.train.labels, j.Random("check"))
	trials := make([]Unseen, min(checkFolds, (enoughCheckRows*checkFolds+rows-1)/rows))
	cores := cmp.Or(j.Threads, runtime.GOMAXPROCS(0))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cores)
	for fold := range trials {
		group.Go(func() (err error) {
			trials[fold], err = j.leaveOut(ctx, settled, func(row int) bool { return folds[row] == fold }, max(1, cores/len(trials)))
			return err
		})
	}
	if group.Wait() != nil {
		return nil
	}
	all := &Unseen{}
	for _, trial := range trials {
		for i, row := range trial.Rows {
			all.Add(row, &trial.Answers, i)
		}
	}
	return all
}

// leaveOut trains without some of the training rows, and answers them.
func (j *job) leaveOut(ctx context.Context, settled Method, left func(row int) bool, threads int) (Unseen, error) {
	trial := job{Options: j.Options, table: j.table, schema: j.schema, preparation: j.preparation, held: j.held, trial: true}
	trial.Threads, trial.Progress, trial.Warn = threads, nil, nil
	trial.train = j.train.pick(slices.DeleteFunc(count(j.train.x.Rows), left))
	unseen := j.train.pick(slices.DeleteFunc(count(j.train.x.Rows), func(row int) bool { return !left(row) }))
	method, err := NewMethod(settled.Name())
	if err != nil {
		return Unseen{}, err
	}
	settings.Merge(method, settled)
	m, err := trial.fit(ctx, method)
	if err != nil || m.Training.Stop == trainers.StopInterrupted {
		return Unseen{}, cmp.Or(err, context.Canceled)
	}
	answers, err := m.answer(unseen.x)
	return Unseen{unseen.rows, answers}, err
}

func (e examples) pick(rows []int) examples {
	picked := examples{x: e.x.Select(rows), rows: pick(e.rows, rows)}
	if e.labels != nil {
		picked.labels = pick(e.labels, rows)
	} else {
		picked.y = e.y.Select(rows)
	}
	return picked
}

// Deal gives each of n rows one of so many folds, at random and evenly. If there are labels, each is spread evenly too.
func Deal(n, folds int, labels []int, random *rand.Rand) []int {
	order, dealt := random.Perm(n), make([]int, n)
	if labels != nil {
		slices.SortStableFunc(order, func(a, b int) int { return labels[a] - labels[b] })
	}
	for i, row := range order {
		dealt[row] = i % folds
	}
	return dealt
}
