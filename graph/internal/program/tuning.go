package program

// The sizes that decide how work is divided. They were chosen by timing training steps on two x86 cores with 1 MB of
// second-level cache each. Work is measured in rough CPU cycles.
const (
	minTaskCost    = 6_000     // the least work that is worth handing to another core
	alwaysThreaded = 2_000_000 // a run that costs more than this gains from threads on any machine

	cacheBytes   = 1 << 20   // of the second-level cache
	tileRows     = 6         // the height of a product's tiles, to which the height of a band is rounded
	bandBytes    = 96 << 10  // the values of a band should fit in this
	subBandBytes = 384 << 10 // and those of a sub-band in this

	// Unrelated values of at least this many elements get chains of their own.
	minSeparateChain = 16 << 10

	// minStripVectors is the narrowest part of a product that is worth a task of its own.
	minStripVectors = 8

	// Sub-bands take more calls, so they pay only if a step stores this much for each row, on average.
	minLongRowBytes = 2 << 10

	// A band has at least these many rows, so that reading a product's B is worth while: in general, if B is large
	// but packed only once, and if B is large and must be packed for each band.
	minBandRows        = 4 * tileRows
	minPackedBandRows  = 16 * tileRows
	minPackingBandRows = 256

	// A batched product gathers about panelBytes at a time. The length of a panel suits every tile and vector.
	panelBytes, panelMultiple = 128 << 10, 48

	// The columns of a transposed A are copied together if A spans more than tlbBytes, beyond which its pages no
	// longer fit in the CPU's address cache, and if the copy takes at most maxCompactBytes.
	tlbBytes        = 128 << 10
	maxCompactBytes = 128 << 10

	// The thread tuner times each program for timedRuns after warmUpRuns. It waits from minPause to maxPause runs
	// before it does so again.
	warmUpRuns, timedRuns = 2, 12
	minPause, maxPause    = 32, 2048
)
