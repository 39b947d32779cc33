package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels in this file serve competitive learning.

func (g *generator) competition() string {
	return fmt.Sprintf("setCentred: %s,\naddCentred: %s,\nsieve: %s,\nmeasure: %s,\nmoveAndMeasure: %s,\nwinners: %s,\n",
		g.centred(false), g.centred(true), g.sieve(), g.measure(false), g.measure(true), g.winners())
}

func indexed(base, offset reg.Register) mem { return mem{Base: base, Index: offset, Scale: 1} }

// centred emits the kernel that sets listed rows of out to listed rows of in, less the centre and with 0 for NaN,
// or adds those. The vector that ends a row overlaps the one before, so only its new lanes are added.
func (g *generator) centred(add bool) string {
	name := g.kernel(map[bool]string{false: "SetCentred", true: "AddCentred"}[add], "centredArgs")
	const value, scratch, oldLanes, zero = 0, 1, 2, 3
	list, places, centre, bytes := g.load("list"), g.load("places"), g.load("centre"), g.load("bytes")
	g.narrow(func() { g.move(at(g.load("mask"), 0), g.v(oldLanes)) })
	g.zero(g.v(zero))
	g.repeat("rows", func() {
		in, out, offset := g.rowOf("in", at(list, 0)), g.rowOf("out", at(places, 0)), g.GP64()
		piece := func(isLast bool) {
			g.move(indexed(in, offset), g.v(value))
			g.sub(indexed(centre, offset), g.v(value), g.v(value))
			g.move(g.v(value), g.v(scratch))
			g.keep(g.v(value), g.v(scratch), equal, g.v(value), g.v(value))
			if add && isLast {
				g.VBLENDVPS(g.v(oldLanes), g.v(zero), g.v(value), g.v(value))
			}
			if add {
				g.add(indexed(out, offset), g.v(value), g.v(value))
			}
			g.move(g.v(value), indexed(out, offset))
		}
		g.XORQ(offset, offset)
		if g.width > narrowBytes {
			g.walk(offset, g.width, bytes, func() { piece(false) })
		}
		g.narrow(func() {
			done := g.newLabel("whole")
			g.walk(offset, g.width, bytes, func() { piece(false) })
			g.CMPQ(offset, bytes)
			g.JEQ(done)
			g.LEAQ(at(bytes, -g.width), offset)
			piece(true)
			g.Label(string(done))
		})
		g.ADDQ(imm(8), list)
		g.ADDQ(imm(8), places)
	})
	g.leave()
	return name
}

// sieve emits the kernel that lists the parts of a row in which some entry is at most a limit. It writes a hit for
// every part, and moves past it only if it has any bit, so there is no branch to mispredict.
func (g *generator) sieve() string {
	name := g.kernel("Sieve", "sieveArgs")
	limit := g.v(1)
	g.broadcast(g.field("limit"), limit)
	in, hit, width, offset := g.load("in"), g.load("hits"), g.load("width"), g.GP64()
	g.XORQ(offset, offset)
	for _, vectors := range []int{ways, 1} {
		g.walk(offset, vectors*g.width, width, func() {
			word, bits, next := g.GP64(), g.GP64(), g.GP64()
			g.XORQ(word, word)
			for i := vectors - 1; i >= 0; i-- {
				g.maskBits(limit, greaterEqual, indexed(in, offset).Offset(i*g.width), bits)
				g.SHLQ(operand.U8(g.lanes()), word)
				g.ADDQ(bits, word)
			}
			g.MOVQ(offset, at(hit, 0))
			g.MOVQ(word, at(hit, 8))
			g.LEAQ(at(hit, 16), next)
			g.CMPQ(word, imm(0))
			g.CMOVQNE(next, hit)
		})
	}
	g.SUBQ(g.field("hits"), hit)
	g.MOVQ(hit, g.field("written"))
	g.leave()
	return name
}

// measure emits the kernel that adds (next − w)² down each column of w to the sums. If it is to move, it first does
// the work of [generator.lerp] on each weight, which then is read only once.
func (g *generator) measure(move bool) string {
	name := g.kernel(map[bool]string{false: "Measure", true: "MoveAndMeasure"}[move], "measureArgs")
	widest := g.registers() / 4
	x, next, floor, w, gap := g.v(2*widest), g.v(2*widest+1), g.v(2*widest+2), g.v(2*widest+3), g.v(2*widest+4)
	sum := g.v
	fraction := func(j int) op { return g.v(widest + j) }
	g.broadcast(at(g.load("floor"), 0), floor)
	column, width, wRow := g.GP64(), g.load("width"), g.load("wRow")
	g.XORQ(column, column)
	inColumn := func(matrix string) reg.Register {
		p := g.load(matrix)
		g.ADDQ(column, p)
		return p
	}
	for vectors := widest; vectors > 0; vectors /= 2 {
		g.walk(column, vectors*g.width, width, func() {
			fractions, start, weights, input := inColumn("fractions"), inColumn("start"), inColumn("w"), g.GP64()
			for j := range vectors {
				g.move(at(start, j*g.width), sum(j))
				if move {
					g.move(at(fractions, j*g.width), fraction(j))
				}
			}
			xs, nexts := g.load("x"), g.load("next")
			g.XORQ(input, input)
			g.repeat("rows", func() {
				g.broadcast(indexed(nexts, input), next)
				if move {
					g.broadcast(indexed(xs, input), x)
					g.add(floor, x, x)
				}
				for j := range vectors {
					g.move(at(weights, j*g.width), w)
					if move {
						g.sub(w, x, gap)
						g.addProduct(fraction(j), gap, w)
						g.move(w, at(weights, j*g.width))
					}
					g.sub(w, next, gap)
					g.addProduct(gap, gap, sum(j))
				}
				g.ADDQ(wRow, weights)
				g.ADDQ(imm(g.size), input)
			})
			sums := inColumn("sums")
			for j := range vectors {
				g.move(sum(j), at(sums, j*g.width))
			}
		})
	}
	g.leave()
	return name
}

// spread emits the kernel that sets rows, which need no padding, to multiples of two lines in turn.
func (g *generator) spread() {
	g.kernel("Spread", "spreadArgs")
	scale, factor, z := g.v(0), g.v(1), g.v(2)
	g.broadcast(at(g.load("scale"), 0), scale)
	out, factors, line, other, bytes := g.load("out"), g.load("factors"), g.load("even"), g.load("odd"), g.load("bytes")
	last := g.GP64()
	g.LEAQ(at(bytes, -g.width), last)
	g.repeat("rows", func() {
		piece := func(offset reg.Register) {
			g.mul(indexed(line, offset), factor, z)
			g.move(z, indexed(out, offset))
		}
		g.broadcast(at(factors, 0), factor)
		g.mul(scale, factor, factor)
		offset := g.GP64()
		g.XORQ(offset, offset)
		g.walk(offset, g.width, bytes, func() { piece(offset) })
		piece(last)
		used := g.copyOf(line)
		g.MOVQ(other, line)
		g.MOVQ(used, other)
		g.ADDQ(bytes, out)
		g.ADDQ(imm(g.size), factors)
	})
	g.leave()
}
