// Package pool spreads tasks over the cores at a cost of well under a microsecond.
//
// The caller always works too, and tasks are claimed one at a time, so a job never waits for a worker that is
// busy, asleep or descheduled unless that worker is in the middle of a task. Workers are shared by the
// whole process, and sleep when there is nothing to do.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// patience is how long a goroutine spins before it sleeps: about what it costs to wake it again.
const patience = 100 * time.Microsecond

// Threads returns how many threads to use when the user asks for limit, where 0 means all.
func Threads(limit int) int {
	if all := runtime.GOMAXPROCS(0); limit <= 0 || limit > all {
		return all
	}
	return limit
}

// Job is a set of tasks that can be run again and again, by one caller at a time.
type Job struct {
	do       func(task int)
	helpers  int
	invited  []*worker
	finished chan struct{}

	claims []claim

	_       cpu.CacheLinePad
	round   atomic.Int64 // counts the runs
	pending atomic.Int64 // unfinished tasks, and 1 until the caller goes to sleep
	_       cpu.CacheLinePad
}

// claim holds the last round in which a task was taken.
type claim struct {
	round atomic.Int64
	_     cpu.CacheLinePad
}

// NewJob returns a job that calls do for each task from 0 up to tasks, on at most the given number of threads.
func NewJob(threads, tasks int, do func(task int)) *Job {
	helpers := max(min(threads, tasks)-1, 0)
	hire(helpers)
	return &Job{
		do: do, helpers: helpers, claims: make([]claim, tasks),
		invited: make([]*worker, 0, helpers), finished: make(chan struct{}, 1),
	}
}

// Run returns when every task is done. It allocates nothing.
func (j *Job) Run() {
	if j.helpers == 0 {
		for task := range j.claims {
			j.do(task)
		}
		return
	}
	j.pending.Store(int64(len(j.claims)) + 1)
	j.round.Add(1)
	j.invite()
	left := j.pending.Add(-j.work(0))
	for _, w := range j.invited {
		if w.mailbox.Load() == j {
			w.mailbox.CompareAndSwap(j, nil)
		}
	}
	if left > 1 && !spin(func() bool { return j.pending.Load() == 1 }) && j.pending.Add(-1) > 0 {
		<-j.finished
	}
}

func (j *Job) invite() {
	j.invited = j.invited[:0]
	for _, w := range *workers.Load() {
		if w.busy.Load() || !w.mailbox.CompareAndSwap(nil, j) {
			continue
		}
		if w.asleep.Load() && w.asleep.Swap(false) {
			w.alarm <- struct{}{}
		}
		if j.invited = append(j.invited, w); len(j.invited) == j.helpers {
			return
		}
	}
}

// work does tasks until none is left to claim, and returns how many it did. Each seat starts at a place of its own,
// so that in a quiet run a task goes to the core whose cache still holds its data.
func (j *Job) work(seat int) (done int64) {
	round, tasks := j.round.Load(), len(j.claims)
	for i := range tasks {
		task := (seat*tasks/(j.helpers+1) + i) % tasks
		if taken := &j.claims[task].round; taken.Load() < round && taken.CompareAndSwap(round-1, round) {
			j.do(task)
			done++
		}
	}
	return done
}

type worker struct {
	mailbox      atomic.Pointer[Job]
	busy, asleep atomic.Bool
	alarm        chan struct{}
	seat         int
	_            cpu.CacheLinePad
}

var (
	workers atomic.Pointer[[]*worker]
	hiring  sync.Mutex
)

// hire makes sure that there are at least count workers.
func hire(count int) {
	if count == 0 {
		return
	}
	hiring.Lock()
	defer hiring.Unlock()
	var all []*worker
	if present := workers.Load(); present != nil {
		all = *present
	}
	for len(all) < count {
		w := &worker{alarm: make(chan struct{}, 1), seat: len(all) + 1}
		all = append(all, w)
		go w.serve()
	}
	workers.Store(&all)
}

func (w *worker) serve() {
	hasMail := func() bool { return w.mailbox.Load() != nil }
	for {
		if !spin(hasMail) {
			// Whoever clears asleep decides: if it is an inviter, the alarm rings.
			if w.asleep.Store(true); !hasMail() || !w.asleep.Swap(false) {
				<-w.alarm
			}
		}
		if j := w.mailbox.Swap(nil); j != nil {
			w.busy.Store(true)
			done := j.work(w.seat)
			w.busy.Store(false)
			if done > 0 && j.pending.Add(-done) == 0 {
				j.finished <- struct{}{}
			}
		}
	}
}

// spin reports whether ready comes true within the patience.
func spin(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}
