package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/gnn/gnn/model/present"
	"github.com/gnn/gnn/trainers"
)

// Work that ends sooner than this shows no bar.
const redrawInterval = 150 * time.Millisecond

// progress draws a bar on standard error, if that is a terminal.
// It redraws on a timer, so that an update costs little.
type progress struct {
	session *session
	mutex   sync.Mutex
	status  trainers.Status
	label   func(trainers.Status) string
	bar     *progressbar.ProgressBar
	timer   *time.Timer // nil when there is no terminal, or the work is over
}

func (s *session) startProgress(label func(trainers.Status) string) *progress {
	p := &progress{session: s, label: label}
	file, isFile := s.stderr.(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.timer = time.AfterFunc(redrawInterval, p.redraw)
	}
	return p
}

func lossLabel(status trainers.Status) string {
	if status.Validated {
		return "loss " + present.Number(status.Loss) + ", validation " + present.Number(status.Validation)
	}
	return "loss " + present.Number(status.Loss)
}

// epochReporter returns nil if no bar will be drawn, since reporting takes a tenth of a tiny network's epoch.
func (p *progress) epochReporter() func(trainers.Status) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return nil
	}
	return p.update
}

func (p *progress) update(status trainers.Status) {
	if status.Total > 0 { // one bar for all the members of an ensemble
		status.Epoch, status.Epochs = status.Done, status.Total
	}
	p.mutex.Lock()
	p.status = status
	p.mutex.Unlock()
}

func (p *progress) redraw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Reset(redrawInterval)
	if p.status.Epochs == 0 {
		return
	}
	if p.bar == nil || p.bar.GetMax() != p.status.Epochs || p.bar.IsFinished() {
		p.erase()
		p.bar = progressbar.NewOptions(p.status.Epochs,
			progressbar.OptionSetWriter(p.session.stderr),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionClearOnFinish(),
		)
	}
	p.bar.Describe(p.label(p.status))
	_ = p.bar.Set(p.status.Epoch)
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// warn erases the bar and prints a warning.
func (p *progress) warn(warning string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	p.session.warn(warning)
}

func (p *progress) finish() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer = nil
	p.erase()
}
