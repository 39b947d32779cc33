package table

import (
	"github.com/gnn/gnn/table/internal/delimited"
	"github.com/gnn/gnn/table/internal/source"
)

// Limits, far above real use. Input that passes one is refused as soon as it does.
const (
	MaxColumns       = delimited.MaxColumns
	MaxLineBytes     = delimited.MaxLineBytes // in one row of a text file
	MaxUnpackedBytes = source.MaxUnpacked     // in a workbook, and in a gzip file that also grows by more than MaxGzipRatio
	MaxGzipRatio     = source.MaxGzipRatio

	MaxCategories = 1_000     // in a text input
	MaxClasses    = 10_000    // in a target
	MaxWidth      = 1_000_000 // inputs, when each category counts as one
)
