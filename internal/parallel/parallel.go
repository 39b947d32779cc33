// Package parallel runs independent tasks, such as the folds of a cross-validation, on several cores.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Cores returns the number of cores that a thread setting allows. A setting of 0 means all of them.
func Cores(threads int) int {
	available := runtime.GOMAXPROCS(0)
	if threads <= 0 {
		return available
	}
	return min(threads, available)
}

// Run starts task(0) to task(count−1) in order, on at most Cores(threads) goroutines, and waits for them.
// It returns the first error, which also cancels the context that the tasks were given.
// Every task is called even then, so that each can decide what to do about a cancelled context.
func Run(ctx context.Context, count, threads int, task func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Cores(threads))
	for i := range count {
		group.Go(func() error { return task(ctx, i) })
	}
	return group.Wait()
}

// For is [Run] for tasks that cannot fail and are too short to be worth cancelling.
func For(count, threads int, task func(i int)) {
	_ = Run(context.Background(), count, threads, func(_ context.Context, i int) error {
		task(i)
		return nil
	})
}

// Spans cuts the indices below count into a span for each core, but none shorter than minLength,
// and calls task for each.
func Spans(count, minLength, threads int, task func(first, end int)) {
	spans := min(Cores(threads), count/minLength)
	if spans <= 1 {
		task(0, count)
		return
	}
	For(spans, spans, func(i int) { task(count*i/spans, count*(i+1)/spans) })
}
