package main

import (
	"bytes"
	"fmt"
	"log"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo knows only x86, so the arm64 kernels are translated from the AVX2 ones, an instruction at a time, after avo has
// allocated their registers. This file translates loops and addresses, and neon.go the vector instructions.
// An instruction that has no translation stops the generator.

// The x86 registers become R0 to R15, which leaves these two for the steps within one translation.
const addressRegister, valueRegister = "R16", "R17"

// translator writes the arm64 assembly for a file of AVX2 functions.
type translator struct {
	bytes.Buffer
	inst    *ir.Instruction // the one being translated
	rest    []ir.Node       // what follows it
	scratch []int           // the NEON registers that it may overwrite
	scalars map[int]bool    // the vectors that were broadcast to their first lane only
}

func arm64Assembly(file *ir.File) []byte {
	t := &translator{scalars: map[int]bool{}}
	for _, path := range file.Includes {
		fmt.Fprintf(&t.Buffer, "#include %q\n", path)
	}
	for _, section := range file.Sections {
		switch section := section.(type) {
		case *ir.Function:
			t.function(section)
		case *ir.Global:
			fmt.Fprintf(&t.Buffer, "\nDATA %s(SB)/8, %s\n", section.Symbol, section.Data[0].Value.Asm())
			fmt.Fprintf(&t.Buffer, "GLOBL %s(SB), %s, $8\n", section.Symbol, section.Attributes.Asm())
		}
	}
	return t.Bytes()
}

func (t *translator) function(f *ir.Function) {
	fmt.Fprintf(&t.Buffer, "\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d\n", f.Name, f.ArgumentBytes())
	for i, node := range f.Nodes {
		switch node := node.(type) {
		case ir.Label:
			fmt.Fprintf(&t.Buffer, "\n%s:\n", node)
		case *ir.Instruction:
			t.inst, t.rest = node, f.Nodes[i+1:]
			if strings.HasPrefix(node.Opcode, "V") {
				t.vectorInstruction()
			} else {
				t.scalarInstruction()
			}
		}
	}
}

func (t *translator) emit(opcode string, operands ...string) {
	fmt.Fprintf(&t.Buffer, "\t%s\n", strings.TrimSpace(opcode+" "+strings.Join(operands, ", ")))
}

func (t *translator) unsupported() {
	log.Fatalf("no arm64 translation for %s %v", t.inst.Opcode, t.inst.Operands)
}

// The instructions that differ only in name.
var (
	branches   = map[string]string{"JEQ": "BEQ", "JZ": "BEQ", "JNZ": "BNE", "JLT": "BLT", "JLE": "BLE", "JGT": "BGT"}
	arithmetic = map[string]string{
		"ADDQ": "ADD", "SUBQ": "SUB", "IMULQ": "MUL", "ANDQ": "ANDS", "XORQ": "EOR",
		"SHLL": "LSLW", "SHLQ": "LSL", "SHRQ": "LSR",
	}
)

// scalarInstruction sets the flags only for comparisons, DECQ, ANDQ and ORL, so a kernel may branch on no others.
func (t *translator) scalarInstruction() {
	opcode, ops := t.inst.Opcode, t.inst.Operands
	if name, ok := branches[opcode]; ok {
		t.emit(name, ops[0].Asm())
		return
	}
	if name, ok := arithmetic[opcode]; ok {
		t.emit(name, t.value(ops[0]), general(ops[1]))
		return
	}
	switch opcode {
	case "MOVQ":
		t.emit("MOVD", t.location(ops[0]), t.location(ops[1]))
	case "MOVL": // to memory
		t.emit("MOVW", general(ops[0]), t.location(ops[1]))
	case "MOVLQSX":
		t.emit("MOVW", t.location(ops[0]), general(ops[1]))
	case "LEAQ":
		t.loadAddress(ops[0].(mem), general(ops[1]))
	case "INCQ":
		t.emit("ADD", "$1", general(ops[0]))
	case "DECQ":
		t.emit("SUBS", "$1", general(ops[0]))
	case "CMPQ":
		t.emit("CMP", t.value(ops[1]), t.value(ops[0]))
	case "TESTL":
		t.emit("TSTW", general(ops[0]), general(ops[1]))
	case "ORL":
		t.emit("ORRW", general(ops[0]), general(ops[1]))
		t.emit("CMPW", "$0", general(ops[1]))
	case "BSFL":
		t.emit("RBITW", general(ops[0]), general(ops[1]))
		t.emit("CLZW", general(ops[1]), general(ops[1]))
	case "TZCNTQ":
		t.emit("RBIT", general(ops[0]), general(ops[1]))
		t.emit("CLZ", general(ops[1]), general(ops[1]))
	case "PREFETCHT1":
		t.emit("PRFM", "("+t.pointer(ops[0].(mem))+")", "PLDL2KEEP")
	case "CMOVQLT", "CMOVQGT", "CMOVQNE":
		t.emit("CSEL", strings.TrimPrefix(opcode, "CMOVQ"), general(ops[0]), general(ops[1]), general(ops[1]))
	case "PREFETCHT0":
		t.emit("PRFM", "("+t.pointer(ops[0].(mem))+")", "PLDL1KEEP")
	case "JMP":
		if operand.IsRegister(ops[0]) {
			t.emit("JMP", "("+general(ops[0])+")")
		} else {
			t.emit("JMP", ops[0].Asm())
		}
	case "RET":
		t.emit("RET")
	default:
		t.unsupported()
	}
}

func number(r op) int     { return int(r.(reg.Physical).PhysicalIndex()) }
func general(r op) string { return fmt.Sprint("R", number(r)) }

// value returns a register or a constant that holds x.
func (t *translator) value(x op) string {
	if operand.IsMem(x) {
		t.emit("MOVD", t.location(x), valueRegister)
		return valueRegister
	}
	return t.location(x)
}

// location returns x as an operand of a move. Arm adds an index or an offset to a base, but not both.
func (t *translator) location(x op) string {
	m, isMemory := x.(mem)
	switch {
	case operand.IsRegister(x):
		return general(x)
	case !isMemory, operand.IsPseudo(m.Base):
		return x.Asm()
	}
	base := general(m.Base)
	if m.Index != nil {
		t.emit("ADD", scaledIndex(m), base, addressRegister)
		base = addressRegister
	}
	if m.Symbol.Name != "" {
		return fmt.Sprintf("%s%+d(%s)", m.Symbol.Name, m.Disp, base)
	}
	return fmt.Sprintf("%d(%s)", m.Disp, base)
}

func scaledIndex(m mem) string {
	return general(m.Index) + map[uint8]string{2: "<<1", 4: "<<2", 8: "<<3"}[m.Scale]
}

func (t *translator) loadAddress(m mem, to string) {
	if m.Index != nil && m.Disp == 0 {
		t.emit("ADD", scaledIndex(m), general(m.Base), to)
		return
	}
	t.emit("MOVD", "$"+t.location(m), to)
}

// pointer returns a register that holds the address of m.
func (t *translator) pointer(m mem) string {
	if m == at(m.Base, 0) {
		return general(m.Base)
	}
	t.loadAddress(m, addressRegister)
	return addressRegister
}
