package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage up to this size is not worth collecting early.
const leastSlack = 12 << 20

// CollectEarly keeps the garbage beside a large table small, for the rest of the process. Go would let the heap double
// between collections, but one costs only as much as there are pointers, and tables and tensors hold few.
// It is for a command to call, and gives way to GOGC.
func CollectEarly() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets when the next collection comes, and has itself called after that.
func pace(int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(slackPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*int), pace, 0)
}

func slackPercent(live, withPointers uint64) int {
	return int(min(100, 100*max(leastSlack, live/10, withPointers)/max(live, 1)))
}
