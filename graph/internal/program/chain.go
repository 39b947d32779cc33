package program

import (
	"slices"

	"github.com/gnn/gnn/graph/internal/ir"
	"github.com/gnn/gnn/internal/kernel"
	"github.com/gnn/gnn/internal/ops"
)

// opcodes holds the kernel's opcode for each op: with its first argument in the accumulator, and with its second.
var opcodes = map[ops.Op][2]kernel.Opcode{
	ops.Add:      {kernel.Add, kernel.Add},
	ops.Sub:      {kernel.Sub, kernel.SubFrom},
	ops.Mul:      {kernel.Mul, kernel.Mul},
	ops.Div:      {kernel.Div, kernel.DivInto},
	ops.Greater:  {kernel.Greater, kernel.Less},
	ops.AtLeast:  {kernel.AtLeast, kernel.AtMost},
	ops.Equal:    {kernel.Equal, kernel.Equal},
	ops.Max:      {kernel.Max, kernel.Max},
	ir.AddScaled: {kernel.AddScaled, kernel.ScaleAdd},
	ops.Abs:      {kernel.Abs},
	ops.Sign:     {kernel.Sign},
	ops.Square:   {kernel.Square},
	ops.Sqrt:     {kernel.Sqrt},
	ops.ReLU:     {kernel.ReLU},
	ops.Exp:      {kernel.Exp},
	ops.Log:      {kernel.Log},
	ops.Sigmoid:  {kernel.Sigmoid},
	ops.Tanh:     {kernel.Tanh},
	ir.Flush:     {kernel.Flush},
}

// stored reports whether the value goes to memory, and not just through the registers of its chain.
func (v *value) stored() bool {
	return v.root || slices.ContainsFunc(v.users, func(user *value) bool { return user.step != v.step })
}

// chainCode translates a chain of element-wise values for the chain kernel, which has one accumulator.
// A value that a later one needs, other than the very next, is kept in a numbered slot.
func (b *band) chainCode(s *step) (code []kernel.Step) {
	var accumulator *value
	slots := map[*value]int{}
	operand := func(op kernel.Opcode, v *value, i int) kernel.Step {
		if slot, ok := slots[v.args[i]]; ok {
			return kernel.Step{Op: op, Slot: slot}
		}
		return kernel.Step{Op: op, X: b.arg(v, i)}
	}
	for position, v := range s.values {
		side := 0
		switch {
		case v.Op == ir.Pick:
			code = append(code, kernel.Step{Op: kernel.Pick, X: b.arg(v, 0), Offsets: b.vectorOffsets(v.Table)})
		case len(v.args) > 1 && v.args[1] == accumulator:
			side = 1
		case v.args[0] != accumulator:
			code = append(code, operand(kernel.Load, v, 0))
		}
		bySide, computes := opcodes[v.Op] // a copy, a broadcast and a pick only load
		if op := bySide[side]; len(v.args) > 1 {
			code = append(code, operand(op, v, 1-side))
		} else if computes {
			code = append(code, kernel.Step{Op: op})
		}
		if v.Op == ir.AddScaled {
			code[len(code)-1].Factor = b.arg(v, 2).Data
		}
		accumulator = v

		if v.stored() {
			code = append(code, kernel.Step{Op: kernel.Store, X: b.part(v)})
		} else if len(v.users) > 1 || v.users[0] != s.values[position+1] {
			slots[v] = len(slots)
			code = append(code, kernel.Step{Op: kernel.Store, Slot: slots[v]})
		}
	}
	return code
}

// vectorOffsets returns where each vector of a pick begins in the row that it is picked from, in bytes.
func (p *Program) vectorOffsets(table *ir.Table) []int32 {
	if p.picks[table] == nil {
		for vector := range slices.Chunk(table.Columns, p.set.Lanes()) {
			p.picks[table] = append(p.picks[table], int32(vector[0]*p.set.Size()))
		}
	}
	return p.picks[table]
}
