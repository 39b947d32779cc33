package kernel

import "unsafe"

// Opcode is a step of a chain. It changes the accumulator a, perhaps with an operand x and a factor f.
type Opcode int

// The opcodes. A comparison gives 1 or 0.
const (
	End       Opcode = iota
	Load             // x
	Pick             // the vectors of x that the step lists
	Store            // x = a
	Add              // a + x
	Sub              // a − x
	SubFrom          // x − a
	Mul              // a·x
	Div              // a/x
	DivInto          // x/a
	Greater          // a > x
	Less             // a < x
	AtLeast          // a ≥ x
	AtMost           // a ≤ x
	Equal            // a = x
	Max              // the larger of a and x, or NaN if either is
	AddScaled        // a + f·x
	ScaleAdd         // f·a + x
	Abs              // this and the rest take no operand
	Sign             // 0 for NaN
	Square
	Sqrt
	ReLU
	Exp // 0 where the result is near the subnormal numbers
	Log
	Sigmoid
	Tanh
	Flush // 0 for a subnormal number
	opcodes
)

// Step is a step of a chain. Its operand is X, in which a single row or column is repeated to the chain's
// shape, or else the chain's own temporary with the number Slot.
type Step struct {
	Op     Opcode
	X      Matrix
	Slot   int
	Factor unsafe.Pointer
	// Offsets say, for a Pick, where each vector begins in a row of X, in bytes.
	Offsets []int32
}

// stripVectors is how much of a row the accumulator holds.
const stripVectors = 8

// handlerTable holds the address of each opcode's code: for a strip, and for a repeated number.
type handlerTable [opcodes][2]uintptr

// instruction is a Step as kernels read it. Its operand is at data + row·rowStep + (column & columnMask).
type instruction struct {
	handler             uintptr
	data, factor        unsafe.Pointer // the factor of a Pick is its offsets
	rowStep, columnMask int
	op                  Opcode
	repeated            bool
}

type chainArgs struct {
	code        *instruction
	length      int
	spill       unsafe.Pointer // room for the accumulator
	rows, width int            // the width is in bytes
}

// Chain appends the call that takes each element of a rows×cols matrix through the steps.
func (s *Set) Chain(calls Calls, rows, cols int, steps []Step) Calls {
	slots := 0
	for _, step := range steps {
		slots = max(slots, step.Slot+1)
	}
	strip := stripVectors * s.vector
	args := chainArgs{length: len(steps), rows: rows, width: s.Vectors(cols) * s.vector}
	args.spill = Allocate((slots + 1) * strip)
	if stride := s.Stride(cols); contiguous(rows, cols, stride, steps) {
		args.rows, args.width = 1, args.width+(rows-1)*stride
	}
	code := make([]instruction, len(steps)+1)
	for i, step := range steps {
		in := instruction{op: step.Op, data: step.X.Data, factor: step.Factor}
		switch {
		case step.Op == Pick:
			in.factor = unsafe.Pointer(&step.Offsets[0])
		case in.data == nil:
			in.data = unsafe.Add(args.spill, (step.Slot+1)*strip)
		case step.X.Cols == cols && step.X.Rows == rows, step.X.Cols > 1:
			in.columnMask = -1
		default:
			in.repeated = true
		}
		if step.X.Rows > 1 {
			in.rowStep = step.X.Stride
		}
		in.handler = s.table[in.op][0]
		if in.repeated {
			in.handler = s.table[in.op][1]
		}
		code[i] = in
	}
	code[len(steps)].handler = s.table[End][0]
	args.code = &code[0]
	return append(calls, bind(s.chain, args))
}

// contiguous reports whether the rows of every operand can be taken as one long row.
func contiguous(rows, cols, stride int, steps []Step) bool {
	for _, step := range steps {
		if step.Op == Pick {
			return false
		}
		if x := step.X; x.Rows*x.Cols > 1 && (x.Rows != rows || x.Cols != cols || x.Stride != stride) {
			return false
		}
	}
	return true
}
