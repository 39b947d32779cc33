package cells

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkParse compares a cell with what strconv reads, and a run of cells with each by itself.
func checkParse(t *testing.T, line string) {
	t.Helper()
	texts := strings.Split(line, ";")
	row := make([]Cell, len(texts))
	count, end := ParseRun(line, ';', []byte(strings.Repeat(".", len(texts))), row, 1)
	for i, text := range texts {
		cell, ok := Parse(text, '.')
		if !ok {
			if count != i || i > 0 && end != len(strings.Join(texts[:i], ";")) {
				t.Fatalf("%q: the run has %d cells and ends at %d, want %d cells", line, count, end, i)
			}
			return
		}
		want, err := strconv.ParseFloat(text, 64)
		if err != nil || math.Float64bits(cell.number()) != math.Float64bits(want) || row[i] != cell {
			t.Fatalf("%q is read as %v, and in a run as %v, want %v", text, cell.number(), row[i].number(), want)
		}
		if cell >= boxed && cell.text('.') != text {
			t.Fatalf("%q comes back as %q", text, cell.text('.'))
		}
	}
	if count != len(texts) || end != len(line) {
		t.Fatalf("%q: the run has %d cells and ends at %d", line, count, end)
	}
}

func TestLongNumbersAreRoundedAsStrconvRoundsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		x := r.NormFloat64() * math.Pow10(r.IntN(40)-25)
		tie := (uint64(1)<<53 + r.Uint64N(1<<53)) | 1 // half way between two float64s
		for _, text := range []string{
			fmt.Sprintf("%.18e", x), fmt.Sprintf("%.*e", r.IntN(25), x), fmt.Sprintf("%.*f", 14+r.IntN(12), x),
			fmt.Sprintf("%d.0", tie), fmt.Sprintf("%d.5", tie/2), fmt.Sprintf("%d.251", tie/4), fmt.Sprintf("%d.25", tie/4),
		} {
			if _, ok := Parse(text, '.'); !ok {
				t.Fatalf("%q is not read", text)
			}
			checkParse(t, fmt.Sprint(r.IntN(300), ";", text, ";", r.IntN(1e9)))
		}
	}
}

func TestARunReadsEachCellAsItIsReadAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	digits := func() string { return fmt.Sprintf("%010d", r.IntN(1e10)/(1+r.IntN(2)*1e9))[:r.IntN(11)] }
	for range 20_000 {
		text := []string{"", "-"}[r.IntN(2)] + digits() + []string{"", ".", ".", "e-", "x"}[r.IntN(5)] + digits()
		checkParse(t, text+";1234567890;1234567890")
	}
}

func TestSpellingsThatMustBeKeptAreNotParsed(t *testing.T) {
	for _, text := range []string{
		"", "-", "007", "00", "+1", ".5", "5.", "-0", "-0.0", "1e5", "12E3", "1e+", "1e+999", "2020-01", "12345678901234",
	} {
		if _, ok := Parse(text, '.'); ok {
			t.Errorf("%q is parsed", text)
		}
		checkParse(t, "1;"+text+";2;3;4;5;6")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0;255;-1.50;12345678;0.00012345678901234567;-1.234567890123456789e-05;1E+22;007")
	f.Fuzz(func(t *testing.T, text string) {
		line, _, _ := strings.Cut(text, "\n")
		checkParse(t, line)
	})
}
