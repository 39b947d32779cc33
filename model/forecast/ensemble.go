package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/gnn/gnn/model"
)

// Each recipe gives two candidates: 2i is its linear fit alone, and 2i+1 has the networks too.
var candidates = 2 * len(recipes)

// So many recipes get networks in each round.
const withNetworks = 2

// round is one fit of every recipe, and its forecasts from some origins.
type round struct {
	*view
	members []*member
	paths   [][][]float64 // by candidate, origin and step
}

// fitRound learns from the values before the first origin. Only the recipes that have done best so far get networks.
func (j *job) fitRound(ctx context.Context, origins []int, horizon int, weights []float64) (*round, error) {
	past := j.values[:origins[0]]
	periods := j.periods(carryForward(past))
	f := chooseTransform(past, periods)
	r := &round{view: newView(past, f, periods, j.Lags), members: make([]*member, len(recipes)), paths: make([][][]float64, candidates)}
	transformed := f.applyAll(j.values[:origins[len(origins)-1]])

	var group errgroup.Group
	group.SetLimit(cmp.Or(j.Threads, runtime.GOMAXPROCS(0)))
	for rank, i := range r.ranking(weights) {
		group.Go(func() (err error) {
			m := newMember(r.view, recipes[i])
			if rank < withNetworks && j.Method != "linear" {
				random := model.Options{Seed: j.Seed}.Random(fmt.Sprint("forecast ", len(past), i))
				if m.networks, err = j.fitNetworks(ctx, m, random); err != nil {
					return err
				}
			}
			r.members[i] = m
			known := m.track(transformed)
			r.paths[2*i], err = m.forecast(ctx, known, origins, horizon, nil)
			if r.paths[2*i+1] = r.paths[2*i]; err == nil && m.networks != nil {
				r.paths[2*i+1], err = m.forecast(ctx, known, origins, horizon, m.networks)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range recipes {
		same := r.standIn(i)
		r.members[i], r.paths[2*i], r.paths[2*i+1] = r.members[same], r.paths[2*same], r.paths[2*same+1]
	}
	return r, nil
}

// standIn returns the recipe that does the work of recipe i, which differs if the seasons are too few for it.
func (r *round) standIn(i int) int { return slices.Index(recipes, recipes[i].within(r.view)) }

// ranking lists the recipes that differ in this round, by falling weight.
func (r *round) ranking(weights []float64) (order []int) {
	for i := range recipes {
		if r.standIn(i) == i {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(max(weights[2*b], weights[2*b+1]), max(weights[2*a], weights[2*a+1]))
	})
	return order
}

// average returns the weighted mean of the candidates' forecasts from one of the origins.
func (r *round) average(origin int, weights []float64) []float64 {
	mean := make([]float64, len(r.paths[0][origin]))
	for c, weight := range weights {
		floats.AddScaled(mean, weight, r.paths[c][origin])
	}
	return mean
}

// growth is the weighted mean of the members' [member.growth].
func (r *round) growth(horizon int, weights []float64) []float64 {
	mean := make([]float64, horizon)
	for i, m := range r.members {
		floats.AddScaled(mean, weights[2*i]+weights[2*i+1], m.growth(horizon))
	}
	return mean
}

// describe lists the members that have weight.
func (r *round) describe(weights []float64) (members []Member) {
	totals := make([]Member, len(recipes))
	for c, weight := range weights {
		m, total := r.members[c/2], &totals[r.standIn(c/2)]
		total.Recipe, total.Smoothed, total.Weight = m.String(), m.smooth, total.Weight+weight
		lags := append(total.Lags, m.line.lagged.lags...)
		if c%2 == 1 && m.networks != nil && weight > 0 {
			lags, total.Networks = append(lags, m.networks.lags...), total.Networks+weight
		}
		total.Lags = append([]int{}, slices.Compact(slices.Sorted(slices.Values(lags)))...)
	}
	members = slices.DeleteFunc(totals, func(m Member) bool { return m.Weight == 0 })
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(b.Weight, a.Weight) })
	return members
}

// ledger keeps the candidates' absolute errors by the step at which they become known,
// so that the weights at an origin come only from the outcomes before it.
type ledger struct {
	pending map[int][]float64
	now     int       // the errors before this step are in totals
	totals  []float64 // by candidate
}

func newLedger(start int) *ledger {
	return &ledger{pending: map[int][]float64{}, now: start, totals: make([]float64, candidates)}
}

func (l *ledger) record(t, candidate int, miss float64) {
	if l.pending[t] == nil {
		l.pending[t] = make([]float64, candidates)
	}
	l.pending[t][candidate] += math.Abs(miss)
}

// weights returns the candidates' shares at an origin, which must not precede the last one asked for.
// A share falls with a power of the candidate's error.
func (l *ledger) weights(origin int) []float64 {
	const sharpness, negligible = 4, 0.05
	for ; l.now < origin; l.now++ {
		if misses, found := l.pending[l.now]; found {
			floats.Add(l.totals, misses)
			delete(l.pending, l.now)
		}
	}
	weights, least := make([]float64, candidates), slices.Min(l.totals)
	for c, total := range l.totals {
		if total == least {
			weights[c] = 1
		} else if weight := math.Pow(least/total, sharpness); weight >= negligible {
			weights[c] = weight
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
