package forecast

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	longestUnknownPeriod = 400
	searchedValues       = 4000 // the latest, in which an unknown period is looked for
	profileCycles        = 60   // the latest, from which the seasons are learned

	// The chance of finding seasons where there are none.
	calendarChance, searchChance = 0.02, 0.002
)

// periods returns the lengths of the cycles in values, which have no gaps: the one that was asked for,
// or those of the calendar that show, or else any that is unmistakable.
func (j *job) periods(values []float64) (found []int) {
	if j.Period > 0 {
		if j.Period > 1 && len(values) > j.Period+2 {
			found = []int{j.Period}
		}
		return found
	}
	for _, period := range j.axis.periods {
		if period < 2 || 2*period > len(values) {
			continue
		}
		if chance, _ := seasonality(latest(values, profileCycles*period), period); chance < calendarChance || smoothSeasons(values, period) {
			found, values = append(found, period), newProfile(values, period).subtract(values)
		}
	}
	if found == nil && !j.axis.yearly {
		return searchPeriod(latest(values, searchedValues))
	}
	return found
}

func latest[T any](values []T, most int) []T { return values[max(0, len(values)-most):] }

// smoothSeasons finds a long, gentle cycle, such as a year of days, which is lost among the many means
// of [seasonality]: its shape must be alike from one cycle to the next.
func smoothSeasons(values []float64, period int) bool {
	const longPeriod, parts = 36, 12
	if period < longPeriod {
		return false
	}
	values = latest(values, min(len(values)/period, profileCycles)*period)
	means := make([]float64, len(values)/period*parts)
	for i := range means {
		means[i] = stat.Mean(values[i*period/parts:(i+1)*period/parts], nil)
	}
	chance, _ := seasonality(means, parts)
	return chance < calendarChance/2
}

func searchPeriod(values []float64) (found []int) {
	longest, best := min(len(values)/3, longestUnknownPeriod), 0.0
	for period := 2; period <= longest; period++ {
		if chance, gain := seasonality(values, period); chance < searchChance/float64(longest) && gain > best {
			found, best = []int{period}, gain
		}
	}
	return found
}

// seasonality tests whether a mean for each step of the period improves the regression of each value on
// the one before and on time. It returns the chance of that F ratio without seasons, and the gain in a
// criterion like Akaike's, by which periods are compared.
func seasonality(values []float64, period int) (chance, gain float64) {
	plain, seasonal := leftOver(values, 1), leftOver(values, period)
	n, added := float64(len(values)-1), float64(period-1)
	free, exact := n-added-3, 1e-12*n*stat.Variance(values, nil)
	if free < 2 || plain <= exact || seasonal >= plain {
		return 1, 0
	}
	seasonal = max(seasonal, exact)
	ratio := (plain - seasonal) / added / (seasonal / free)
	return distuv.F{D1: added, D2: free}.Survival(ratio), n*math.Log(plain/seasonal) - 3*added*n/free
}

// leftOver returns the sum of squares that the regression of [seasonality] leaves.
func leftOver(values []float64, period int) float64 {
	var yy, yx, yt, xx, xt, tt float64
	for phase := 1; phase <= period; phase++ {
		var count, meanY, meanX float64
		for i := phase; i < len(values); i += period {
			count, meanY, meanX = count+1, meanY+values[i], meanX+values[i-1]
		}
		meanY, meanX = meanY/count, meanX/count
		for i, t := phase, -(count-1)/2; i < len(values); i, t = i+period, t+1 {
			y, x := values[i]-meanY, values[i-1]-meanX
			yy, yx, yt, xx, xt, tt = yy+y*y, yx+y*x, yt+y*t, xx+x*x, xt+x*t, tt+t*t
		}
	}
	const tiny = 1e-300
	tt = max(tt, tiny)
	yy, yx, xx = yy-yt/tt*yt, yx-yt/tt*xt, xx*(1+1e-14)-xt/tt*xt
	return max(0, yy-yx/max(xx, tiny)*yx)
}

// profile is how far each step of a cycle lies from the level. Step 0 is that of the series' first value.
type profile []float64

// newProfile averages the values' departures from their moving mean, the later cycles counting for more.
func newProfile(values []float64, period int) profile {
	const fade = 0.95
	from := max(0, len(values)-profileCycles*period)
	sums := floats.CumSum(make([]float64, len(values)-from+1), append([]float64{0}, values[from:]...))
	level := func(start int) float64 {
		start = min(max(start-from, 0), len(sums)-1-period)
		return (sums[start+period] - sums[start]) / float64(period)
	}
	// Near the ends the window cannot be centred, so the level there follows the overall slope.
	slope := (level(len(values)) - level(0)) / float64(max(1, len(sums)-1-period))
	centred := func(start int) float64 {
		return level(start) + slope*float64(start-min(max(start, from), len(values)-period))
	}
	p, noise := make(profile, period), 0.0
	for last := len(values) - period; last < len(values); last++ {
		var departures, weights []float64
		for t, weight := last, 1.0; t >= from; t, weight = t-period, weight*fade {
			departures = append(departures, values[t]-(centred(t-period/2)+centred(t-(period-1)/2))/2)
			weights = append(weights, weight)
		}
		mean, variance := stat.PopMeanVariance(departures, weights)
		p[last%period] = mean
		if cycles := math.Pow(floats.Sum(weights), 2) / floats.Dot(weights, weights); cycles > 1 {
			noise += variance / (cycles - 1)
		}
	}
	p.denoise(noise)
	return p
}

// denoise shrinks each harmonic by the share of its power that noise explains, and removes the mean.
func (p profile) denoise(noise float64) {
	fft := fourier.NewFFT(len(p))
	harmonics := fft.Coefficients(nil, p)
	harmonics[0] = 0
	for i, harmonic := range harmonics {
		if power := math.Pow(cmplx.Abs(harmonic), 2); power > 0 {
			harmonics[i] *= complex(max(0, 1-noise/power)/float64(len(p)), 0)
		}
	}
	fft.Sequence(p, harmonics)
}

func (p profile) at(t int) float64 { return p[t%len(p)] }

func (p profile) subtract(values []float64) []float64 {
	rest := slices.Clone(values)
	for t := range rest {
		rest[t] -= p.at(t)
	}
	return rest
}
