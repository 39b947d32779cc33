package forecast

// seasonal is a way to deal with the seasons.
type seasonal int

const (
	kept        seasonal = iota // left for the lags to follow
	subtracted                  // as a profile
	differenced                 // by taking the change since a period ago
)

// recipe is a way to bring a series to a steady level, and to fit a line to that.
type recipe struct {
	seasons seasonal
	change  bool // learn the change from one step to the next
	smooth  bool // weigh all the lags by exponential smoothing, in place of choosing a few
}

var recipes = []recipe{
	{kept, false, false}, {kept, true, false}, {kept, true, true},
	{subtracted, false, false}, {subtracted, true, false}, {subtracted, true, true},
	{differenced, false, false}, {differenced, true, false}, {differenced, true, true},
}

// within returns the recipe that r comes to in a view, which may have no seasons, too few, or lags of the user's choice.
func (r recipe) within(v *view) recipe {
	switch {
	case v.period() == 1:
		r.seasons = kept
	case r.seasons == differenced && len(v.past) < v.period()+MinValues:
		r.seasons = subtracted
	}
	r.smooth = r.smooth && v.lags == nil
	return r
}

// base returns the part of each value that the recipe differences away.
func (r recipe) base(period int) filter {
	switch {
	case r.seasons == differenced && r.change:
		return filter{[]int{1, period, period + 1}, []float64{1, 1, -1}}
	case r.seasons == differenced:
		return filter{[]int{period}, []float64{1}}
	case r.change:
		return filter{[]int{1}, []float64{1}}
	}
	return filter{}
}

func (r recipe) String() string {
	text := "levels"
	if r.change {
		text = "changes"
	}
	return text + [...]string{"", " less the seasonal pattern", " less those a period before"}[r.seasons]
}
