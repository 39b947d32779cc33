package compete

import (
	"fmt"
	"math"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/pool"
	"github.com/gnn/gnn/internal/stats"
)

// Block gives a graph some rows of a table at a time. Its ops read the rows where they lie, each thread the few that
// it is about to work on, since a copy of the whole block would not stay in the cache.
//
// Ops of one name and shape are merged, so a graph must have only one block.
type Block struct {
	Blanks
	// Winners and SquaredDistances have an entry for each row of the table, which [Block.Assign] sets.
	Winners          []int
	SquaredDistances []float64

	x       graph.Matrix
	threads int
	rows    []int // one for each row of the graph; after the chosen ones, the last comes again
	chosen  int

	placesIn map[*graph.Builder]*graph.Node
}

// NewBlock returns a block of that many rows of x, for a graph of the runtime.
func NewBlock(runtime graph.Runtime, x graph.Matrix, height int) *Block {
	if x.Dtype() != runtime.Dtype() {
		converted := graph.NewUnpadded(runtime.Dtype(), x.Rows, x.Cols)
		converted.CopyFrom(x)
		x = converted
	}
	return &Block{
		Blanks: FindBlanks(x), Winners: make([]int, x.Rows), SquaredDistances: make([]float64, x.Rows),
		x: x, threads: pool.Threads(runtime.Threads), rows: make([]int, height),
		placesIn: map[*graph.Builder]*graph.Node{},
	}
}

// Choose names the rows of the next run, and returns how many of them fit.
func (k *Block) Choose(rows []int) int {
	k.chosen = copy(k.rows, rows)
	for i := k.chosen; i < len(k.rows); i++ {
		k.rows[i] = rows[k.chosen-1]
	}
	return k.chosen
}

// rowBinder is a [graph.Binder] that is also told which rows of the table its rows are, in each run.
type rowBinder func(out graph.Matrix, in []graph.Matrix) func(rows []int)

// apply adds an op that computes each of its rows from that row of the table, and from all of the other inputs.
func (k *Block) apply(b *graph.Builder, name string, cols int, bind32, bind64 rowBinder, in ...*graph.Node,
) *graph.Node {
	withRows := func(bind rowBinder) graph.Binder {
		return func(out graph.Matrix, in []graph.Matrix) func() {
			run := bind(out, in[1:])
			return func() { run(k.rowsAt(in[0])) }
		}
	}
	return b.Apply(graph.Op{
		Name: name, Rows: len(k.rows), Cols: cols, RowWise: true,
		Bind32: withRows(bind32), Bind64: withRows(bind64),
	}, append([]*graph.Node{k.places(b)}, in...)...)
}

// places returns a column that tells a row-wise op which of the block's rows it has been given.
func (k *Block) places(b *graph.Builder) *graph.Node {
	if k.placesIn[b] == nil {
		k.placesIn[b] = b.Indices("places in the block", stats.Sequence(len(k.rows)))
	}
	return k.placesIn[b]
}

// rowsAt returns the rows of the table for a band of the column of places.
func (k *Block) rowsAt(places graph.Matrix) []int { return k.rows[int(places.At(0, 0)):][:places.Rows] }

// Rows returns the rows as they are.
func (k *Block) Rows(b *graph.Builder) *graph.Node { return k.rowsOf(b, "Rows", k.x) }

// rowsOf returns the block's rows of a matrix that has one for each row of the table.
// Each matrix needs a name of its own.
func (k *Block) rowsOf(b *graph.Builder, name string, m graph.Matrix) *graph.Node {
	return k.apply(b, name, m.Cols, bindRows[float32](m), bindRows[float64](m))
}

func bindRows[T graph.Float](m graph.Matrix) rowBinder {
	return func(out graph.Matrix, _ []graph.Matrix) func([]int) {
		gatherer := kernel.For[T]().Gatherer(raw[T](out), raw[T](m))
		return func(rows []int) { gatherer.Gather(rows, len(rows)) }
	}
}

// Centred returns the rows less the centre, with 0 in each blank cell.
func (k *Block) Centred(b *graph.Builder, centre *graph.Node) *graph.Node {
	return k.apply(b, "CentredRows", k.x.Cols, bindCentred[float32](k), bindCentred[float64](k), centre)
}

