package forecast

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Coverage is the share of outcomes that an interval is meant to hold.
const Coverage = 0.9

// halfWidths returns the half width of a forecaster's interval at each step, under a transform.
//
// The variance is that of the backtest's errors one step ahead, times the growth that theory gives.
// Errors further ahead overlap, so there are few to go on: they correct it as far as their number allows,
// and the last correction holds beyond the backtest's reach. The width never shrinks.
func (b *backtest) halfWidths(name Forecaster, f transform, growth []float64) []float64 {
	const trust = 8 // in theory, as a number of independent errors
	next := b.misses(name, 0, f)
	widths := make([]float64, len(growth))
	if len(next) == 0 || meanSquare(next) == 0 {
		return widths
	}
	first, correction, widest := meanSquare(next), 1.0, 0.0
	quantile := distuv.StudentsT{Sigma: 1, Nu: float64(len(next))}.Quantile((1 + Coverage) / 2)
	for step := range widths {
		if misses := b.misses(name, step, f); b.independent(len(misses), step+1) >= 1 {
			seen := b.independent(len(misses), step+1)
			correction = (seen*meanSquare(misses)/(first*growth[step]) + trust) / (seen + trust)
		}
		widest = max(widest, quantile*math.Sqrt(first*growth[step]*correction))
		widths[step] = widest
	}
	return widths
}
