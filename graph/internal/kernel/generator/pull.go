package main

// pull emits the kernel that moves each row of w towards that row's number in x, each column by its own share.
func (g *generator) pull() string {
	name := g.kernel("Pull", "pullArgs")
	w, x, shares, width := g.load("w"), g.load("x"), g.load("shares"), g.load("width")
	target, floor := g.v(15), g.v(14)
	g.broadcast(at(g.load("floor"), 0), floor)
	g.repeat("rows", func() {
		offset := g.GP64()
		g.XORQ(offset, offset)
		g.broadcast(at(x, 0), target)
		g.add(floor, target, target)
		for _, vectors := range []int{8, 2, 1} {
			g.walk(offset, vectors*g.width, width, func() {
				for i := range vectors {
					weight, gap := g.v(0), g.v(1)
					cell := mem{Base: w, Index: offset, Scale: 1, Disp: i * g.width}
					g.move(cell, weight)
					g.sub(weight, target, gap)
					g.addProduct(mem{Base: shares, Index: offset, Scale: 1, Disp: i * g.width}, gap, weight)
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
