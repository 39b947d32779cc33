package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels in this file multiply by a matrix that has many zeros. A word of bits says which terms of a row count.

const (
	maxSparseVectors = 10
	cacheLine        = 64
)

func (g *generator) sparseTiles() string {
	var names []string
	for vectors := 1; vectors <= maxSparseVectors; vectors++ {
		names = append(names, g.sparseTile(vectors))
	}
	return "[]func(*sparseArgs){\n" + strings.Join(names, ",\n") + ",\n}"
}

// sparseTile emits the kernel that goes on with the sums of each row, and stores alpha·sums + D.
func (g *generator) sparseTile(vectors int) string {
	name := g.kernel(fmt.Sprint("Sparse", vectors), "sparseArgs")
	a, b, bStep, words, sums := g.load("a"), g.load("b"), g.load("bStep"), g.load("words"), g.load("sums")
	row, word, term := g.GP64(), g.GP64(), g.GP64()
	g.XORQ(row, row)
	rows, done := g.here("rows"), g.newLabel("done")
	g.MOVQ(mem{Base: words, Index: row, Scale: 8}, word)
	for j := range vectors {
		g.move(at(sums, j*g.width), g.v(j))
	}
	g.prefetchB(row, vectors)
	g.CMPQ(word, imm(0))
	g.JEQ(done)

	terms := g.here("terms")
	g.TZCNTQ(word, term)
	g.broadcast(mem{Base: a, Index: term, Scale: uint8(g.size)}, g.v(15))
	g.IMULQ(bStep, term)
	g.ADDQ(b, term)
	for j := range vectors {
		g.addProduct(at(term, j*g.width), g.v(15), g.v(j))
	}
	g.LEAQ(at(word, -1), term)
	g.ANDQ(term, word) // clears the lowest bit
	g.JNZ(terms)

	g.Label(string(done))
	g.finishTile(shape{1, vectors}, row, nil)
	g.ADDQ(g.field("aRow"), a)
	g.ADDQ(g.field("sumsRow"), sums)
	g.INCQ(row)
	g.CMPQ(row, g.field("rows"))
	g.JLT(rows)
	g.leave()
	return name
}

// prefetchB asks for one row of the next block of B, which will be read in an order that the CPU cannot foresee.
func (g *generator) prefetchB(row reg.Register, vectors int) {
	const wordBits = 64
	done := g.newLabel("prefetched")
	g.CMPQ(row, imm(wordBits-1))
	g.JGT(done)
	next := g.copyOf(row)
	g.IMULQ(g.field("bStep"), next)
	g.ADDQ(g.field("nextB"), next)
	for offset := 0; offset < vectors*g.width; offset += cacheLine {
		g.PREFETCHT1(at(next, offset))
	}
	g.Label(string(done))
}

// nonZeros emits the kernel that writes a word for each row, with a bit for each element that is not 0.
func (g *generator) nonZeros() {
	g.kernel("NonZeros", "nonZeroArgs")
	in, out, zero := g.load("in"), g.load("out"), g.v(1)
	g.zero(zero)
	g.repeat("rows", func() {
		word, bits, p := g.load("tail"), g.GP64(), g.load("last")
		g.ADDQ(in, p)
		g.repeat("vectors", func() {
			g.maskBits(zero, notEqual, at(p, 0), bits)
			g.SHLQ(operand.U8(g.lanes()), word)
			g.ADDQ(bits, word)
			g.SUBQ(imm(g.width), p)
		})
		g.MOVQ(word, at(out, 0))
		g.ADDQ(g.field("inRow"), in)
		g.ADDQ(imm(8), out)
	})
	g.leave()
}
