package kernel

import "unsafe"

// The functions in this file take slices of any length, and may be called from any goroutine.

// sliceArgs describes work on two slices of a whole number of narrow vectors.
type sliceArgs struct {
	x, y   unsafe.Pointer
	bytes  int
	number [narrowBytes / 8]float64 // begins with the factor or the result, in either precision
}

// InnerProduct returns Σ x·y. The slice y is at least as long as x.
func InnerProduct[T Float](x, y []T) T { return innerProduct(For[T](), x, y) }

// SquaredDistance returns Σ(x − y)². The slice y is at least as long as x.
func SquaredDistance[T Float](x, y []T) T { return squaredDistance(For[T](), x, y) }

// AddMultiple adds factor·x to y, which is at least as long.
func AddMultiple[T Float](y []T, factor T, x []T) { addScaled(For[T](), y, factor, x) }

func innerProduct[T Float](s *Set, x, y []T) T {
	sum, done := onSlices(s.innerProduct, x, y, 0)
	for i := done; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

func squaredDistance[T Float](s *Set, x, y []T) T {
	sum, done := onSlices(s.squaredDistance, x, y, 0)
	for i := done; i < len(x); i++ {
		sum += (x[i] - y[i]) * (x[i] - y[i])
	}
	return sum
}

func addScaled[T Float](s *Set, y []T, factor T, x []T) {
	_, done := onSlices(s.addScaled, x, y, factor)
	for i := done; i < len(x); i++ {
		y[i] += factor * x[i]
	}
}

// onSlices runs a kernel on the whole vectors, and returns its number and how many elements that was.
func onSlices[T Float](kernel func(*sliceArgs), x, y []T, number T) (T, int) {
	count := len(x) - len(x)%(narrowBytes/sizeOf[T]())
	if count == 0 {
		return number, 0
	}
	args := sliceArgs{x: unsafe.Pointer(&x[0]), y: unsafe.Pointer(&y[:count][0]), bytes: count * sizeOf[T]()}
	*(*T)(unsafe.Pointer(&args.number)) = number
	kernel(withoutEscape(&args))
	return *(*T)(unsafe.Pointer(&args.number)), count
}

// withoutEscape returns p. No kernel keeps its arguments, but the compiler cannot know that of a function value,
// and would allocate them if it could follow the pointer.
//
//go:nosplit
//go:nocheckptr
func withoutEscape(p *sliceArgs) *sliceArgs {
	address := uintptr(unsafe.Pointer(p))
	return *(**sliceArgs)(unsafe.Pointer(&address))
}

func slicesOf[T Float](p *sliceArgs) (x, y []T, number *T) {
	count := p.bytes / sizeOf[T]()
	return slice[T](p.x, 0, count), slice[T](p.y, 0, count), (*T)(unsafe.Pointer(&p.number))
}

func innerProductTwin[T Float](p *sliceArgs) {
	x, y, result := slicesOf[T](p)
	var s0, s1, s2, s3 T
	for i := 0; i < len(x); i += 4 {
		s0, s1, s2, s3 = s0+x[i]*y[i], s1+x[i+1]*y[i+1], s2+x[i+2]*y[i+2], s3+x[i+3]*y[i+3]
	}
	*result = s0 + s1 + s2 + s3
}

func squaredDistanceTwin[T Float](p *sliceArgs) {
	x, y, result := slicesOf[T](p)
	var sum T
	for i, value := range x {
		sum += (value - y[i]) * (value - y[i])
	}
	*result = sum
}

func addScaledTwin[T Float](p *sliceArgs) {
	x, y, factor := slicesOf[T](p)
	for i, value := range x {
		y[i] += *factor * value
	}
}
