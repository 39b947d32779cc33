// Package kernel holds the vector routines that compiled graphs run on, each with a twin in plain Go.
//
// Work is described once and bound to its memory, which gives a list of [Calls] that allocates nothing.
// Kernels read and write whole vectors, so unless a function says otherwise the rows of its matrices
// must be padded to a whole vector. The padding may hold anything, and never reaches a result.
package kernel

import "unsafe"

//go:generate go run -C generator .

// Float is a precision that kernels work in.
type Float interface{ float32 | float64 }

// Calls is work that is bound to its memory.
type Calls []func()

// Run does the work.
func (calls Calls) Run() {
	for _, call := range calls {
		call()
	}
}

// bind returns the call of a kernel on its own copy of the arguments.
func bind[Args any](kernel func(*Args), args Args) func() { return func() { kernel(&args) } }

// routines lists the kernels of one instruction set and precision.
type routines struct {
	size, vector        int // bytes in an element and in a vector
	tiles               []tile
	sparseTiles         []func(*sparseArgs) // for rows of one vector, of two, and so on
	nonZeros            func(*nonZeroArgs)
	chain               func(*chainArgs)
	handlers            func(*handlerTable) // nil for the twins, which switch on the opcode
	pack, transpose     func(*copyArgs)
	outer, lerp         func(*tileArgs)
	gather, gatherShort func(*gatherArgs)
	dot                 func(*dotArgs)
	sum, max, nearest   func(*reduceArgs)

	copyVectors, addVectors func(*moveArgs)
	copyNarrow, addNarrow   func(*moveArgs)
	innerProduct, addScaled func(*sliceArgs)
	squaredDistance         func(*sliceArgs)
	setCentred, addCentred  func(*centredArgs)
	measure, moveAndMeasure func(*measureArgs)
	winners                 func(*winnerArgs)
	sieve                   func(*sieveArgs)
	spread                  func(*spreadArgs)
}

// Set binds work to the kernels of one instruction set and precision.
type Set struct {
	Name string
	routines
	table handlerTable
	one   unsafe.Pointer
}

// narrowBytes is the vector of the kernels that shuffle, in every instruction set.
const narrowBytes = 32

// The sets that this CPU runs fastest.
var Float32, Float64 = fastest()

// For returns Float32 or Float64, whichever works in T.
func For[T Float]() *Set {
	if sizeOf[T]() == 4 {
		return Float32
	}
	return Float64
}

func newSet(name string, r routines) *Set {
	s := &Set{Name: name, routines: r}
	if r.handlers != nil {
		r.handlers(&s.table)
	}
	s.one = s.Number(1)
	return s
}

// Size returns the bytes in an element.
func (s *Set) Size() int { return s.size }

// Lanes returns the elements in a vector.
func (s *Set) Lanes() int { return s.vector / s.size }

// Vectors returns how many vectors a row of cols elements takes.
func (s *Set) Vectors(cols int) int { return ceilDiv(cols*s.size, s.vector) }

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

// fastest picks the widest instruction set that the CPU has.
func fastest() (single, double *Set) {
	sets := available()
	widest := sets[len(sets)-1]
	return widest[0], widest[1]
}
