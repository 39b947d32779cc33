package main

// pull emits the kernel that moves each row of w towards that row's number in x, each column by its own share.
func (g *generator) pull() string {
	name := g.kernel("Pull", "pullArgs")
	w, x, shares, width := g.load("w"), g.load("x"), g.load("shares"), g.load("width")
	target, magnitude, leastNormal := g.v(15), g.bits(g.signBit()-1, g.v(14)), g.bits(1<<g.mantissa(), g.v(13))
	g.repeat("rows", func() {
		offset := g.GP64()
		g.XORQ(offset, offset)
		g.broadcast(at(x, 0), target)
		for _, vectors := range []int{4, 1} {
			g.walk(offset, vectors*g.width, width, func() {
				for i := range vectors {
					weight, gap := g.v(2*i), g.v(2*i+1)
					cell := mem{Base: w, Index: offset, Scale: 1, Disp: i * g.width}
					g.move(cell, weight)
					g.sub(weight, target, gap)
					g.addProduct(mem{Base: shares, Index: offset, Scale: 1, Disp: i * g.width}, gap, weight)
					g.and(magnitude, weight, gap)
					g.mask(gap, notLess, leastNormal, gap)
					g.and(gap, weight, weight)
					g.move(weight, cell)
				}
			})
		}
		g.ADDQ(g.field("wRow"), w)
		g.ADDQ(imm(g.size), x)
	})
	g.leave()
	return name
}
