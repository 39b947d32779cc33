package competitive

// Defaults that change results.
const (
	// OnlineOrderingSteps and BatchOrderingSteps are the lengths of the ordering phase in MATLAB's learnsom, in rows,
	// and in its learnsomb, in epochs.
	OnlineOrderingSteps = 1000
	BatchOrderingSteps  = 100

	defaultKMeansEpochs = 100

	// k-means++ chooses among a sample of this many rows, or of this many for each cluster if that is more.
	kMeansStartRows           = 4096
	kMeansStartRowsPerCluster = 10

	// The principal plane comes from a sample of about planeCells cells but at least minPlaneRows rows, by subspace
	// iteration on a few more axes than the two that it needs.
	planeCells, minPlaneRows   = 200_000, 300
	planeAxes, planeIterations = 6, 8

	// A batch map samples no fewer rows than this, as that would save little.
	minSampleRows = 4096

	// centreRows are enough to find a point near the middle of the data.
	centreRows = 1000
)

// Sizes that change only the speed and the last digits of a sum.
// They were chosen by timing the som-batch, som-image and lvq workloads of bench/.
const (
	// A batch epoch takes the rows in blocks of about blockCells cells. That is tall enough to repay the work that
	// depends on the weights alone, and small enough for the cache.
	blockCells                 = 1 << 20
	minBlockRows, maxBlockRows = 256, 1536

	// From this many weights on, it is faster to find winners by a matrix product than by measuring each distance.
	minWeightsForProduct = 1000

	// Bounds from a few main axes pay when there are at least so many inputs, units, rows and weights.
	minInputsForBounds, minUnitsForBounds, minRowsForBounds = 128, 256, 2000
	minWeightsForBounds                                     = 1 << 17
	minExplainedVariance                                    = 0.5 // by those axes
	// There is an axis for every few inputs, in whole vectors. They come from a few iterations on a sample.
	inputsPerAxis, sketchWidthMultiple, maxSketchWidth = 16, 16, 64
	axesSampleRows, axesIterations                     = 768, 2

	// LVQ takes its rows in blocks from this many prototypes on. A tall block repays the work on the prototypes alone,
	// but lets them drift further. Its height is a multiple of the height of the kernels' tiles.
	minUnitsForLVQBlocks = 120
	unitsPerLVQBlockRow  = 2
	lvqBlockRowMultiple  = 24
	maxLVQBlockRows      = 120
)
