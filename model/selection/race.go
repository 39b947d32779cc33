package selection

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// race tries candidates on the folds in rounds, and after each drops those that are clearly behind.
// What it decides depends on whole rounds only, and so not on which fit ends first.
type race struct {
	Search
	layout
	data  *model.Data
	judge *judge
	cores int
	start time.Time

	mutex      sync.Mutex // guards the rest during a round
	candidates []*candidate
	fits       int
	halfDone   *model.Trial // the first that was interrupted, which is better than nothing
}

// candidate is one method's settings, and how they have done so far.
type candidate struct {
	family  string
	method  model.Method
	order   int              // of entry, which breaks ties
	answers []*model.Answers // for each fold; nil until it has been tried
	losses  []float64        // of the rows of the first folds
	folds   int              // how many those are
	loss    float64          // their mean
	dropped bool

	err        error // of the first fold that failed
	failedFold int

	first        *model.Trial // its fit on the first fold, kept while it may win
	architecture string
	weights      int
	spent        time.Duration
}

func newRace(t *table.Table, like model.Method, options model.Options, search Search) (r *race, err error) {
	r = &race{Search: search, cores: cmp.Or(options.Threads, runtime.GOMAXPROCS(0)), start: time.Now()}
	if err := search.check(t, &options.Columns); err != nil {
		return nil, err
	}
	if r.data, err = model.NewData(t, like, options); err != nil {
		return nil, err
	}
	if r.layout, err = search.layOut(r.data, options.Random("cross-validation")); err != nil {
		return nil, err
	}
	_, isMap := like.(*model.SOM)
	r.judge, err = newJudge(r.data, r.layout, isMap)
	return r, err
}

func (r *race) enter(family string, methods []model.Method) {
	for _, method := range methods {
		r.candidates = append(r.candidates, &candidate{
			family: family, method: method, order: len(r.candidates), answers: make([]*model.Answers, len(r.folds)),
		})
	}
}

func (c *candidate) running() bool { return !c.dropped && c.err == nil }

// run searches and then trains the winner.
func (r *race) run(ctx context.Context) (*Result, error) {
	if r.Budget != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.start.Add(time.Duration(r.Budget)))
		defer cancel()
	}
	searching, stop := context.WithCancel(ctx)
	defer stop()
	if r.Budget != 0 {
		go r.leaveTimeToRefit(searching, stop)
	}
	for done := 0; done < len(r.folds) && searching.Err() == nil; {
		end := r.roundEnd(done)
		r.round(searching, done, end)
		if done = end; done < len(r.folds) && searching.Err() == nil {
			r.dropStragglers()
		}
	}
	return r.conclude(ctx)
}

// leaveTimeToRefit stops the search when what is left of the budget is what the leader will need on all the rows.
func (r *race) leaveTimeToRefit(ctx context.Context, stop func()) {
	deadline, _ := ctx.Deadline()
	ticker := time.NewTicker(max(time.Duration(r.Budget)/100, time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		r.mutex.Lock()
		leader := slices.MinFunc(r.candidates, byRank)
		if leader.folds > 0 && time.Until(deadline) < time.Duration(r.Budget)/50+2*leader.spent/time.Duration(leader.folds) {
			stop()
		}
		r.mutex.Unlock()
	}
}

// A round holds out at least this many rows, since fewer would tell too little.
const roundRows = 60

func (r *race) roundEnd(start int) int {
	end := start
	for rows := 0; end < len(r.folds) && (rows < roundRows || r.Full); end++ {
		rows += len(r.folds[end].Held)
	}
	return end
}

// round tries the running candidates on some folds, a fit to a core. The best go first, in case time runs out.
func (r *race) round(ctx context.Context, start, end int) {
	r.mutex.Lock()
	slices.SortFunc(r.candidates, byRank)
	running := slices.DeleteFunc(slices.Clone(r.candidates), func(c *candidate) bool { return !c.running() })
	most := r.fits + len(running)*(len(r.folds)-start)
	r.mutex.Unlock()
	threads := max(1, r.cores/max(1, len(running)*(end-start)))
	var group errgroup.Group
	group.SetLimit(r.cores)
	for fold := start; fold < end; fold++ {
		left := len(running)
		for _, c := range running {
			group.Go(func() error {
				trial, err := r.try(ctx, c, fold, threads)
				r.mutex.Lock()
				defer r.mutex.Unlock()
				if r.record(ctx, c, fold, trial, err); r.Progress != nil {
					r.Progress(r.fits, most)
				}
				if left--; left == 0 {
					r.folds[fold].Release()
				}
				return nil
			})
		}
	}
	_ = group.Wait() // each candidate keeps its own error
}

func (r *race) try(ctx context.Context, c *candidate, fold, threads int) (*model.Trial, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	trial, err := r.folds[fold].Try(ctx, c.method, threads)
	if err != nil {
		return nil, err
	}
	// The standard error squares each loss again.
	if total := floats.Sum(r.judge.losses(r.folds[fold].Held, &trial.Answers)); !(total < math.Sqrt(math.MaxFloat64)) {
		return nil, errors.New("its errors on the held-out rows are too large to count")
	}
	return trial, nil
}

// record takes in a fit. Folds count in their order, whichever ends first.
func (r *race) record(ctx context.Context, c *candidate, fold int, trial *model.Trial, err error) {
	switch {
	case err != nil && ctx.Err() != nil:
		return
	case err != nil:
		r.fits++
		if c.err == nil || fold < c.failedFold {
			c.err, c.failedFold = err, fold
		}
		return
	case trial.Draft.Training.Stop == trainers.StopInterrupted:
		r.halfDone = cmp.Or(r.halfDone, trial)
		return
	case fold == 0:
		c.first, c.architecture, c.weights = trial, trial.Draft.Network.Architecture(), trial.Draft.Size()
	}
	answers := trial.Answers
	r.fits, c.answers[fold], c.spent = r.fits+1, &answers, c.spent+trial.Draft.Training.Duration
	for ; c.folds < len(r.folds) && c.answers[c.folds] != nil; c.folds++ {
		c.losses = append(c.losses, r.judge.losses(r.folds[c.folds].Held, c.answers[c.folds])...)
		c.loss = stat.Mean(c.losses, nil)
	}
}

// byRank puts first the candidates that went furthest, and among those the best. Failures come last.
func byRank(a, b *candidate) int {
	switch {
	case a.err != nil && b.err != nil:
		return a.order - b.order
	case a.err != nil:
		return 1
	case b.err != nil:
		return -1
	}
	return cmp.Or(b.folds-a.folds, cmp.Compare(a.loss, b.loss), a.order-b.order)
}

// dropStragglers drops the candidates that are behind the best of their family by more than the noise.
// With many rows even such a gap is small, and fits cost more, so less is asked of it.
func (r *race) dropStragglers() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	slices.SortFunc(r.candidates, byRank)
	leaders := map[string]*candidate{}
	for _, c := range r.candidates {
		if !c.running() {
			continue
		}
		leaders[c.family] = cmp.Or(leaders[c.family], c)
		allowance := 2.0
		if len(c.losses) >= 500 {
			allowance = 1
		}
		if behind, noise := r.judge.excess(c.losses, leaders[c.family].losses); behind > allowance*noise {
			c.dropped, c.first = true, nil
		}
	}
}
