package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// filter is a weighted sum of earlier values.
type filter struct {
	lags    []int
	weights []float64
}

func (f filter) depth() int { return slices.Max(append([]int{0}, f.lags...)) }

// at returns the sum for step t. Values before the first count as 0.
func (f filter) at(values []float64, t int) (sum float64) {
	for i, lag := range f.lags {
		if lag <= t {
			sum += f.weights[i] * values[t-lag]
		}
	}
	return sum
}

// explodes reports whether the response to one shock grows without end.
func (f filter) explodes() bool {
	response := make([]float64, 200+20*f.depth())
	response[0] = 1
	for t := 1; t < len(response); t++ {
		response[t] = f.at(response, t)
	}
	early, late := floats.Norm(response[:len(response)/2], 2), floats.Norm(response[len(response)/2:], 2)
	return !(late <= 1.1*early) || math.IsInf(early, 0)
}

// line is a linear forecast of a steady series from its own past, or from the line's earlier errors.
type line struct {
	lagged, errors filter
	deviation      float64 // of the errors
}

func (l line) at(w, e []float64, t int) float64 { return l.lagged.at(w, t) + l.errors.at(e, t) }

// fitSmoothing finds the θ and Θ that make the errors e smallest in w = (1 − θB)(1 − ΘBᵐ)e, where B steps back
// and m is the period. On changes that is exponential smoothing, and with seasons Box and Jenkins's airline model.
func fitSmoothing(w []float64, rows []int, period int) line {
	if len(rows) == 0 {
		return line{deviation: 1}
	}
	best, e := line{deviation: math.Inf(1)}, make([]float64, len(w))
	try := func(errors filter) {
		sum := 0.0
		for _, t := range rows {
			e[t] = w[t] - errors.at(e, t)
			sum += e[t] * e[t]
		}
		if deviation := math.Sqrt(sum / float64(len(rows))); deviation < best.deviation {
			best = line{errors: errors, deviation: deviation}
		}
	}
	for _, theta := range []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95} {
		if period == 1 {
			try(filter{[]int{1}, []float64{-theta}})
			continue
		}
		for _, seasonal := range []float64{0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9} {
			try(filter{[]int{1, period, period + 1}, []float64{-theta, -seasonal, theta * seasonal}})
		}
	}
	return best
}

const (
	mostRecentLags = 26
	rowsPerLag     = 8
	ridge          = 1e-9 // for each row: only enough to settle lags that repeat one another
)

// fitLags fits w at the rows, which start at step first or later. Unless it is given lags, it takes the
// latest few and those whole periods back, as many of each as Akaike's corrected criterion favours.
func fitLags(w []float64, rows []int, first, period int, lags []int) line {
	best := line{deviation: 1}
	recent, seasonalSets := lags, [][]int{nil}
	if lags == nil {
		recent = upTo(min(mostRecentLags, len(rows)/rowsPerLag))
		seasonalSets = seasonalLags(period, len(rows))
	}
	// Leave out the rows whose recent lags lie before the start, but no more than half.
	skipped, _ := slices.BinarySearch(rows, first+filter{lags: recent}.depth())
	rows = rows[min(skipped, len(rows)/2):]
	if len(rows) == 0 {
		return best
	}
	products, n, lowest := newLagProducts(w, rows), float64(len(rows)), math.Inf(1)
	for _, seasonal := range seasonalSets {
		tried := slices.Concat(seasonal, slices.DeleteFunc(slices.Clone(recent), func(lag int) bool { return slices.Contains(seasonal, lag) }))
		fits := products.regress(tried)
		for count := max(len(seasonal), len(lags)); count <= len(tried); count++ {
			variance, k := max(fits.leftOver(count)/n, 1e-7), float64(count)
			if score := n*math.Log(variance) + 2*k*n/max(n-k-2, 0.1); score < lowest {
				lowest, best = score, line{lagged: filter{tried[:count], fits.weights(count)}, deviation: math.Sqrt(variance * n / max(n-k, 1))}
			}
		}
	}
	best.lagged.damp()
	return best
}

// seasonalLags lists the choices of lags whole periods back, with and without the step before each.
func seasonalLags(period, rows int) [][]int {
	const mostPeriods = 3
	sets := [][]int{nil}
	var whole, both []int
	for lag := period; period > 1 && lag <= min(mostPeriods*period, rows/2); lag += period {
		whole, both = append(whole, lag), append(both, lag, lag+1)
		sets = append(sets, slices.Clone(whole), slices.Clone(both))
	}
	return sets
}

// damp pulls the roots of an explosive fit inside the unit circle.
func (f filter) damp() {
	for factor := 0.999; f.explodes() && factor > 0; factor *= factor {
		for i, lag := range f.lags {
			f.weights[i] *= math.Pow(factor, float64(lag))
		}
	}
}

// lagProducts remembers the inner products of lagged copies of a series.
type lagProducts struct {
	w       []float64
	rows    []int
	columns map[int][]float64
	known   map[[2]int]float64
}

func newLagProducts(w []float64, rows []int) *lagProducts {
	return &lagProducts{w, rows, map[int][]float64{}, map[[2]int]float64{}}
}

func (p *lagProducts) column(lag int) []float64 {
	if p.columns[lag] == nil {
		column := make([]float64, len(p.rows))
		for i, t := range p.rows {
			column[i] = lagged(p.w, t, lag)
		}
		p.columns[lag] = column
	}
	return p.columns[lag]
}

func lagged(w []float64, t, lag int) float64 {
	if lag > t {
		return 0
	}
	return w[t-lag]
}

func (p *lagProducts) of(a, b int) float64 {
	pair := [2]int{min(a, b), max(a, b)}
	product, found := p.known[pair]
	if !found {
		product = floats.Dot(p.column(a), p.column(b))
		p.known[pair] = product
	}
	return product
}

// nestedFits is the Cholesky factor of the products of some lags and then lag 0.
// It holds the least-squares fit on each leading run of those lags.
type nestedFits blas64.Triangular

func (p *lagProducts) regress(lags []int) nestedFits {
	lags = append(slices.Clone(lags), 0)
	size := len(lags)
	for lift := ridge * float64(len(p.rows)); ; lift *= 100 {
		products := blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: make([]float64, size*size)}
		for i, a := range lags {
			for j := i; j < size; j++ {
				products.Data[i*size+j] = p.of(a, lags[j])
			}
			products.Data[i*size+i] += lift
		}
		if factor, ok := lapack64.Potrf(products); ok || math.IsInf(lift, 1) {
			return nestedFits(factor)
		}
	}
}

func (f nestedFits) target(i int) float64 { return f.Data[i*f.Stride+f.N-1] }

// leftOver returns the sum of squared errors on the first count lags.
func (f nestedFits) leftOver(count int) (sum float64) {
	for i := count; i < f.N; i++ {
		sum += f.target(i) * f.target(i)
	}
	return sum
}

func (f nestedFits) weights(count int) []float64 {
	weights := make([]float64, count)
	for i := range weights {
		weights[i] = f.target(i)
	}
	f.N = count
	blas64.Trsv(blas.NoTrans, blas64.Triangular(f), blas64.Vector{N: count, Inc: 1, Data: weights})
	return weights
}