func bindCentred[T graph.Float](k *Block) rowBinder {
	return func(out graph.Matrix, in []graph.Matrix) func([]int) {
		centrer := kernel.For[T]().Centrer(raw[T](out), raw[T](k.x), raw[T](in[0]), false)
		places := stats.Sequence(out.Rows)
		return func(rows []int) { centrer.Move(rows, places) }
	}
}

// Assign stores the winner of each chosen row and its squared distance, and returns totals with the row, less the
// centre, added to that of its winner. Totals has a row for each unit: a sum for each input, the number of blanks in
// each of [Blanks.Inputs], and the number of rows. As the new value of totals, it takes time in proportion to the
// block alone.
func (k *Block) Assign(b *graph.Builder, totals, winners, squared, centre *graph.Node) *graph.Node {
	units, width := graph.Dims(totals)
	if width != k.x.Cols+len(k.Inputs)+1 || !hasDims(centre, 1, k.x.Cols) {
		return b.Fail(fmt.Errorf("rows of %d inputs cannot be summed into %v", k.x.Cols, totals.Shape()))
	}
	// Each thread stores its own results. A column of the graph would take a cache line for each row to another core.
	stored := b.Apply(graph.Op{
		Name: "StoreWinners", Rows: len(k.rows), Cols: 1, RowWiseInputs: 3,
		Bind32: bindStoreWinners[float32](k), Bind64: bindStoreWinners[float64](k),
	}, k.places(b), winners, squared)
	return b.Apply(graph.Op{
		Name: "AddToTotals", Rows: units, Cols: width, InPlace: true,
		Bind32: bindAddToTotals[float32](k), Bind64: bindAddToTotals[float64](k),
	}, totals, stored, centre)
}

// bindStoreWinners leaves its result at 0. That serves only to make other ops wait for it.
func bindStoreWinners[T graph.Float](k *Block) graph.Binder {
	return func(_ graph.Matrix, in []graph.Matrix) func() {
		winners, squared := cellsOf[T](in[1]), cellsOf[T](in[2])
		return func() {
			first := int(in[0].At(0, 0))
			for i := range min(in[0].Rows, k.chosen-first) {
				row := k.rows[first+i]
				k.Winners[row], k.SquaredDistances[row] = int(winners.at(i, 0)), float64(squared.at(i, 0))
			}
		}
	}
}

func bindAddToTotals[T graph.Float](k *Block) graph.Binder {
	return func(out graph.Matrix, in []graph.Matrix) func() {
		counts, units := cellsOf[T](out.Block(0, k.x.Cols, out.Rows, out.Cols-k.x.Cols)), make([]int, len(k.rows))
		addSums := sumByStrips[T](k, out, in[2], units)
		return func() {
			for i, row := range k.rows[:k.chosen] {
				units[i] = k.Winners[row]
				own := counts.row(units[i])
				for _, blank := range k.of(row) {
					own[blank]++
				}
				own[len(own)-1]++
			}
			addSums.Run()
		}
	}
}

// sumByStrips returns the job that adds the chosen rows to those of their units. The threads divide the columns,
// so each sum has the same order on any number.
func sumByStrips[T graph.Float](k *Block, totals, centre graph.Matrix, units []int) *pool.Job {
	const minStripBytes = 512
	set := kernel.For[T]()
	threads := max(1, min(k.threads, k.x.Cols*set.Size()/minStripBytes))
	width := kernel.RoundUp(int(math.Ceil(float64(k.x.Cols)/float64(threads))), set.PanelCols())
	var strips []*kernel.Centrer
	for first := 0; first < k.x.Cols; first += width {
		strip := func(m graph.Matrix) kernel.Matrix { return set.Columns(raw[T](m), first, min(width, k.x.Cols-first)) }
		strips = append(strips, set.Centrer(strip(totals), strip(k.x), strip(centre), true))
	}
	return pool.NewJob(threads, len(strips), func(i int) { strips[i].Move(k.rows[:k.chosen], units) })
}
