package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// winners emits the kernel that finds the lowest score of each row of a panel. The rows lie across the lanes of two
// vectors, and the units come in turn, so a score is compared while it is in its register and is never stored.
func (g *generator) winners() string {
	name := g.kernel("Winners", "winnerArgs")
	const across = 2
	tallest := (g.registers() - 4*across) / across
	first := tallest * across
	best := func(j int) op { return g.v(first + j) }
	winner := func(j int) op { return g.v(first + across + j) }
	y := func(j int) op { return g.v(first + 2*across + j) }
	number, x := g.v(first+3*across), g.v(first+3*across+1)
	score := func(i, j int) op { return g.v(i*across + j) }

	g.zero(number)
	for j := range across {
		g.number(math.Inf(1), best(j))
		g.zero(winner(j))
	}
	unit, end := g.GP64(), g.load("unitBytes")
	g.XORQ(unit, unit)
	for _, height := range []int{tallest, 1} {
		g.walk(unit, height*g.size, end, func() {
			offsets, weights, terms, panel := g.load("offsets"), g.load("weights"), g.load("terms"), g.load("panel")
			g.ADDQ(unit, offsets)
			g.ADDQ(unit, weights)
			for i := range height {
				g.broadcast(at(offsets, i*g.size), score(i, 0))
				g.move(score(i, 0), score(i, 1))
			}
			g.repeat("count", func() {
				row := g.copyOf(at(terms, 0))
				g.ADDQ(weights, row)
				for j := range across {
					g.move(at(panel, j*g.width), y(j))
				}
				for i := range height {
					g.broadcast(at(row, i*g.size), x)
					for j := range across {
						g.addProduct(y(j), x, score(i, j))
					}
				}
				g.ADDQ(imm(8), terms)
				g.ADDQ(imm(across*g.width), panel)
			})
			one := g.number(1, y(0))
			for i := range height {
				for j := range across {
					g.takeLower(score(i, j), best(j), number, winner(j), y(1))
				}
				g.add(one, number, number)
			}
		})
	}
	out := g.load("out")
	for j := range across {
		g.move(winner(j), at(out, j*g.width))
		g.move(best(j), at(out, (across+j)*g.width))
	}
	g.leave()
	return name
}

// takeLower replaces best by the score, and winner by the number, in the lanes where the score is the lower.
func (g *generator) takeLower(score, best, number, winner, scratch op) {
	if g.width == narrowBytes {
		g.mask(score, less, best, scratch)
		g.VBLENDVPS(scratch, number, winner, winner)
	} else {
		g.compare(operand.U8(less), best, score, reg.K1)
		g.move(number, reg.K1, winner)
	}
	g.min(best, score, best)
}
