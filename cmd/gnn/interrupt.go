package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/gnn/gnn/internal/safefile"
)

// interrupts handles Ctrl-C. Work that can keep what it has so far is asked to stop.
// Anything else, and a second Ctrl-C, ends the process at once.
type interrupts struct {
	stopWork atomic.Pointer[context.CancelFunc]
}

func (in *interrupts) listen() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for range signals {
			stop := in.stopWork.Swap(nil)
			if stop == nil {
				safefile.Abandon()
				os.Exit(exitInterrupted)
			}
			(*stop)()
		}
	}()
}

// gently returns a context that the next Ctrl-C cancels.
func (in *interrupts) gently(parent context.Context) context.Context {
	ctx, stop := context.WithCancel(parent)
	in.stopWork.Store(&stop)
	return ctx
}
