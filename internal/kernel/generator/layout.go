package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// pack emits the kernel that copies each row's pairs of vectors to successive panels.
func (g *generator) pack() string {
	name := g.kernel("Pack", "copyArgs")
	in, out := g.load("in"), g.load("out")
	g.repeat("down", func() {
		from, to := g.copyOf(in), g.copyOf(out)
		g.repeat("across", func() {
			for i := range 2 {
				g.move(at(from, i*g.width), g.v(i))
				g.move(g.v(i), at(to, i*g.width))
			}
			g.ADDQ(imm(2*g.width), from)
			g.ADDQ(g.field("outRow"), to)
		})
		g.ADDQ(g.field("inRow"), in)
		g.ADDQ(imm(2*g.width), out)
	})
	g.leave()
	return name
}

// transpose emits the kernel that transposes down × across square blocks, each a vector wide.
func (g *generator) transpose() {
	g.kernel("Transpose", "copyArgs")
	in, out, inRow, outRow := g.load("in"), g.load("out"), g.load("inRow"), g.load("outRow")
	inThrice, outThrice := g.triple(inRow), g.triple(outRow)
	n := g.lanes()
	g.repeat("down", func() {
		from, to := g.copyOf(in), g.copyOf(out)
		g.repeat("across", func() {
			// The loads swap the block's off-diagonal quarters, which leaves only shuffles within halves.
			g.eachRow(g.copyOf(from), inRow, inThrice, func(i int, cell mem) {
				for side := range 2 {
					r := i%(n/2) + side*n/2
					if i < n/2 {
						g.move(cell.Offset(16*side), half(r))
					} else {
						g.VINSERTF128(operand.U8(1), cell.Offset(16*side), g.v(r), g.v(r))
					}
				}
			})
			first := g.transposeQuarters()
			g.eachRow(g.copyOf(to), outRow, outThrice, func(i int, cell mem) { g.move(g.v(first+i), cell) })
			g.ADDQ(imm(g.width), from)
			g.LEAQ(mem{Base: to, Index: outRow, Scale: uint8(n)}, to)
		})
		g.LEAQ(mem{Base: in, Index: inRow, Scale: uint8(n)}, in)
		g.ADDQ(imm(g.width), out)
	})
	g.leave()
}

// transposeQuarters transposes each quarter of the block in the first registers, and returns where the result starts.
func (g *generator) transposeQuarters() int {
	low, high := g.either(x86.VUNPCKLPS, x86.VUNPCKLPD), g.either(x86.VUNPCKHPS, x86.VUNPCKHPD)
	for i := 0; i < g.lanes(); i += 2 {
		low(g.v(i+1), g.v(i), g.v(8+i))
		high(g.v(i+1), g.v(i), g.v(9+i))
	}
	if g.size == 8 {
		return 8
	}
	for i := 0; i < 8; i += 2 {
		from := 8 + i/4*4 + i%4/2
		g.VUNPCKLPD(g.v(from+2), g.v(from), g.v(i))
		g.VUNPCKHPD(g.v(from+2), g.v(from), g.v(i+1))
	}
	return 0
}

// gather emits the kernel that copies listed rows, and meanwhile asks for others.
func (g *generator) gather(name string, pieceBytes int) {
	g.kernel(name, "gatherArgs")
	out, list, coming, last := g.load("out"), g.load("list"), g.load("coming"), g.load("last")
	end := g.GP64()
	g.LEAQ(at(last, pieceBytes-1), end)
	g.repeat("rows", func() {
		from, later, offset := g.rowOf("in", at(list, 0)), g.rowOf("in", at(coming, 0)), g.GP64()
		piece := func(offset reg.Register) {
			g.PREFETCHT0(indexed(later, offset))
			if pieceBytes == g.width {
				g.move(indexed(from, offset), g.v(0))
				g.move(g.v(0), indexed(out, offset))
				return
			}
			element := g.GP64()
			if g.size == 4 {
				g.MOVLQSX(indexed(from, offset), element)
				g.MOVL(element.As32(), indexed(out, offset))
			} else {
				g.MOVQ(indexed(from, offset), element)
				g.MOVQ(element, indexed(out, offset))
			}
		}
		g.XORQ(offset, offset)
		g.walk(offset, pieceBytes, end, func() { piece(offset) })
		piece(last)
		g.ADDQ(g.field("outRow"), out)
		g.ADDQ(imm(8), list)
		g.ADDQ(imm(8), coming)
	})
	g.leave()
}

// moves emits the kernel CopyVectors or AddVectors, for the listed vectors of each row.
func (g *generator) moves(kind string) string {
	name := g.kernel(kind, "moveArgs")
	in, out := g.load("in"), g.load("out")
	g.repeat("rows", func() {
		list, from, to := g.load("list"), g.GP64(), g.GP64()
		g.repeat("count", func() {
			g.MOVLQSX(at(list, 0), from)
			g.MOVLQSX(at(list, 4), to)
			target := mem{Base: out, Index: to, Scale: 1}
			g.move(mem{Base: in, Index: from, Scale: 1}, g.v(0))
			if kind == "AddVectors" {
				g.add(target, g.v(0), g.v(0))
			}
			g.move(g.v(0), target)
			g.ADDQ(imm(8), list)
		})
		g.ADDQ(g.field("inRow"), in)
		g.ADDQ(g.field("outRow"), out)
	})
	g.leave()
	return name
}
