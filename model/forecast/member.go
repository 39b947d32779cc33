package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// So many of the latest steps are enough for the linear fit.
const linearRows = 10_000

// member forecasts by one recipe. With z the transformed series less any seasonal profile, it works on
// the steady series w = (z − base·z − mean)/scale, whose next value is that of the line plus the networks' output.
type member struct {
	*view
	recipe
	base        filter
	mean, scale float64
	line        line
	rows        []int     // the steps that were learned from
	networks    *networks // nil if there are none
}

// newMember fits the linear part.
func newMember(v *view, r recipe) *member {
	m := &member{view: v, recipe: r, base: r.base(v.period()), scale: 1}
	m.standardise()
	fit := func() {
		if w := m.track(v.past).w; !r.smooth {
			m.line = fitLags(w, m.rows, m.base.depth(), v.period(), v.lags)
		} else if r.seasons == differenced {
			m.line = fitSmoothing(w, m.rows, v.period())
		} else {
			m.line = fitSmoothing(w, m.rows, 1)
		}
	}
	if fit(); slices.ContainsFunc(v.past, math.IsNaN) {
		fit() // the first fit fills the gaps better than the mean did
	}
	return m
}

// standardise finds the steps whose change is known, and their mean and deviation.
// A mean change is a trend, which goes on for ever, so it is shrunk, to nothing if it is under √2 standard errors.
func (m *member) standardise() {
	z := m.adjusted(m.past)
	var changes []float64
	for t := max(m.base.depth(), len(z)-linearRows); t < len(z); t++ {
		if change := z[t] - m.base.at(z, t); isKnown(change) {
			m.rows, changes = append(m.rows, t), append(changes, change)
		}
	}
	if len(changes) == 0 {
		if m.base.depth() == 0 {
			m.mean = carryForward(z)[len(z)-1]
		}
		return
	}
	mean, variance := stat.PopMeanVariance(changes, nil)
	switch m.mean = mean; {
	case m.change && m.seasons == differenced:
		m.mean = 0
	case m.base.depth() > 0 && mean*mean > 0:
		m.mean *= max(0, 1-2*uncertainty(changes, variance)/(mean*mean))
	}
	if scale := max(math.Sqrt(variance), 1e-9*math.Abs(mean)); scale > 1e-20/largestValue {
		m.scale = scale
	}
}

// uncertainty returns the variance of the mean of values, allowing for each one's likeness to the next.
func uncertainty(values []float64, variance float64) float64 {
	n := len(values)
	likeness := stat.Correlation(values[1:], values[:n-1], nil)
	if math.IsNaN(likeness) {
		likeness = 0
	}
	likeness = min(max(likeness, -0.9), 0.9)
	return variance / float64(n) * (1 + likeness) / (1 - likeness)
}

// season returns what the recipe subtracts at step t.
func (m *member) season(t int) (total float64) {
	for _, p := range m.profiles {
		if m.seasons == subtracted {
			total += p.at(t)
		}
	}
	return total
}

func (m *member) adjusted(transformed []float64) []float64 {
	z := slices.Clone(transformed)
	for t := range z {
		z[t] -= m.season(t)
	}
	return z
}

// track is a stretch of a member's series, with the errors e of its linear part.
type track struct{ z, w, e []float64 }

// track follows a transformed series. Each step depends only on those before it: a gap gets the linear forecast.
func (m *member) track(transformed []float64) track {
	z, w, e := m.adjusted(transformed), make([]float64, len(transformed)), make([]float64, len(transformed))
	for t := range z {
		switch early := t < m.base.depth(); {
		case early && !isKnown(z[t]):
			z[t] = z[t-1]
		case early:
		case isKnown(z[t]):
			w[t] = (z[t] - m.base.at(z, t) - m.mean) / m.scale
			e[t] = w[t] - m.line.at(w, e, t)
		default:
			m.extend(track{z, w, e}, t, 0)
		}
	}
	return track{z, w, e}
}

// window copies the depth steps before an origin, with room for so many more.
func (k track) window(origin, depth, room int) track {
	cut := func(series []float64) []float64 {
		padded := make([]float64, depth+room)
		copy(padded[max(0, depth-origin):depth], latest(series[:origin], depth))
		return padded
	}
	return track{cut(k.z), cut(k.w), cut(k.e)}
}

// extend forecasts step t, given the networks' forecast of the linear part's error.
func (m *member) extend(k track, t int, miss float64) {
	k.w[t], k.e[t] = m.line.at(k.w, k.e, t)+miss, miss
	k.z[t] = m.base.at(k.z, t) + m.mean + m.scale*k.w[t]
}

// forecast continues a track from each origin, with each forecast fed back in as a lag.
// The origins go through the networks together.
func (m *member) forecast(ctx context.Context, known track, origins []int, horizon int, with *networks) ([][]float64, error) {
	depth := max(m.base.depth(), m.line.lagged.depth(), m.line.errors.depth(), with.depth())
	tracks, paths := make([]track, len(origins)), make([][]float64, len(origins))
	for i, origin := range origins {
		tracks[i] = known.window(origin, depth, horizon)
		paths[i] = make([]float64, horizon)
	}
	predict, err := with.predictor(tracks)
	if err != nil {
		return nil, err
	}
	for step := range horizon {
		misses, err := predict(depth + step)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for i, k := range tracks {
			m.extend(k, depth+step, misses.At(i, 0))
			paths[i][step] = m.transform.undo(k.z[depth+step] + m.season(origins[i]+step))
		}
	}
	return paths, nil
}

// growth returns how many times the variance of the linear forecast exceeds that of its first step:
// the running sum of the squared responses to one shock.
func (m *member) growth(horizon int) []float64 {
	k, growth := track{}.window(0, 0, horizon), make([]float64, horizon)
	k.z[0], k.w[0], k.e[0], growth[0] = 1, 1, 1, 1
	for t := 1; t < horizon; t++ {
		k.w[t] = m.line.at(k.w, k.e, t)
		k.z[t] = m.base.at(k.z, t) + k.w[t]
		growth[t] = growth[t-1] + k.z[t]*k.z[t]
	}
	return growth
}
