package table

// Limits, far above real use. Input that passes one is refused as soon as it does.
const (
	MaxColumns       = 100_000
	MaxCategories    = 1_000     // in a text input
	MaxClasses       = 10_000    // in a target
	MaxWidth         = 1_000_000 // inputs, when each category counts as one
	MaxLineBytes     = 8 << 20   // in one row of a text file
	MaxWorkbookBytes = 1 << 30   // in a workbook, unpacked
	MaxGzipRatio     = 500       // of unpacked to packed size, once a gzip file has given 64 MB
)
