package main

import (
	"bytes"
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

type (
	op  = operand.Op
	mem = operand.Mem
)

const narrowBytes = 32

// args points to a kernel's arguments for as long as it runs.
var args = reg.RAX

// generator emits the kernels of one vector width and precision.
type generator struct {
	*build.Context
	name        string
	width, size int // bytes in a vector and in an element
	stubs       *bytes.Buffer
	argsType    string
	constants   map[uint64]mem
	handlers    []handler
	labels      int

	// Operands are in Go's order: sub(y, x, z) is z = x − y.
	move, broadcast, add, sub, mul, div, sqrt, min, max instruction
	and, or, xor, compare                               instruction
	addProduct, subProduct, mulThenAdd                  instruction // z += x·y, z −= x·y, z = z·x + y
	addBits, shiftLeft, shiftRight                      instruction
}

type instruction func(...op)

func newGenerator(set instructionSet, size int, stubs *bytes.Buffer) *generator {
	g := &generator{Context: build.NewContext(), width: set.width, size: size, stubs: stubs, constants: map[uint64]mem{}}
	g.name = fmt.Sprintf("%sFloat%d", set.name, 8*size)
	g.move, g.broadcast = g.either(x86.VMOVUPS, x86.VMOVUPD), g.either(x86.VBROADCASTSS, x86.VBROADCASTSD)
	g.add, g.sub = g.either(x86.VADDPS, x86.VADDPD), g.either(x86.VSUBPS, x86.VSUBPD)
	g.mul, g.div = g.either(x86.VMULPS, x86.VMULPD), g.either(x86.VDIVPS, x86.VDIVPD)
	g.min, g.max = g.either(x86.VMINPS, x86.VMINPD), g.either(x86.VMAXPS, x86.VMAXPD)
	g.sqrt, g.compare = g.either(x86.VSQRTPS, x86.VSQRTPD), g.either(x86.VCMPPS, x86.VCMPPD)
	g.and = g.either(x86.VANDPS, x86.VANDPD)
	g.or, g.xor = g.either(x86.VORPS, x86.VORPD), g.either(x86.VXORPS, x86.VXORPD)
	g.addProduct = g.either(x86.VFMADD231PS, x86.VFMADD231PD)
	g.subProduct = g.either(x86.VFNMADD231PS, x86.VFNMADD231PD)
	g.mulThenAdd = g.either(x86.VFMADD213PS, x86.VFMADD213PD)
	g.addBits = g.either(x86.VPADDD, x86.VPADDQ)
	g.shiftLeft, g.shiftRight = g.either(x86.VPSLLD, x86.VPSLLQ), g.either(x86.VPSRLD, x86.VPSRLQ)
	return g
}

func (g *generator) either(single, double func(...op) (*ir.Instruction, error)) instruction {
	return func(operands ...op) {
		inst, err := byPrecision(g, single, double)(operands...)
		check(err)
		g.Instruction(inst)
	}
}

func byPrecision[T any](g *generator, single, double T) T {
	if g.size == 4 {
		return single
	}
	return double
}

func (g *generator) lanes() int { return g.width / g.size }

func (g *generator) registers() int { return map[int]int{32: 16, 64: 32}[g.width] }

// narrow emits code on vectors of 32 bytes, which are the low halves of wider ones.
func (g *generator) narrow(body func()) {
	width := g.width
	g.width = narrowBytes
	body()
	g.width = width
}

// v returns vector register i, and half its low 16 bytes.
func (g *generator) v(i int) op {
	return reg.Vector.Lookup(reg.Index(i), map[int]reg.Spec{32: reg.S256, 64: reg.S512}[g.width])
}

func half(i int) op { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

func (g *generator) zero(z op) { g.xor(z, z, z) }

// The predicates of a comparison. Only the negated ones hold for NaN.
const (
	equal        = 0x00
	notEqual     = 0x04
	less         = 0x11
	lessEqual    = 0x12
	notLess      = 0x15
	notAtLeast   = 0x19
	greaterEqual = 0x1d
	greater      = 0x1e
)

// mask sets every bit of z in the lanes where "x predicate y" holds, and clears the others.
func (g *generator) mask(x op, predicate uint8, y, z op) {
	if g.width == 32 {
		g.compare(operand.U8(predicate), y, x, z)
		return
	}
	g.compare(operand.U8(predicate), y, x, reg.K1)
	byPrecision(g, g.VPMOVM2D, g.VPMOVM2Q)(reg.K1, z)
}

// maskBits sets a bit of a general register for each lane where "x predicate y" holds. It may overwrite vector 0.
func (g *generator) maskBits(x op, predicate uint8, y op, bits reg.GPVirtual) {
	if g.width == narrowBytes {
		g.mask(x, predicate, y, g.v(0))
		byPrecision(g, g.VMOVMSKPS, g.VMOVMSKPD)(g.v(0), bits.As32())
		return
	}
	g.compare(operand.U8(predicate), y, x, reg.K1)
	g.KMOVW(reg.K1, bits.As32())
}

// keep sets z to value in the lanes where "x predicate y" holds, and to 0 in the others. It may overwrite x.
func (g *generator) keep(value, x op, predicate uint8, y, z op) {
	if g.width == narrowBytes {
		g.mask(x, predicate, y, x)
		g.and(value, x, z)
		return
	}
	g.compare(operand.U8(predicate), y, x, reg.K1)
	byPrecision(g, g.VMOVAPS_Z, g.VMOVAPD_Z)(value, reg.K1, z)
}

func (g *generator) bitsOf(value float64) uint64 {
	return byPrecision(g, uint64(math.Float32bits(float32(value))), math.Float64bits(value))
}

func (g *generator) signBit() uint64 { return 1 << (8*g.size - 1) }

// number fills z with a constant and returns z.
func (g *generator) number(value float64, z op) op { return g.bits(g.bitsOf(value), z) }

// bits fills each lane of z with a bit pattern and returns z.
func (g *generator) bits(pattern uint64, z op) op {
	if _, known := g.constants[pattern]; !known {
		g.constants[pattern] = g.StaticGlobal(fmt.Sprintf("x%x", pattern))
		g.DataAttributes(attr.RODATA | attr.NOPTR)
		g.AppendDatum(operand.U64(pattern))
	}
	g.broadcast(g.constants[pattern], z)
	return z
}

// field addresses a field of the kernel's arguments, by the offset that go_asm.h gives it.
func (g *generator) field(name string) mem {
	return mem{Symbol: operand.Symbol{Name: g.argsType + "_" + name}, Base: args}
}

// load returns a new register that holds a field of the arguments.
func (g *generator) load(name string) reg.Register { return g.copyOf(g.field(name)) }

func (g *generator) copyOf(x op) reg.Register {
	r := g.GP64()
	g.MOVQ(x, r)
	return r
}

func (g *generator) triple(x reg.Register) reg.Register {
	r := g.GP64()
	g.LEAQ(mem{Base: x, Index: x, Scale: 2}, r)
	return r
}

func at(base reg.Register, offset int) mem { return mem{Base: base, Disp: offset} }

func imm(n int) op { return operand.I32(n) }

func (g *generator) newLabel(name string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint(name, g.labels))
}

func (g *generator) here(name string) operand.LabelRef {
	label := g.newLabel(name)
	g.Label(string(label))
	return label
}

// repeat emits a loop that runs as often as a field of the arguments says, which is at least once.
func (g *generator) repeat(count string, body func()) {
	left := g.load(count)
	top := g.here(count)
	body()
	g.DECQ(left)
	g.JNZ(top)
}

// walk emits a loop that advances offset by step for as long as a whole step lies before the end.
func (g *generator) walk(offset reg.Register, step int, end op, body func()) {
	next, done := g.GP64(), g.newLabel("walked")
	top := g.here("walk")
	g.LEAQ(at(offset, step), next)
	g.CMPQ(next, end)
	g.JGT(done)
	body()
	g.MOVQ(next, offset)
	g.JMP(top)
	g.Label(string(done))
}
