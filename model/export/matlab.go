package export

import (
	"fmt"
	"io"
	"strings"
)

const matlabHeader = `function [prediction, details] = %[1]s(X)
%% Exported by gnn. %[2]s
%%
%%   [prediction, details] = %[1]s(X) predicts for each row of X, which has a column for each input,
%%   in the table's units. A blank is NaN, and a category is its position in the list of categories.
%%   prediction holds numbers, or a cell array of labels, or a map's units. details holds every result.
%%
%%   about = %[1]s() gives the names of the inputs, their categories, the targets and the classes.
`

func writeMATLAB(w io.Writer, p *program) error {
	s := newSource(w)
	s.line(matlabHeader, p.name, remark(p.summary))
	s.line("about.inputs = {%s};", quoted(p.inputNames(), matlabString))
	s.line("about.categories = cell(1, %d);", len(p.inputs))
	for i, input := range p.inputs {
		if input.Categories != nil {
			s.line("about.categories{%d} = {%s};", i+1, quoted(input.Categories, matlabString))
		}
	}
	s.line("about.targets = {%s};\nabout.classes = {%s};", quoted(p.targets, matlabString), quoted(p.classes, matlabString))
	s.line("if nargin == 0\n  prediction = about;\n  return\nend")
	s.line("if ~isnumeric(X) || size(X, 2) ~= %[1]d\n  error('X must be numbers, with a row for each example and %[1]d columns');\nend\n", len(p.inputs))
	for _, v := range p.values {
		if v.op != "constant" {
			s.line("%s", matlabStatement(v))
			continue
		}
		_, _ = fmt.Fprintf(s, "%s = reshape([", v)
		s.numbers(v.elements(), "Inf", "NaN", ", ...\n  ")
		s.line("], %d, %d).';", v.cols, v.constant.Rows)
	}
	s.line("")
	for _, r := range p.results {
		s.line("details.%s = %s + zeros(size(X, 1), 1);", r.name, r.value)
	}
	if p.classes != nil {
		s.line("labels = [{''}; about.classes(:)];\nprediction = labels(details.class_index + 1);\nend")
	} else {
		s.line("prediction = details.%s;\nend", p.results[0].name)
	}
	return s.Flush()
}

func matlabStatement(v *value) string {
	if v.op == "input" {
		return fmt.Sprintf("%s = double(X);", v)
	}
	// In these formats, [1] is the result, and [2] and [3] are the arguments.
	format := map[string]string{
		"product": "%[1]s = %[2]s * %[3]s;",
		"rowsum":  "%[1]s = sum(%[2]s, 2);",
		"rowmin":  "%[1]s = min(%[2]s, [], 2);",
		"argmin":  "[~, %[1]s] = min(%[2]s, [], 2);\n%[1]s = %[1]s - 1;",
		"take":    "%[1]s = %[2]s(:, %[3]s + 1);",
		"fill":    "%[1]s = %[2]s;\nspare = %[3]s + zeros(size(%[1]s));\n%[1]s(isnan(%[1]s)) = spare(isnan(%[1]s));",
		"lookup":  "known = %[2]s >= 0 & %[2]s < size(%[3]s, 1);\n%[1]s = NaN(numel(known), size(%[3]s, 2));\n%[1]s(known, :) = %[3]s(%[2]s(known) + 1, :);",
	}[v.op]
	if v.op == "distances" {
		format = matlabDistances(v)
	}
	args := []any{v.args[0], v.args[len(v.args)-1]}
	if format == "" {
		return fmt.Sprintf("%s = %s;", v, fmt.Sprintf(elementOps[v.op].matlab, args[:len(v.args)]...))
	}
	return fmt.Sprintf(format, v, args[0], args[1])
}

func matlabDistances(v *value) string {
	gap, term, whole := "  gap = %[2]s(:, i) - %[3]s(i, :);\n", "gap .^ 2", ""
	if v.metric.Manhattan {
		term = "abs(gap)"
	}
	if v.metric.SkipBlanks {
		gap += "  gap(isnan(gap)) = 0;\n"
		whole = "\n%[1]s = %[1]s .* (size(%[2]s, 2) ./ max(sum(~isnan(%[2]s), 2), 1));"
	}
	return "%[1]s = 0;\nfor i = 1:size(%[2]s, 2)\n" + gap + "  %[1]s = %[1]s + " + term + ";\nend" + whole
}

// matlabString gives all but plain ASCII as UTF-8 bytes, which MATLAB and Octave read alike in any locale.
func matlabString(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Sprintf("native2unicode(uint8(%v), 'UTF-8')", []byte(text))
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
