package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// trial runs one piece of work on one set, with random operands that are the same for every set.
type trial struct {
	*Set
	random *rand.Rand
	outs   []guarded
}

// guarded is a result with a margin on every side, which must stay as it is.
type guarded struct{ inner, outer Matrix }

const guard = 12345

func (s *Set) get(m Matrix, i, j int) float64 {
	if s.size == 4 {
		return float64(*(*float32)(m.at(i, 4*j)))
	}
	return *(*float64)(m.at(i, 8*j))
}

func (s *Set) put(m Matrix, i, j int, value float64) { s.Put(Matrix{Data: m.at(i, j*s.size)}, value) }

func (s *Set) fill(m Matrix, value func() float64) Matrix {
	for cell := range m.Rows * m.Cols {
		s.put(m, cell/m.Cols, cell%m.Cols, value())
	}
	return m
}

// margin returns a window that starts off the alignment, in memory that is full of a value.
func (t *trial) margin(rows, cols int, value float64) guarded {
	left := t.random.IntN(4)
	outer := t.NewMatrix(rows+1+t.Block(), left+RoundUp(cols, t.Lanes())+4*t.Lanes())
	t.fill(outer, func() float64 { return value })
	return guarded{t.Columns(outer.Band(1, rows), left, cols), outer}
}

// in returns an operand whose padding is NaN.
func (t *trial) in(rows, cols int) Matrix {
	return t.fill(t.margin(rows, cols, math.NaN()).inner, func() float64 { return float64(t.random.IntN(33)-16) / 8 })
}

func (t *trial) out(rows, cols int) Matrix {
	t.outs = append(t.outs, t.margin(rows, cols, guard))
	return t.outs[len(t.outs)-1].inner
}

func (t *trial) size(limit int) int { return 1 + t.random.IntN(limit) }

// results returns the elements of the results, and fails if anything beyond their padding has changed.
func (t *trial) results(test *testing.T) (values []float64) {
	for _, m := range t.outs {
		for cell := range m.inner.Rows * m.inner.Cols {
			values = append(values, t.get(m.inner, cell/m.inner.Cols, cell%m.inner.Cols))
		}
		t.fill(t.Columns(m.inner, 0, RoundUp(m.inner.Cols, t.Lanes())), func() float64 { return guard })
		for cell := range m.outer.Rows * m.outer.Cols {
			if t.get(m.outer, cell/m.outer.Cols, cell%m.outer.Cols) != guard {
				test.Fatalf("%s wrote outside a result of %d×%d", t.Name, m.inner.Rows, m.inner.Cols)
			}
		}
	}
	return values
}

// againstTwins compares every set that the CPU can run with the twins. The operands are multiples of ⅛,
// so sums and products are exact in any order, and the results must be equal.
func againstTwins(test *testing.T, trials int, work func(t *trial) Calls) {
	sets := available()
	for seed := range uint64(trials) {
		var want []float64
		for i, pair := range sets {
			t := &trial{Set: pair[seed%2], random: rand.New(rand.NewPCG(seed, 7))}
			work(t).Run()
			got := t.results(test)
			if i == 0 {
				want = got
			}
			for k := range want {
				if !same(got[k], want[k]) {
					test.Fatalf("seed %d: element %d is %v on %s and %v on its twin", seed, k, got[k], t.Name, want[k])
				}
			}
		}
	}
}

func TestProducts(test *testing.T) {
	againstTwins(test, 1200, func(t *trial) (calls Calls) {
		rows, depth, cols := t.size(t.size(40)), t.size(12), t.size(1+t.size(150))
		if t.size(100) == 1 {
			depth += depthBlock
		} else if depth == 1 {
			rows = t.size(50)
		}
		p := Product{Inner: Inner(t.size(3) - 1), C: t.out(rows, cols), A: t.in(rows, depth), B: t.in(depth, cols)}
		p.Alpha = t.Number(-0.5)
		if t.size(2) == 1 {
			p.A, p.TransposeA = t.in(depth, rows), true
		}
		if t.size(2) == 1 {
			p.D = t.in(rows, cols)
			p.D.Stride *= t.size(2) - 1
		}
		p.AnyOrder = t.size(2) == 1
		for range t.size(3) - 1 {
			p.Ahead = append(p.Ahead, t.in(t.size(3), t.size(50)))
		}
		if mode := t.size(3); mode > 1 {
			b := p.B
			if mode == 3 {
				b = t.in(cols, depth)
			}
			p.B, p.Packed = t.NewMatrix(t.PackedShape(depth, cols)), true
			calls = t.Pack(calls, p.B, b, mode == 3)
		}
		return t.Product(calls, p)
	})
}

// The choice of tiles follows a model of their cost, so the test above may miss some.
func TestEveryTile(test *testing.T) {
	for _, pair := range available() {
		for _, set := range pair {
			for _, only := range set.tiles {
				single := *set
				single.tiles = []tile{only}
				t := &trial{Set: &single, random: rand.New(rand.NewPCG(1, 2))}
				rows, depth, cols := 2*only.rows, 3, 2*only.vectors*set.Lanes()
				a, b := t.in(rows, depth), t.in(depth, cols)
				t.Product(nil, Product{Inner: only.inner, C: t.out(rows, cols), A: a, B: b}).Run()
				for cell, got := range t.results(test) {
					want := 0.0
					for k := range depth {
						x, y := t.get(a, cell/cols, k), t.get(b, k, cell%cols)
						want += [...]float64{x * y, (x - y) * (x - y), math.Abs(x - y)}[only.inner]
					}
					if got != want {
						test.Fatalf("%s tile %v: element %d is %v, want %v", set.Name, only, cell, got, want)
					}
				}
			}
		}
	}
}

