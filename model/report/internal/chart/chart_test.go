package chart

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gnn/gnn/layers"
)

func apart(a, b vg.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }

func TestHexagonsAreRegular(t *testing.T) {
	p := Map{Grid: layers.Grid{Cols: 7, Rows: 11, Hex: true}}.plane(390)
	corners := p.patch(9, 1)
	for i, corner := range corners {
		if side, radius := apart(corner, corners[(i+1)%6]), apart(corner, p.centre(9)); math.Abs(side-radius) > 1e-9 {
			t.Errorf("side %d is %v long, and the radius %v", i, side, radius)
		}
	}
}

// Each neighbour has a side of its own, which is a true side of the unit's patch, on a torus too.
func TestBordersRunAlongTheSides(t *testing.T) {
	for _, grid := range []layers.Grid{
		{Cols: 3, Rows: 3, Hex: true}, {Cols: 11, Rows: 7, Hex: true}, {Cols: 6, Rows: 6, Hex: true, Torus: true},
		{Cols: 4, Rows: 3}, {Cols: 4, Rows: 3, Torus: true},
	} {
		p := Map{Grid: grid}.plane(390)
		for unit := range grid.Units() {
			corners, taken := p.patch(unit, 1), map[int]bool{}
			corner := func(at vg.Point) int {
				return slices.IndexFunc(corners, func(c vg.Point) bool { return apart(c, at) < 1e-9 })
			}
			for _, neighbour := range grid.Neighbours(unit) {
				from, to := p.side(unit, neighbour)
				if i := corner(from); i < 0 || corner(to) != (i+1)%len(corners) || taken[i] {
					t.Fatalf("%+v: the border of %d and %d runs from corner %d to %d", grid, unit, neighbour, i, corner(to))
				}
				taken[corner(from)] = true
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values span
		want   string
	}{
		{Axis{}, span{0, 1}, "0 0.2 0.4 0.6 0.8 1.0"},
		{Axis{}, span{1e6 + 0.1, 1e6 + 0.3}, "1000000.1 1000000.2 1000000.3"},
		{Axis{}, span{-3e-17, 3e-17}, "−2e−17 0 2e−17"},
		{Axis{Whole: true}, span{1, 3}, "1 2 3"},
		{Axis{Log: true}, span{1e-4, 1}, "0.0001 0.001 0.01 0.1 1"},
		{Axis{Log: true}, span{0, 100}, "0 20 40 60 80 100"},
		{Axis{}, emptySpan(), "−1.0 −0.5 0 0.5 1.0"},
	} {
		var labels []string
		axis := plot.New().X
		c.axis.apply(&axis, c.values, 300, widthOf)
		for _, tick := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v has the ticks %s, want %s", c.values, got, c.want)
		}
	}
}

func TestEndsOfAScale(t *testing.T) {
	for want, s := range map[string]Scale{"0 1": {Low: 2.269e-11, High: 1}, "−2 2": {Low: -2, High: 2}, "1e−09 3e−09": {Low: 1e-9, High: 3e-9}} {
		if got := s.spell(s.Low) + " " + s.spell(s.High); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLongNamesKeepBothEnds(t *testing.T) {
	for _, name := range []string{"A" + strings.Repeat("word ", 500) + "Z", "A" + strings.Repeat("北京", 20) + "\nZ"} {
		if got := fit(name, 100); widthOf(got) > 100 || !strings.HasPrefix(got, "A") || !strings.HasSuffix(got, "Z") || strings.Contains(got, "\n") {
			t.Errorf("%.9s is cut to %q", name, got)
		}
	}
}

func TestPNGRefusesALetterThatNoFontHas(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	const unassigned = "\U0004FFF0"
	if err := PNG(new(strings.Builder), Bars{Bars: []Bar{{Name: unassigned}}}, 200); err == nil || !strings.Contains(err.Error(), "SVG") {
		t.Errorf("the error is %v", err)
	}
}
