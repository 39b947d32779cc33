package validation

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/parallel"
	"github.com/gnn/gnn/internal/resample"
	"github.com/gnn/gnn/table"
)

// hashedColumn is a column whose cells are compared by their hashes. It may go on in a second table, whose rows
// are then numbered on from the first's.
type hashedColumn struct {
	*table.Column
	continued *table.Column
	threads   int // that may share the hashing
}

func (d *Dataset) hashed(columns []*table.Column) []hashedColumn {
	all := make([]hashedColumn, len(columns))
	for i, column := range columns {
		all[i] = hashedColumn{Column: column, threads: d.Asked.Threads}
	}
	return all
}

// hashes returns a hash of each of some rows. Equal values get equal hashes however they are spelled.
func (c hashedColumn) hashes(rows []int) []uint64 {
	return fingerprints([]hashedColumn{c}, rows)
}

// addHashes adds the hash of each row to its sum. It needs as many numbers for scratch.
func (c hashedColumn) addHashes(rows []int, sums []uint64, numbers []float64) {
	name := hashText(c.Name)
	add := func(i int, value uint64) { sums[i] += resample.Mix(name + resample.Mix(value)) }
	switch {
	case c.continued != nil:
		for i, row := range rows {
			add(i, c.value(row))
		}
	case c.Kind == table.Text:
		for i, value := range table.MapTexts(c.Column, rows, c.value) {
			add(i, value)
		}
	default:
		c.Gather(rows, numbers)
		for i := range rows {
			add(i, numberBits(numbers[i]))
		}
	}
}

// value returns a number that stands for what a row holds.
func (c hashedColumn) value(row int) uint64 {
	source := c.Column
	if row >= c.Len() {
		source, row = c.continued, row-c.Len()
	}
	if c.Kind == table.Text && !source.Missing(row) {
		return hashText(source.Text(row))
	}
	return numberBits(source.Float(row))
}

func numberBits(x float64) uint64 { return math.Float64bits(x + 0) } // −0 becomes 0, and a blank is NaN

func hashText(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // never fails
	return hash.Sum64()
}

// compareScattered orders columns by their names, in a way that has nothing to do with their order in the table.
func compareScattered(a, b *table.Column) int {
	return cmp.Compare(resample.Mix(hashText(a.Name)), resample.Mix(hashText(b.Name)))
}

// fingerprints returns the sum of the cells' hashes in each of some rows, so the order of the columns does not matter.
func fingerprints(columns []hashedColumn, rows []int) []uint64 {
	const tileRows = 4096 // their sums stay in the cache
	sums := memory.Make[uint64](len(rows))
	if len(columns) == 0 {
		return sums
	}
	parallel.Spans(len(rows), tileRows, columns[0].threads, func(first, end int) {
		numbers := make([]float64, min(end-first, tileRows))
		for start := first; start < end; start += tileRows {
			for _, column := range columns {
				column.addHashes(rows[start:min(end, start+tileRows)], sums[start:], numbers)
			}
		}
	})
	return sums
}

func addTo(sums, hashes []uint64) {
	for i, hash := range hashes {
		sums[i] += hash
	}
}

func sumOf(a, b []uint64) []uint64 {
	sums := slices.Clone(a)
	addTo(sums, b)
	return sums
}

// countEach returns how often each of the numbers below the limit occurs.
func countEach(numbers []int, limit int) []int {
	counts := make([]int, limit)
	for _, number := range numbers {
		counts[number]++
	}
	return counts
}
