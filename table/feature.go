package table

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gnn/gnn/internal/phrase"
	"github.com/gnn/gnn/internal/stats"
	"github.com/gnn/gnn/table/internal/cycle"
	"github.com/gnn/gnn/table/internal/spell"
)

// Feature is how one column is turned into numbers.
//
// A number x is held within Lower and Upper, becomes z = (x − Offset)·Scale + Shift, and then, if SoftClip is set,
// z/√(1 + (z/SoftClip)²). An input that was constant in training has a Scale of 0, unless it is not scaled.
// A date is such a number, followed by a sine and a cosine for each of its Cycles.
// A text input becomes one number for each category: 1 for the row's own and 0 for the others.
// Any of them may end with an Indicator.
type Feature struct {
	Name string `json:"name"`
	Date bool   `json:"date,omitempty"` // the number counts the days since 1970 began
	Format

	Categories []string       `json:"categories,omitempty"` // as written; nil for a number
	Spellings  map[string]int `json:"spellings,omitempty"`  // the other texts that training had, with their categories
	// Frequencies are the fractions of the training rows in each category, and stand in for a blank input.
	// They are all 0 for an input that was mostly blank, where a blank means "none".
	Frequencies []float64 `json:"shares,omitempty"`
	Rare        int       `json:"rare,omitempty"`     // so many of the last categories share one number
	Embedded    bool      `json:"embedded,omitempty"` // the category is encoded as one index; see [Feature.Levels]
	OneHot      []string  `json:"one_hot,omitempty"`  // the 0/1 columns from which the categories are read

	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
	Shift  float64 `json:"shift"`
	Fill   float64 `json:"fill"` // stands in for a blank: the training rows' mean or, under SoftClip, their median
	Min    float64 `json:"min"`  // of the training rows, wild values aside
	Max    float64 `json:"max"`
	Blanks int     `json:"blanks,omitempty"` // the training rows that had no value

	Lower     *float64    `json:"lower,omitempty"` // bounds an input before it is scaled, or a target's predictions
	Upper     *float64    `json:"upper,omitempty"`
	Ordinary  *[2]float64 `json:"ordinary,omitempty"` // training holds a target that has wild values within this range
	SoftClip  float64     `json:"soft_clip,omitempty"`
	Cycles    []float64   `json:"cycles,omitempty"`    // periods in days
	Indicator bool        `json:"indicator,omitempty"` // a last number is 1 for a blank and otherwise 0
}

// Apply scales a number.
func (f *Feature) Apply(x float64) float64 {
	z := linear(x, f.Offset, f.Scale, f.Shift)
	if f.SoftClip != 0 {
		return z / math.Hypot(1, z/f.SoftClip)
	}
	return z
}

func linear(x, offset, scale, shift float64) float64 {
	return float64((x-offset)*scale) + shift // the conversion forbids a fused multiply-add
}

// Restore is the inverse of [Feature.Apply]. It returns a scaled number to the column's own units.
func (f *Feature) Restore(scaled float64) float64 {
	if f.Scale == 0 {
		return f.Offset
	}
	if f.SoftClip != 0 {
		// Nothing is clipped to SoftClip or beyond, but a centre or a prototype may move there.
		scaled = min(max(scaled, f.Apply(f.Min)), f.Apply(f.Max))
		ratio := scaled / f.SoftClip
		x := (scaled/math.Sqrt(max(0, 1-ratio*ratio))-f.Shift)/f.Scale + f.Offset
		return min(max(x, f.Min), f.Max)
	}
	return (scaled-f.Shift)/f.Scale + f.Offset
}

// Limit holds a value in the column's own units within Lower and Upper.
// A target's prediction is Limit(Restore(output)).
func (f *Feature) Limit(x float64) float64 {
	if f.Lower != nil && x < *f.Lower {
		return *f.Lower
	}
	if f.Upper != nil && x > *f.Upper {
		return *f.Upper
	}
	return x
}

// Width returns how many numbers the feature is encoded as.
func (f *Feature) Width() int {
	width := 1 + 2*len(f.Cycles)
	if f.Categories != nil && !f.Embedded {
		width = f.Levels()
	}
	if f.Indicator {
		width++
	}
	return width
}

// Levels returns how many cases of a text input the network can tell apart, and 0 for a number.
// Each common category is a level, and the rare ones share the last.
// An Embedded input is encoded as its level, from 0, and has that last level for blanks too.
func (f *Feature) Levels() int {
	if f.Rare > 0 || f.Embedded {
		return f.common() + 1
	}
	return len(f.Categories)
}

// common returns the number of categories that have a level of their own.
func (f *Feature) common() int { return len(f.Categories) - f.Rare }

// encodedNames returns a name for each of the numbers that the feature is encoded as.
func (f *Feature) encodedNames() (names []string) {
	if f.Categories == nil || f.Embedded {
		names = append(names, f.Name)
	} else {
		for _, category := range f.Categories[:f.common()] {
			names = append(names, f.Name+"="+category)
		}
		if f.Rare > 0 {
			names = append(names, fmt.Sprintf("%s=(%d rare)", f.Name, f.Rare))
		}
	}
	for _, period := range f.Cycles {
		name := cycle.Name(period)
		names = append(names, f.Name+": sin "+name, f.Name+": cos "+name)
	}
	if f.Indicator {
		names = append(names, f.Name+" is blank")
	}
	return names
}

func (f *Feature) kind() Kind {
	switch {
	case f.Categories != nil:
		return Text
	case f.Date:
		return Date
	}
	return Number
}

// valid reports whether the feature can be computed with.
func (f *Feature) valid() bool {
	if f.Categories != nil {
		return f.Format.valid() && f.validScale() && f.validCategories()
	}
	hasCategoryFields := len(f.Frequencies)+len(f.Spellings)+len(f.OneHot) > 0 || f.Rare != 0 || f.Embedded
	return f.Format.valid() && f.validScale() && !hasCategoryFields
}

func (f *Feature) validScale() bool {
	for _, x := range []float64{f.Fill, f.Min, f.Max} {
		if !stats.IsFinite(f.Apply(x)) {
			return false
		}
	}
	if slices.ContainsFunc(f.Cycles, func(period float64) bool { return cycle.Name(period) == "" }) {
		return false
	}
	boundsCross := f.Lower != nil && f.Upper != nil && *f.Lower > *f.Upper ||
		f.Ordinary != nil && f.Ordinary[0] > f.Ordinary[1]
	hasRange := f.Min <= f.Max && stats.IsFinite(f.Max-f.Min)
	return hasRange && f.Scale >= 0 && f.Blanks >= 0 && f.SoftClip >= 0 && !boundsCross
}

func (f *Feature) validCategories() bool {
	n := len(f.Categories)
	for _, frequency := range f.Frequencies {
		if !(frequency >= 0 && frequency <= 1) {
			return false
		}
	}
	for _, k := range f.Spellings {
		if k < 0 || k >= n {
			return false
		}
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(f.Categories))))
	return n > 0 && distinct == n && len(f.Frequencies) == n && f.Rare >= 0 && f.Rare <= n && len(f.Cycles) == 0
}

// format spells one of the feature's values for a message.
func (f *Feature) format(x float64) string {
	if f.Date {
		return spell.Time(x).Format(time.DateOnly)
	}
	return phrase.Number(x)
}
