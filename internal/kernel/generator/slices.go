package main

// The kernels in this file work on a pair of slices, each a whole number of narrow vectors long.

// alongSlices visits each vector of x and y, with the number of a register that the next few vectors do not get.
// It calls between when only narrow vectors are left.
func (g *generator) alongSlices(visit func(way int, x, y mem), between func()) {
	offset, end := g.GP64(), g.load("bytes")
	x, y := mem{Base: g.load("x"), Index: offset, Scale: 1}, mem{Base: g.load("y"), Index: offset, Scale: 1}
	g.XORQ(offset, offset)
	g.walk(offset, ways*g.width, end, func() {
		for i := range ways {
			visit(i, x.Offset(i*g.width), y.Offset(i*g.width))
		}
	})
	between()
	g.narrow(func() { g.walk(offset, g.width, end, func() { visit(0, x, y) }) })
}

// innerProduct emits the kernel that stores Σ x·y.
func (g *generator) innerProduct() string {
	return g.sumAlongSlices("InnerProduct", func(x, y, sum op) { g.addProduct(y, x, sum) })
}

// squaredDistance emits the kernel that stores Σ(x − y)².
func (g *generator) squaredDistance() string {
	return g.sumAlongSlices("SquaredDistance", func(x, y, sum op) {
		g.sub(y, x, x)
		g.addProduct(x, x, sum)
	})
}

// sumAlongSlices emits a kernel that stores a sum of terms. It gives addTerm a vector of x in a register.
func (g *generator) sumAlongSlices(name string, addTerm func(x, y, sum op)) string {
	name = g.kernel(name, "sliceArgs")
	for i := range ways {
		g.zero(g.v(i))
	}
	g.alongSlices(func(way int, x, y mem) {
		g.move(x, g.v(ways))
		addTerm(g.v(ways), y, g.v(way))
	}, func() { g.foldWays(g.add) })
	g.narrow(func() {
		g.across(g.add, g.v(0), g.v(1))
		g.move(g.v(0), g.field("number"))
	})
	g.leave()
	return name
}

// addScaled emits y += number·x.
func (g *generator) addScaled() string {
	name := g.kernel("AddScaled", "sliceArgs")
	g.broadcast(g.field("number"), g.v(ways))
	g.alongSlices(func(way int, x, y mem) {
		g.move(y, g.v(way))
		g.addProduct(x, g.v(ways), g.v(way))
		g.move(g.v(way), y)
	}, func() {})
	g.leave()
	return name
}
