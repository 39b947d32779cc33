package cells

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestDecimalsComeBackExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var v Vector
		var texts []string
		for range 3 {
			var chunk []Cell
			size, places := math.Pow10(r.IntN(12)-2), r.IntN(12)
			for range r.IntN(20) {
				text := strconv.FormatFloat(r.NormFloat64()*size, 'f', places+r.IntN(2), 64)
				if cell, ok := Parse(text, '.'); ok && len(text) <= MaxDigits {
					chunk, texts = append(chunk, cell), append(texts, text)
				}
			}
			v.Append(Pack(chunk, Words{}))
		}
		texts = texts[:r.IntN(len(texts)+1)]
		v.Truncate(len(texts))
		if len(texts) > 0 {
			row := r.IntN(len(texts))
			v.Delete([]int{row})
			texts = slices.Delete(texts, row, row+1)
		}
		if v.Len() != len(texts) {
			t.Fatalf("%d rows are left, want %d", v.Len(), len(texts))
		}
		wantLow, wantHigh := math.Inf(1), math.Inf(-1)
		for row := range texts {
			wantLow, wantHigh = min(wantLow, v.Value(row)), max(wantHigh, v.Value(row))
		}
		low, high := math.Inf(1), math.Inf(-1)
		for _, x := range v.Extremes() {
			low, high = min(low, x), max(high, x)
		}
		if low != wantLow || high != wantHigh {
			t.Fatalf("the range is %v to %v, want %v to %v", low, high, wantLow, wantHigh)
		}
		for row, text := range texts {
			if want, _ := strconv.ParseFloat(text, 64); v.Value(row) != want || v.Text(row) != text {
				t.Fatalf("%s came back as %v, spelled %s", text, v.Value(row), v.Text(row))
			}
		}
	}
}

func TestCellsTakeFewBytes(t *testing.T) {
	for texts, want := range map[[2]string]int{
		{"0", "255"}: 1, {"0.001", "0.255"}: 1, {"61.6", "636.11"}: 4, {"-3", "9.5"}: 2, {"0.2479213", "0.031800218"}: 4,
	} {
		a, _ := Parse(texts[0], '.')
		b, _ := Parse(texts[1], '.')
		if c := Pack([]Cell{a, b, a + 1<<tagBits}, Words{}); int(c.width) != want {
			t.Errorf("%q take %d bytes each, want %d", texts, c.width, want)
		}
	}
}
