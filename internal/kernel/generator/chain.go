package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A chain is threaded code: each instruction holds the address of its handler, which works on a strip of
// eight vectors in registers and jumps to the next handler.
//
// A strip that would pass the end of a row repeats the offset of its last vector instead. Stores go from
// the last register to the first, so the vector that belongs at that offset is the one that stays.
const strip = 8

var (
	code, row, column = reg.RSI, reg.RBX, reg.RCX
	address, spare    = reg.RDX, reg.RDI
	offsets           = []reg.Register{nil, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14}
)

// handler is the code for an opcode, with an operand that is a strip or a repeated number.
type handler struct {
	name, opcode string
	repeated     bool
}

func (g *generator) chain() string {
	name := g.kernel("Chain", "chainArgs")
	g.XORQ(row, row)
	g.MOVQ(imm(-strip*g.width), column)
	g.jump(symbol("onEnd"))

	g.nextStrip()
	g.binaryHandlers()
	g.unaryHandlers()
	g.handle("Store", false, func() {
		cells := g.operand(false)
		for i := strip - 1; i >= 0; i-- {
			g.move(g.v(i), cells(i))
		}
	})
	g.handle("Pick", false, g.pick)
	return name
}

// pick loads each vector of the strip from the offset that the instruction lists for it.
func (g *generator) pick() {
	const offsetBytes = 4
	g.locateRow()
	g.eachVector(func(i int, x op) {
		g.MOVQ(column, spare)
		if i > 0 {
			g.ADDQ(offsets[i], spare)
		}
		g.SHRQ(operand.U8(bits.TrailingZeros(uint(g.width/offsetBytes))), spare)
		g.ADDQ(instructionField("factor"), spare)
		g.MOVLQSX(at(spare, 0), spare)
		g.move(indexed(address, spare), x)
	})
}

// locateRow sets the address to the present row of the instruction's operand.
func (g *generator) locateRow() {
	g.MOVQ(row, address)
	g.IMULQ(instructionField("rowStep"), address)
	g.ADDQ(instructionField("data"), address)
}

// nextStrip emits the handler that ends every chain: it moves on to the next strip, or returns.
func (g *generator) nextStrip() {
	g.startHandler("End", false)
	start, short, run := g.newLabel("start"), g.newLabel("short"), g.newLabel("run")
	g.ADDQ(imm(strip*g.width), column)
	g.CMPQ(column, g.field("width"))
	g.JLT(start)
	g.XORQ(column, column)
	g.INCQ(row)
	g.CMPQ(row, g.field("rows"))
	g.JLT(start)
	g.leave()

	g.Label(string(start))
	for i := 1; i < strip; i++ {
		g.MOVQ(imm(i*g.width), offsets[i])
	}
	last := address
	g.MOVQ(g.field("width"), last)
	g.SUBQ(column, last)
	g.SUBQ(imm(g.width), last)
	g.CMPQ(last, offsets[strip-1])
	g.JLT(short)
	g.Label(string(run))
	g.MOVQ(g.field("code"), code)
	g.dispatch()

	g.Label(string(short))
	for _, offset := range offsets[1:] {
		g.CMPQ(last, offset)
		g.CMOVQLT(last, offset)
	}
	g.JMP(run)
}

func (g *generator) binaryHandlers() {
	scratch, one := g.v(9), g.v(10)
	direct := func(f instruction) func(x, sum op) { return func(x, sum op) { f(x, sum, sum) } }
	inRegister := func(x op) op {
		if operand.IsMem(x) {
			g.move(x, scratch)
			return scratch
		}
		return x
	}
	reversed := func(f instruction) func(x, sum op) { return func(x, sum op) { f(sum, inRegister(x), sum) } }
	both := func(opcode string, prepare func(), apply func(x, sum op)) {
		for _, repeated := range []bool{false, true} {
			g.handle(opcode, repeated, func() {
				prepare()
				x := g.operand(repeated)
				g.eachVector(func(i int, sum op) { apply(x(i), sum) })
			})
		}
	}
	nothing := func() {}
	both("Load", nothing, func(x, sum op) { g.move(x, sum) })
	both("Add", nothing, direct(g.add))
	both("Sub", nothing, direct(g.sub))
	both("SubFrom", nothing, reversed(g.sub))
	both("Mul", nothing, direct(g.mul))
	both("Div", nothing, direct(g.div))
	both("DivInto", nothing, reversed(g.div))
	for _, c := range []struct {
		opcode    string
		predicate uint8
	}{{"Greater", greater}, {"Less", less}, {"AtLeast", greaterEqual}, {"AtMost", lessEqual}, {"Equal", equal}} {
		both(c.opcode, func() { g.number(1, one) }, func(x, sum op) { g.keep(one, sum, c.predicate, x, sum) })
	}
	// The CPU's maximum returns its second operand if either is NaN, so the two orders together keep any NaN.
	both("Max", nothing, func(x, sum op) {
		x = inRegister(x)
		g.max(x, sum, g.v(10))
		g.max(sum, x, sum)
		g.or(g.v(10), sum, sum)
	})
	factor := g.v(11)
	loadFactor := func() {
		g.MOVQ(instructionField("factor"), address)
		g.broadcast(at(address, 0), factor)
	}
	both("AddScaled", loadFactor, func(x, sum op) { g.addProduct(x, factor, sum) })
	both("ScaleAdd", loadFactor, func(x, sum op) { g.mulThenAdd(x, factor, sum) })
}

