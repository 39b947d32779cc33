package main

import (
	"io"
	"math"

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

func (h *historyFile) save() error {
	if h.Path == "" {
		return nil
	}
	return safefile.Write(h.Path, func(w io.Writer) error {
		out := table.NewWriter(w)
		err := out.Write("epoch", "loss", "validation")
		for _, status := range h.epochs {
			if err != nil {
				return err
			}
			if !status.Validated {
				status.Validation = math.NaN()
			}
			out.Int(status.Epoch)
			out.Float(status.Loss)
			out.Float(status.Validation)
			err = out.EndRow()
		}
		return out.Flush()
	})
}
