package main

import (
	"strings"
	"testing"

	"github.com/gnn/gnn/model/forecast"
)

func TestForecastAsJSONAndCSV(t *testing.T) {
	inSamples(t)
	const line = "forecast airline.csv --horizon 13 --method linear"
	result := succeedJSON[forecast.Result](t, line+" -o next.csv")
	if len(result.Forecast) != 13 || result.Forecast[12].Time != "1962-01" || !result.Skill {
		t.Errorf("got %+v", result)
	}
	csv := contents(t, "next.csv")
	if !strings.HasPrefix(csv, "month,passengers,lower,upper\n1961-01,4") || csv != succeed(t, line+" -o -") {
		t.Errorf("next.csv holds:\n%s", csv)
	}
	if got := call(t, "", line+" -o airline.csv"); got.status == 0 || !strings.HasPrefix(contents(t, "airline.csv"), "month,passengers\n") {
		t.Errorf("the data were overwritten: %+v", got)
	}
}

func TestForecastSaysWhenItHasNoSkillAndNamesGaps(t *testing.T) {
	got := call(t, "year,level\n2001,5\n2002,6\n2003,4\n2005,5\n2006,7\n2007,6\n2008,4\n2009,5\n", "forecast - --horizon 1")
	for _, want := range []string{"No skill", "last value", "mean", "2010"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("no %q in:\n%s", want, got.stdout)
		}
	}
	if got.status != 0 || !strings.Contains(got.stderr, "2004") {
		t.Errorf("status %d: %s", got.status, got.stderr)
	}
}

func TestForecastShowsTheDigitsThatChangeAtAHighLevel(t *testing.T) {
	series := "level\n"
	for _, last := range "31415926535" {
		series += "100000000000" + string(last) + "\n"
	}
	if got := call(t, series, "forecast - --horizon 1"); !strings.Contains(got.stdout, " 100000000000") {
		t.Errorf("got %+v", got)
	}
}