func (g *generator) unaryHandlers() {
	a, b, t, u := g.v(8), g.v(9), g.v(10), g.v(11)
	unary := func(opcode string, prepare func(), apply func(x op)) {
		g.handle(opcode, false, func() {
			prepare()
			g.eachVector(func(_ int, x op) { apply(x) })
		})
	}
	unary("Square", func() {}, func(x op) { g.mul(x, x, x) })
	unary("Sqrt", func() {}, func(x op) { g.sqrt(x, x) })
	unary("Abs", func() { g.bits(g.signBit()-1, a) }, func(x op) { g.and(a, x, x) })
	unary("ReLU", func() { g.zero(a) }, func(x op) { g.max(x, a, x) })
	unary("Sign", func() { g.zero(a); g.number(1, b) }, func(x op) {
		g.mask(x, greater, a, t)
		g.mask(x, less, a, u)
		g.and(b, t, t)
		g.and(b, u, u)
		g.sub(u, t, x)
	})
	unary("Flush", func() { g.bits(g.signBit()-1, a); g.bits(1<<g.mantissa(), b) }, func(x op) {
		g.and(a, x, t)
		g.keep(x, t, notLess, b, x)
	})
	g.longHandler("Exp", 3, g.exp)
	g.longHandler("Log", 5, g.log)
	g.longHandler("Sigmoid", 3, g.sigmoid)
	g.longHandler("Tanh", 3, g.tanh)
}

// function changes each vector of x, with the help of some bundles of other registers.
type function func(x bundle, scratch []bundle)

// longHandler applies a function that needs so many registers for each vector.
func (g *generator) longHandler(opcode string, registers int, f function) {
	g.handle(opcode, false, func() {
		if g.registers() > 16 {
			g.applyInRegisters(registers, f)
		} else {
			g.applyInMemory(registers, f)
		}
	})
}

// applyInMemory loops over a copy of the strip.
func (g *generator) applyInMemory(registers int, f function) {
	together := 4
	if together*registers > constantRegister {
		together = 2
	}
	g.MOVQ(g.field("spill"), address)
	g.eachVector(func(i int, x op) { g.move(x, at(address, i*g.width)) })
	g.XORQ(spare, spare)
	top, cells := g.here("vectors"), make(bundle, together)
	for i := range cells {
		cells[i] = mem{Base: address, Index: spare, Scale: 1, Disp: i * g.width}
	}
	r := g.bundles(0, registers, together)
	each(g.move, cells, r[0])
	f(r[0], r[1:])
	each(g.move, r[0], cells)
	g.ADDQ(imm(together*g.width), spare)
	g.CMPQ(spare, offsets[strip-1])
	g.JLE(top)
	g.eachVector(func(i int, x op) { g.move(at(address, i*g.width), x) })
}

// applyInRegisters has code for several lengths of strip, and takes the shortest that will do.
func (g *generator) applyInRegisters(registers int, f function) {
	const firstScratch, scratchRegisters = 16, 16
	together, done := scratchRegisters/(registers-1), g.newLabel("done")
	for _, length := range []int{2, 4, 6, strip} {
		longer := g.newLabel("longer")
		if length < strip {
			g.CMPQ(offsets[strip-1], imm((length-1)*g.width))
			g.JGT(longer)
		}
		for x := range slices.Chunk(g.bundles(0, 1, length)[0], together) {
			f(x, g.bundles(firstScratch, registers-1, len(x)))
		}
		g.JMP(done)
		g.Label(string(longer))
	}
	g.Label(string(done))
}

func (g *generator) eachVector(visit func(i int, x op)) {
	for i := range strip {
		visit(i, g.v(i))
	}
}

// operand locates the instruction's operand, and returns the part of it that goes with each register.
func (g *generator) operand(repeated bool) func(i int) op {
	g.locateRow()
	if repeated {
		g.broadcast(at(address, 0), g.v(8))
		return func(int) op { return g.v(8) }
	}
	g.MOVQ(column, spare)
	g.ANDQ(instructionField("columnMask"), spare)
	g.ADDQ(spare, address)
	return func(i int) op {
		if i == 0 {
			return at(address, 0)
		}
		return mem{Base: address, Index: offsets[i], Scale: 1}
	}
}

func instructionField(name string) mem {
	return mem{Symbol: operand.Symbol{Name: "instruction_" + name}, Base: code}
}

func symbol(name string) mem { return operand.NewDataAddr(operand.NewStaticSymbol(name), 0) }

func (g *generator) startHandler(opcode string, repeated bool) {
	h := handler{"on" + opcode, opcode, repeated}
	if repeated {
		h.name += "Repeated"
	}
	g.handlers = append(g.handlers, h)
	g.Function(h.name)
	g.Attributes(attr.NOSPLIT | attr.NOFRAME)
}

func (g *generator) handle(opcode string, repeated bool, body func()) {
	g.startHandler(opcode, repeated)
	body()
	g.LEAQ(instructionField("_size"), code)
	g.dispatch()
}

func (g *generator) dispatch() {
	g.MOVQ(instructionField("handler"), address)
	g.jump(address)
}

// jump leaves the function for good, which avo's own JMP cannot say.
func (g *generator) jump(target op) {
	g.Instruction(&ir.Instruction{Opcode: "JMP", Operands: []op{target}, IsTerminal: true})
}

// handlerTable emits the function that tells Go where the handlers are.
func (g *generator) handlerTable() string {
	name := g.kernel("Handlers", "handlerTable")
	for _, h := range g.handlers {
		cell := mem{Symbol: operand.Symbol{Name: fmt.Sprintf("(16*const_%s)", h.opcode)}, Base: args}
		if h.repeated {
			cell.Disp = 8
		}
		g.LEAQ(symbol(h.name), address)
		g.MOVQ(address, cell)
	}
	g.RET()
	return name
}
