package main

import (
	"io"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// historyFile records the loss of every epoch, if it has a path.
type historyFile struct {
	Path   string `json:"history" value:"PATH" help:"where to write the loss of each epoch, as CSV"`
	epochs []trainers.Status
}

// recording returns a function that records each epoch and passes it on.
func (h *historyFile) recording(next func(trainers.Status)) func(trainers.Status) {
	if h.Path == "" {
		return next
	}
	return func(status trainers.Status) {
		h.epochs = append(h.epochs, status)
		next(status)
	}
}

// runOf returns the epochs that led to a result. A search reports several runs, and a network that is solved at once none.
func (h *historyFile) runOf(result trainers.Result) []trainers.Status {
	if result.Epochs == 0 {
		return nil
	}
	for i, status := range slices.Backward(h.epochs) {
		if status.Epoch == result.Epochs && status.Loss == result.Loss {
			return h.epochs[max(0, i+1-result.Epochs) : i+1]
		}
	}
	return []trainers.Status{{Epoch: result.Epochs, Loss: result.Loss}}
}

func (h *historyFile) save(result trainers.Result) error {
	if h.Path == "" {
		return nil
	}
	return safefile.Write(h.Path, func(w io.Writer) error {
		out := table.NewWriter(w)
		if err := out.Write("epoch", "loss", "validation"); err != nil {
			return err
		}
		for _, status := range h.runOf(result) {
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
	})
}
