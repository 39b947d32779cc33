package main

import (
	"io"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/tablewriter"
	"github.com/gnn/gnn/trainers"
)

// historyFile records the loss of every epoch, if it has a path.
type historyFile struct {
	Path   string `json:"history" value:"PATH" help:"where to write the loss of each epoch, as CSV"`
	epochs []trainers.Status
}

// recording returns a function that records each epoch and passes it on to next, which may be nil.
func (h *historyFile) recording(next func(trainers.Status)) func(trainers.Status) {
	if h.Path == "" {
		return next
	}
	return func(status trainers.Status) {
		h.epochs = append(h.epochs, status)
		if next != nil {
			next(status)
		}
	}
}

// runOf returns the epochs that led to a result. A search reports several runs.
func (h *historyFile) runOf(result trainers.Result) []trainers.Status {
	if result.Epochs == 0 {
		return nil
	}
	if result.RunID == 0 { // the network was solved in one step, with no loop
		return []trainers.Status{{Epoch: result.Epochs, Loss: result.Loss}}
	}
	return slices.DeleteFunc(h.epochs, func(status trainers.Status) bool { return status.RunID != result.RunID })
}

func (s *session) saveHistory(h *historyFile, result trainers.Result) error {
	epochs := h.runOf(result)
	return s.saveExtra("the history", h.Path, func(path string) error {
		return safefile.Write(path, func(w io.Writer) error { return writeEpochs(w, epochs) })
	})
}

func writeEpochs(w io.Writer, epochs []trainers.Status) error {
	out := tablewriter.NewCSV(w)
	if err := out.Write("epoch", "loss", "validation"); err != nil {
		return err
	}
	for _, status := range epochs {
		if !status.Validated {
			status.Validation = math.NaN()
		}
		out.Int(status.Epoch)
		out.Float(status.Loss)
		out.Float(status.Validation)
		if err := out.EndRow(); err != nil {
			return err
		}
	}
	return out.Flush()
}
