package program

import (
	"time"

	"github.com/gnn/gnn/internal/kernel"
)

// threadTuner runs whichever of two equivalent programs, one threaded and one not, has lately been faster.
// Whether a short step gains from threads depends on whether the cores share a cache and on what else they are doing,
// which only timing can tell.
type threadTuner struct {
	programs [2]kernel.Calls // the faster one first
	spent    [2]time.Duration
	lastEnd  time.Time // of the last timed run
	run      int       // counts the runs of a comparison, and is negative during the pause before it
	pause    int       // the runs between comparisons
}

const runsPerProgram = warmUpRuns + timedRuns

func (t *threadTuner) Run() {
	if t.run < 0 {
		t.programs[0].Run()
	} else {
		t.timeRun(t.run / runsPerProgram)
	}
	t.run++
	if t.run == 2*runsPerProgram || t.isClearlySlower() {
		t.choose()
	}
}

// isClearlySlower reports whether the second program has fallen more than a run behind the first's pace.
// That ends its trial, which would otherwise be much of a short training.
func (t *threadTuner) isClearlySlower() bool {
	timed := t.run - runsPerProgram - warmUpRuns
	return timed > 0 && t.spent[1]*timedRuns > t.spent[0]*time.Duration(timed+1)
}

func (t *threadTuner) timeRun(program int) {
	start := time.Now()
	t.programs[program].Run()
	end := time.Now()
	if t.run%runsPerProgram >= warmUpRuns {
		// The caller's work between runs counts too, since threads slow it by moving its data to other cores.
		took, between := end.Sub(start), start.Sub(t.lastEnd)
		t.spent[program] += took + min(between, took)
	}
	t.lastEnd = end
}

// choose ends a comparison. The pause doubles each time that the same program wins.
func (t *threadTuner) choose() {
	t.pause = min(max(2*t.pause, minPause), maxPause)
	if t.run == 2*runsPerProgram && t.spent[1] < t.spent[0] {
		t.programs[0], t.programs[1] = t.programs[1], t.programs[0]
		t.pause = minPause
	}
	t.run, t.spent = -t.pause, [2]time.Duration{}
}
