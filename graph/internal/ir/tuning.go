package ir

// The sizes from which a rewrite pays. They were chosen by timing training steps on two x86 cores.
const (
	// LongColumn is the length from which a column is better stored as a row.
	LongColumn = 32
	// Up to dotRows rows of A, transposing B would cost more than the product.
	dotRows = 4

	// A product with weights is split if it has minSplitWork multiplications, and if the weights either take
	// minSplitBytes or have minSplitRatio times as many rows as the batch. They must have leastSplitRatio times
	// as many, or the partial products would move more data than the weights.
	minSplitWork                   = 1 << 18
	minSplitBytes                  = 512 << 10
	minSplitRatio, leastSplitRatio = 16, 3
	// A sum over a batch is split if the batch has at least minSplitRows rows and minSplitBatch elements,
	// and the result has at most maxSplitResult elements.
	minSplitRows   = 32
	minSplitBatch  = 4 << 10
	maxSplitResult = 16 << 10

	// With fewer than minPositions rows for each example, one product for the whole batch is faster than one for each.
	minPositions = 24
	// A gradient of weights is summed over groups of examples. Each group has at least one position for every
	// maxWidthPerPosition rows or columns of the weights, or its partial sum would take more memory than its patches.
	// If that leaves fewer than minPartialSums groups to share among threads, one product does the whole batch.
	// If examples must be grouped at all, they make about maxPartialSums groups or fewer.
	maxWidthPerPosition            = 4
	minPartialSums, maxPartialSums = 8, 16
	// zerosSearchDepth is how many ops back a mask is looked for.
	zerosSearchDepth = 6
	// busySumCols is how many sums, side by side, keep the CPU's adders busy.
	busySumCols = 128
)
