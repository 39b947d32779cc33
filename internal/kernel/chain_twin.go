package kernel

import (
	"math"
	"unsafe"
)

func chainTwin[T Float](p *chainArgs) {
	const strip = stripVectors * narrowBytes
	var repeated [strip / 4]T
	code := unsafe.Slice(p.code, p.length)
	for row := range p.rows {
		for column := 0; column < p.width; column += strip {
			a := slice[T](p.spill, 0, min(strip, p.width-column)/sizeOf[T]())
			for i := range code {
				in := &code[i]
				if in.op >= Abs {
					applyUnary(in.op, a)
					continue
				}
				if in.op == Pick {
					pickTwin(a, in, row, column/narrowBytes)
					continue
				}
				operand := unsafe.Add(in.data, row*in.rowStep+column&in.columnMask)
				x := repeated[:len(a)]
				if in.repeated {
					for j := range x {
						x[j] = *(*T)(operand)
					}
				} else {
					x = slice[T](operand, 0, len(a))
				}
				applyBinary(in.op, a, x, (*T)(in.factor))
			}
		}
	}
}

// pickTwin fills a from the listed vectors of a row, beginning with the given one.
func pickTwin[T Float](a []T, in *instruction, row, first int) {
	lanes := narrowBytes / sizeOf[T]()
	for i, offset := range slice[int32](in.factor, 4*first, len(a)/lanes) {
		copy(a[i*lanes:], slice[T](in.data, row*in.rowStep+int(offset), lanes))
	}
}

func applyBinary[T Float](op Opcode, a, x []T, factor *T) {
	switch op {
	case Load:
		copy(a, x)
	case Store:
		copy(x, a)
	case Add:
		zip(a, x, func(a, x T) T { return a + x })
	case Sub:
		zip(a, x, func(a, x T) T { return a - x })
	case SubFrom:
		zip(a, x, func(a, x T) T { return x - a })
	case Mul:
		zip(a, x, func(a, x T) T { return a * x })
	case Div:
		zip(a, x, func(a, x T) T { return a / x })
	case DivInto:
		zip(a, x, func(a, x T) T { return x / a })
	case Greater:
		zip(a, x, func(a, x T) T { return truth[T](a > x) })
	case Less:
		zip(a, x, func(a, x T) T { return truth[T](a < x) })
	case AtLeast:
		zip(a, x, func(a, x T) T { return truth[T](a >= x) })
	case AtMost:
		zip(a, x, func(a, x T) T { return truth[T](a <= x) })
	case Equal:
		zip(a, x, func(a, x T) T { return truth[T](a == x) })
	case Max:
		zip(a, x, func(a, x T) T { return max(a, x) })
	case AddScaled:
		zip(a, x, func(a, x T) T { return a + *factor*x })
	case ScaleAdd:
		zip(a, x, func(a, x T) T { return *factor*a + x })
	}
}

func applyUnary[T Float](op Opcode, a []T) {
	switch op {
	case Abs:
		each(a, func(a T) T { return T(math.Abs(float64(a))) })
	case Sign:
		each(a, func(a T) T { return truth[T](a > 0) - truth[T](a < 0) })
	case Square:
		each(a, func(a T) T { return a * a })
	case Sqrt:
		each(a, func(a T) T { return T(math.Sqrt(float64(a))) })
	case ReLU:
		each(a, func(a T) T { return max(a, 0) })
	case Exp:
		each(a, func(a T) T { return flush(T(math.Exp(float64(a)))) })
	case Log:
		each(a, func(a T) T { return T(math.Log(float64(a))) })
	case Sigmoid:
		each(a, func(a T) T { return flush(T(1 / (1 + math.Exp(-float64(a))))) })
	case Tanh:
		each(a, func(a T) T { return T(math.Tanh(float64(a))) })
	case Flush:
		each(a, flush)
	}
}

func zip[T Float](a, x []T, f func(a, x T) T) {
	for i, value := range x[:len(a)] {
		a[i] = f(a[i], value)
	}
}

func each[T Float](a []T, f func(T) T) {
	for i, value := range a {
		a[i] = f(value)
	}
}

func truth[T Float](holds bool) T {
	if holds {
		return 1
	}
	return 0
}

func flush[T Float](x T) T {
	smallest := 0x1p-1022
	if sizeOf[T]() == 4 {
		smallest = 0x1p-126
	}
	if math.Abs(float64(x)) < smallest {
		return 0
	}
	return x
}
