package export

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// source writes program text. Its Flush returns the first error.
type source struct{ *bufio.Writer }

func newSource(w io.Writer) source { return source{bufio.NewWriter(w)} }

func (s source) line(format string, args ...any) { _, _ = fmt.Fprintf(s, format+"\n", args...) }

// numbers writes a few numbers to a line, and puts between the lines what the language needs there.
func (s source) numbers(numbers []float64, infinity, nan, between string) {
	const perLine = 6
	var line []byte
	for chunk := range slices.Chunk(numbers, perLine) {
		if len(line) > 0 {
			line = append(line[:0], between...)
		}
		for i, x := range chunk {
			if i > 0 {
				line = append(line, ", "...)
			}
			switch {
			case math.IsNaN(x):
				line = append(line, nan...)
			case math.IsInf(x, 1):
				line = append(line, infinity...)
			case math.IsInf(x, -1):
				line = append(line, "-"+infinity...)
			default:
				line = strconv.AppendFloat(line, x, 'g', -1, 64)
			}
		}
		_, _ = s.Write(line)
	}
}

// quoted spells each text with the language's quote, and joins them.
func quoted(texts []string, quote func(string) string) string {
	spelled := make([]string, len(texts))
	for i, text := range texts {
		spelled[i] = quote(text)
	}
	return strings.Join(spelled, ", ")
}

func (p *program) inputNames() []string {
	names := make([]string, len(p.inputs))
	for i, input := range p.inputs {
		names[i] = input.Name
	}
	return names
}

// remark makes text safe inside a comment of either language.
func remark(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`*/\?`, r) {
			return '_'
		}
		return r
	}, text)
}