func TestDot(test *testing.T) {
	againstTwins(test, 300, func(t *trial) Calls {
		rows, depth, cols := t.size(4), t.size(50), t.size(30)
		return t.Dot(nil, t.out(rows, cols), t.in(rows, depth), t.in(cols, depth))
	})
}

func TestTranspose(test *testing.T) {
	againstTwins(test, 200, func(t *trial) Calls {
		rows, cols := t.size(35), t.size(35)
		return t.Transpose(nil, t.out(cols, rows), t.in(rows, cols))
	})
}

func TestReductions(test *testing.T) {
	againstTwins(test, 600, func(t *trial) Calls {
		in := t.in(t.size(5), t.size(t.size(400)))
		for range t.size(3) - 1 {
			t.put(in, 0, t.size(in.Cols)-1, []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[t.size(3)-1])
		}
		t.put(in, in.Rows-1, t.size(in.Cols)-1, -3) // or the minimum would always come early
		calls := t.RowSums(nil, t.out(in.Rows, 1), in)
		calls = t.RowMaxima(calls, t.out(in.Rows, 1), in)
		return t.Nearest(calls, t.out(in.Rows, 2), in)
	})
}

func TestChains(test *testing.T) {
	againstTwins(test, 1500, func(t *trial) Calls {
		rows, cols := t.size(4), t.size(t.size(300))
		operand := func() Matrix { return t.in([]int{1, rows}[t.size(2)-1], []int{1, cols}[t.size(2)-1]) }
		steps := []Step{{Op: Load, X: operand()}, {Op: Store, Slot: 1}}
		for range 3 {
			step := Step{Op: Add + Opcode(t.random.IntN(int(ReLU-Add)+1)), Slot: 1, Factor: t.Number(0.25)}
			if step.Op < Abs && t.size(4) > 1 {
				step.X = operand()
			}
			steps = append(steps, step, Step{Op: Store, X: t.out(rows, cols)})
		}
		return t.Chain(nil, rows, cols, steps)
	})
}

func TestChainsPickVectors(test *testing.T) {
	againstTwins(test, 200, func(t *trial) Calls {
		const run = 16 // a whole number of vectors in every set
		rows, cols := t.size(4), t.size(400)
		in := t.in(rows, 100)
		var offsets []int32
		for range ceilDiv(cols, run) {
			first := t.random.IntN(in.Cols - run)
			for j := 0; j < run; j += t.Lanes() {
				offsets = append(offsets, int32((first+j)*t.Size()))
			}
		}
		return t.Chain(nil, rows, cols, []Step{{Op: Pick, X: in, Offsets: offsets}, {Op: Store, X: t.out(rows, cols)}})
	})
}

// apply takes the values through one opcode, as contiguous rows.
func (s *Set) apply(op Opcode, values []float64) (in, out []float64) {
	const cols = 3
	x, y := s.NewMatrix(ceilDiv(len(values), cols), cols), s.NewMatrix(ceilDiv(len(values), cols), cols)
	for i, value := range values {
		s.put(x, i/cols, i%cols, value)
	}
	s.Chain(nil, x.Rows, cols, []Step{{Op: Load, X: x}, {Op: op}, {Op: Store, X: y}}).Run()
	for i := range values {
		in, out = append(in, s.get(x, i/cols, i%cols)), append(out, s.get(y, i/cols, i%cols))
	}
	return in, out
}

func TestFunctionsAreWithinFourUlps(test *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	values := []float64{0, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat32, math.MaxFloat64}
	values = append(values, 88.7, 88.8, 709.4, 710, 1e-40)
	for range 5000 {
		values = append(values, random.NormFloat64(), 1+random.NormFloat64()/100)
		values = append(values, 200*random.NormFloat64(), math.Exp(30*random.NormFloat64()))
	}
	functions := map[Opcode]func(float64) float64{
		Exp: math.Exp, Tanh: math.Tanh, Flush: func(x float64) float64 { return x },
		Sigmoid: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
		Log:     math.Log,
	}
	for _, pair := range available() {
		for _, s := range pair {
			ulp, smallest, round := 0x1p-52, 0x1p-1022, func(x float64) float64 { return x }
			if s.size == 4 {
				ulp, smallest, round = 0x1p-23, 0x1p-126, func(x float64) float64 { return float64(float32(x)) }
			}
			for op, f := range functions {
				in, out := s.apply(op, values)
				for i, got := range out {
					want := round(f(in[i]))
					if !same(got, want) && !(math.Abs(got-want) <= 4*ulp*min(math.Abs(want), math.Abs(got))+2*smallest) {
						test.Fatalf("%s, %d bytes: opcode %d of %g is %g, want %g", s.Name, s.size, op, in[i], got, want)
					}
					if (op == Exp || op == Flush) && got != 0 && math.Abs(got) < smallest {
						test.Fatalf("%s, %d bytes: opcode %d of %g is the subnormal %g", s.Name, s.size, op, in[i], got)
					}
				}
			}
		}
	}
}

func same(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
