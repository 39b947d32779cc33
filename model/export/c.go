package export

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

func writeC(w io.Writer, p *program) error {
	s := cSource{newSource(w), p}
	s.declarations()
	s.line("#ifndef GNN_DECLARATIONS_ONLY\n#include <math.h>\n#include <string.h>\n")
	s.texts()
	for _, v := range p.values {
		if v.op == "constant" {
			_, _ = fmt.Fprintf(s, "static const double %s[] = {\n  ", s.name(v))
			s.numbers(v.elements(), "INFINITY", "NAN", ",\n  ")
			s.line("};")
		}
	}
	s.line("\nvoid %[1]s_predict(const double *v0, %[1]s_result *result) {", p.name)
	for _, v := range p.values[1:] {
		if v.op != "constant" {
			s.line("  double %s[%d];\n  %s", v, v.cols, s.statement(v))
		}
	}
	for _, r := range p.results {
		if r.whole {
			s.line("  result->%s = (int)%s;", r.name, s.at(r.value, "0"))
		} else {
			s.line("  for (int j = 0; j < %d; j++) result->%s[j] = %s;", r.value.cols, r.name, s.at(r.value, "j"))
		}
	}
	if p.classes != nil {
		s.line(`  result->label = result->class_index < 0 ? "" : %s_classes[result->class_index];`, p.name)
	}
	s.line("}\n#endif")
	return s.Flush()
}

type cSource struct {
	source
	*program
}

func (s cSource) declarations() {
	name := s.program.name
	s.line("/* Exported by gnn. %s\n", remark(s.summary))
	s.line("   Compile as C99 or later, link with -lm, and do not use -ffast-math.")
	s.line("   To use this file as its own header, define GNN_DECLARATIONS_ONLY before including it. */\n")
	s.line("enum { %s_input_count = %d };", name, len(s.inputs))
	s.line("extern const char *const %s_inputs[]; /* their names, in order */", name)
	if s.classes != nil {
		s.line("extern const char *const %s_classes[];", name)
	}
	s.line("\n/* A unit and a cluster count from 1, and a class from 0. One less means that the row has none. */\ntypedef struct {")
	for _, r := range s.results {
		if r.whole {
			s.line("  int %s;", r.name)
		} else {
			s.line("  double %s[%d];", r.name, r.value.cols)
		}
	}
	if s.classes != nil {
		s.line("  const char *label;")
	}
	s.line("} %s_result;\n", name)
	s.line("/* Predicts from one number for each input, in the table's units. A blank is NAN. */")
	s.line("void %[1]s_predict(const double *inputs, %[1]s_result *result);\n", name)
	s.line("/* Returns the number that stands for a text input's category, or NAN if training did not see it. */")
	s.line("double %s_category(int input, const char *text);\n", name)
}

func (s cSource) texts() {
	name := s.program.name
	s.line("const char *const %s_inputs[] = {%s};", name, quoted(s.inputNames(), cString))
	if s.classes != nil {
		s.line("const char *const %s_classes[] = {%s};", name, quoted(s.classes, cString))
	}
	s.line("\ndouble %s_category(int input, const char *text) {", name)
	for i, input := range s.inputs {
		if input.Categories != nil {
			s.line("  static const char *const texts%d[] = {%s};", i, quoted(input.Categories, cString))
			s.line("  for (int k = 0; input == %[1]d && k < %[2]d; k++) if (!strcmp(text, texts%[1]d[k])) return k;", i, len(input.Categories))
		}
	}
	s.line("  (void)input, (void)text;\n  return NAN;\n}\n")
}

// name gives constants the file's prefix, so that several models can be included in one program.
func (s cSource) name(v *value) string {
	if v.op == "constant" {
		return s.program.name + "_" + v.String()
	}
	return v.String()
}

// at spells element j of a row, or its only element.
func (s cSource) at(v *value, j string) string {
	if v.cols == 1 {
		j = "0"
	}
	return fmt.Sprintf("%s[%s]", s.name(v), j)
}

func (s cSource) statement(v *value) string {
	x, w := v.args[0], v.args[len(v.args)-1]
	each := func(format string, args ...any) string {
		return fmt.Sprintf("for (int j = 0; j < %d; j++) %s[j] = %s;", v.cols, v, fmt.Sprintf(format, args...))
	}
	// sums adds up a term for each element i of x, in the order in which w lies in memory.
	sums := func(term string) string {
		return fmt.Sprintf("%s\n  for (int i = 0; i < %d; i++) for (int j = 0; j < %d; j++) %s[j] += %s;", each("0"), x.cols, v.cols, v, term)
	}
	xi, wij := s.at(x, "i"), fmt.Sprintf("%s[i * %d + j]", s.name(w), v.cols)
	switch v.op {
	case "product":
		return sums(xi + " * " + wij)
	case "rowsum":
		return sums(xi)
	case "distances":
		term := fmt.Sprintf("(%[1]s - %[2]s) * (%[1]s - %[2]s)", xi, wij)
		if v.metric.Manhattan {
			term = fmt.Sprintf("fabs(%s - %s)", xi, wij)
		}
		if !v.metric.SkipBlanks {
			return sums(term)
		}
		count := fmt.Sprintf("double %[1]s_present = 0;\n  for (int i = 0; i < %[2]d; i++) %[1]s_present += !isnan(%[3]s);", v, x.cols, xi)
		return strings.Join([]string{count, sums(fmt.Sprintf("isnan(%s) ? 0 : %s", xi, term)), each("%[1]s[j] * (%[2]d / fmax(%[1]s_present, 1))", v, x.cols)}, "\n  ")
	case "rowmin":
		return fmt.Sprintf("%[1]s[0] = INFINITY;\n  for (int i = 0; i < %[2]d; i++) %[1]s[0] = fmin(%[1]s[0], %[3]s);", v, x.cols, xi)
	case "argmin":
		return fmt.Sprintf("%[1]s[0] = 0;\n  for (int i = 1; i < %[2]d; i++) if (%[3]s < %[4]s) %[1]s[0] = i;", v, x.cols, xi, s.at(x, "(int)"+v.String()+"[0]"))
	case "take":
		return each("%s", s.at(x, "(int)"+s.at(w, "j")))
	case "lookup":
		return each("%[1]s >= 0 && %[1]s < %[2]d ? %[3]s[(int)%[1]s * %[4]d + j] : NAN", s.at(x, "0"), w.constant.Rows, s.name(w), v.cols)
	case "fill":
		return each("isnan(%[1]s) ? %[2]s : %[1]s", s.at(x, "j"), s.at(w, "j"))
	}
	return each(elementOps[v.op].c, []any{s.at(x, "j"), s.at(w, "j")}[:len(v.args)]...)
}

// cString escapes all but plain ASCII, and question marks, which could form trigraphs.
func cString(text string) string {
	spelled := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || slices.Contains([]byte(`"\?`), c) {
			spelled = fmt.Appendf(spelled, `\%03o`, c)
		} else {
			spelled = append(spelled, c)
		}
	}
	return string(append(spelled, '"'))
}
