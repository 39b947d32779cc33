package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// The functions in this file replace x, which is register 0, and may use every other register.

func (g *generator) mantissa() int { return byPrecision(g, 23, 52) }
func (g *generator) bias() float64 { return byPrecision(g, 127.0, 1023.0) }

// constant puts a number in the register that is kept for the purpose.
func (g *generator) constant(value float64) op { return g.number(value, g.v(15)) }

// ln2 returns ln 2 in two parts, the first so short that its product with any exponent is exact.
func (g *generator) ln2() (high, low float64) {
	const single, double = 0x1.63p-1, 0x1.62e42feep-1
	return byPrecision(g, single, double), byPrecision(g, math.Ln2-single, math.Ln2-double)
}

// polynomial sets sum to Σ coefficient(i)·xⁱ for i up to degree.
func (g *generator) polynomial(x, sum op, degree int, coefficient func(i int) float64) {
	g.number(coefficient(degree), sum)
	for i := degree - 1; i >= 0; i-- {
		g.mulThenAdd(g.constant(coefficient(i)), x, sum)
	}
}

// splitExp writes x as n·ln 2 + r, and returns scale = 2ⁿ⁻¹ and q = 2(eʳ − 1), so that eˣ = scale·(q + 2).
// At the ends of the range scale is exactly 0 or +Inf, so no result is subnormal.
func (g *generator) splitExp(x op) (scale, q op) {
	scale, q, n := g.v(1), g.v(2), g.v(3)
	g.most(x, g.constant((1-g.bias())*math.Ln2), x)
	g.least(x, g.constant((g.bias()+2)*math.Ln2), x)

	// Adding this rounds to a whole number and leaves the exponent of 2ⁿ⁻¹ in the low bits.
	rounder := g.number(math.Ldexp(1.5, g.mantissa())+g.bias()-1, n)
	g.move(rounder, scale)
	g.addProduct(g.constant(math.Log2E), x, scale)
	g.sub(rounder, scale, n)
	g.shiftLeft(operand.U8(g.mantissa()), scale, scale)

	high, low := g.ln2()
	g.subProduct(g.constant(high), n, x)
	g.subProduct(g.constant(low), n, x)
	g.polynomial(x, q, byPrecision(g, 6, 12), func(i int) float64 { return 2 / math.Gamma(float64(i+2)) })
	g.mul(x, q, q)
	return scale, q
}

func (g *generator) exp(x op) {
	scale, q := g.splitExp(x)
	g.add(g.constant(2), q, q)
	g.mul(scale, q, x)
}

// sigmoid is 1/(1 + e⁻ˣ).
func (g *generator) sigmoid(x op) {
	g.xor(g.bits(g.signBit(), g.v(4)), x, x)
	scale, q := g.splitExp(x)
	g.add(g.constant(2), q, q)
	one := g.constant(1)
	g.mulThenAdd(one, scale, q)
	g.div(q, one, x)
}

// tanh is m/(m + 2) with m = exp(2|x|) − 1, which keeps its precision near 0.
func (g *generator) tanh(x op) {
	sign, t := g.v(4), g.v(5)
	g.and(g.bits(g.signBit(), sign), x, sign)
	g.xor(sign, x, x)
	g.add(x, x, x)
	g.least(x, g.constant(40), x)
	scale, m := g.splitExp(x)
	g.addProduct(g.constant(2), scale, g.number(-1, t))
	g.mulThenAdd(t, scale, m)
	g.add(g.constant(2), m, t)
	g.div(t, m, x)
	g.or(sign, x, x)
}

// log writes x as 2ᵉ·m with m in [√½, √2). Then ln m = 2 artanh s for s = (m − 1)/(m + 1).
func (g *generator) log(x op) {
	special, e, t, u := g.v(1), g.v(2), g.v(3), g.v(4)
	g.logOfSpecials(x, special, t)

	// A subnormal is scaled up first, and u keeps what that adds to its exponent.
	whole := math.Ldexp(1, g.mantissa())
	g.mask(x, less, g.bits(1<<g.mantissa(), u), u)
	g.and(g.constant(whole-1), u, t)
	g.addProduct(t, x, x)
	g.and(g.constant(float64(g.mantissa())), u, u)

	root := g.bitsOf(math.Sqrt2 / 2)
	g.addBits(g.bits(g.bitsOf(1)-root, t), x, x)
	g.shiftRight(operand.U8(g.mantissa()), x, e)
	g.or(g.constant(whole), e, e)
	g.sub(g.constant(whole+g.bias()), e, e)
	g.sub(u, e, e)
	g.and(g.bits(1<<g.mantissa()-1, t), x, x)
	g.addBits(g.bits(root, t), x, x)

	one := g.constant(1)
	g.add(one, x, t)
	g.sub(one, x, x)
	g.div(t, x, x)
	g.mul(x, x, t)
	g.polynomial(t, u, byPrecision(g, 4, 10), func(i int) float64 { return 2 / float64(2*i+1) })
	high, low := g.ln2()
	g.addProduct(g.constant(low), e, special)
	g.mulThenAdd(special, u, x)
	g.addProduct(g.constant(high), e, x)
}

// logOfSpecials sets z to ln x where that is infinite or NaN, and to 0 elsewhere.
func (g *generator) logOfSpecials(x, z, t op) {
	g.mask(x, notAtLeast, g.constant(0), z)
	for _, pair := range [][2]float64{{0, math.Inf(-1)}, {math.Inf(1), math.Inf(1)}} {
		g.mask(x, equal, g.constant(pair[0]), t)
		g.and(g.constant(pair[1]), t, t)
		g.or(t, z, z)
	}
}
