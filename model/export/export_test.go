package export_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/internal/testenv"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/export"
	"github.com/gnn/gnn/table"
)

// Names and labels that would end a string or a comment in some format.
const awkwardName = "a \"*/ 'x'\\ ??/ %d\nend é"

var awkwardLabels = []string{`"); exit(1); /*`, "it's 100% 雪\\", "plain"}

// calls are methods with flags, as `gnn train` takes them. Between them they use every op.
var calls = []string{
	"mlp target=kind", "mlp target=kind hidden=6,5 activation=gelu epochs=20 dtype=float32",
	"mlp target=flag hidden=4 activation=tansig output=logsig epochs=20", "mlp target=flag hidden=3 activation=bipolar output=tansig epochs=20",
	"mlp target=amount,other hidden=5 activation=relu epochs=20 scale=0.1:0.9", "mlp target=amount inputs=far hidden=1 epochs=5",
	"rbf target=kind", "rbf target=amount preset=newrb neurons=9 spread=50", "rbf target=amount centres=kmeans neurons=7",
	"rbf target=amount,other kernel=thin-plate neurons=9", "rbf target=amount kernel=multiquadric neurons=9",
	"rbf target=amount kernel=inverse-multiquadric neurons=9", "rbf target=amount variant=grnn", "rbf target=kind variant=pnn",
	"som epochs=5", "som target=kind distance=manhattan epochs=5", "som target=amount distance=cosine epochs=5", "som grid=1x1 epochs=1",
	"lvq target=kind trainer=lvq1 epochs=5", "lvq target=kind trainer=gmlvq epochs=5",
}

// sample has numbers near and far from zero, a category, and blanks; its last row is all blank.
func sample(rows int, seed uint64) (*table.Table, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	var near, far, amount, other []float64
	var colour, kind, flag []string
	for i := range rows {
		x, y := random.NormFloat64()+2*float64(i%3), random.NormFloat64()
		near, far, amount, other = append(near, x), append(far, 1e4+20*y), append(amount, 50+10*math.Sin(x)+y), append(other, x*y)
		colour, kind, flag = append(colour, awkwardLabels[random.IntN(3)]), append(kind, awkwardLabels[i%3]), append(flag, fmt.Sprint(y > 0))
	}
	near[1], colour[2] = math.NaN(), ""
	near[rows-1], far[rows-1], colour[rows-1] = math.NaN(), math.NaN(), ""
	return table.New(table.Numbers(awkwardName, near), table.Numbers("far", far), table.Texts("colour", colour),
		table.Texts("kind", kind), table.Texts("flag", flag), table.Numbers("amount", amount), table.Numbers("other", other))
}

var trained sync.Map

func train(t *testing.T, call string) *model.Model {
	if m, done := trained.Load(call); done {
		return m.(*model.Model)
	}
	words := strings.Fields(call)
	method, err := model.NewMethod(words[0])
	check(t, err)
	options := model.Options{Columns: model.Columns{Inputs: []string{awkwardName, "far", "colour"}}, Validation: new(0.0)}
	for _, word := range words[1:] {
		name, text, _ := strings.Cut(word, "=")
		field, found := settings.Find(method, name)
		if !found {
			field, _ = settings.Find(&options, name)
		}
		check(t, field.Set(text))
	}
	data, err := sample(90, 1)
	check(t, err)
	m, err := model.Train(t.Context(), data, method, options)
	check(t, err)
	trained.Store(call, m)
	return m
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	run := exec.CommandContext(t.Context(), command[0], command[1:]...)
	run.Stderr = &stderr
	printed, err := run.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", command[0], err, &stderr)
	}
	return string(printed)
}

// expectAgreement exports each model and has run carry it out on a file of rows, whose categories count from first.
// That prints the first input's name in hexadecimal, and for each row x and the label in hexadecimal, and then every number.
func expectAgreement(t *testing.T, format export.Format, first int, run func(t *testing.T, m *model.Model, file, rows string) string) {
	if testing.Short() {
		t.Skip("runs outside programs")
	}
	data, err := sample(30, 2)
	check(t, err)
	for _, call := range calls {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			m, folder := train(t, call), t.TempDir()
			var exported bytes.Buffer
			check(t, export.Write(&exported, m, format, "net"))
			file, rows := filepath.Join(folder, "net"+format.Extension()), filepath.Join(folder, "rows.txt")
			check(t, os.WriteFile(file, exported.Bytes(), 0o600))
			check(t, os.WriteFile(rows, rawRows(t, m, data, first), 0o600))
			lines := strings.Split(strings.TrimSpace(run(t, m, file, rows)), "\n")
			if name, _ := hex.DecodeString(lines[0]); string(name) != m.Preparation.Inputs[0].Name || len(lines) != 1+data.Rows() {
				t.Fatalf("got %d lines, and the name %q", len(lines), name)
			}
			check(t, m.PredictEach(data, func(row int, p *model.Prediction) error { return agrees(lines[1+row], m, p, first) }))
		})
	}
}

// rawRows gives one blank category as an index that is out of range.
func rawRows(t *testing.T, m *model.Model, data *table.Table, first int) (text []byte) {
	rows, err := m.Preparation.Raw(data)
	check(t, err)
	raw := make([]float64, len(m.Preparation.Inputs))
	for row := range data.Rows() {
		rows.Read(row, raw)
		for i, x := range raw {
			if m.Preparation.Inputs[i].Categories != nil {
				if x += float64(first); row == 2 {
					x = 99
				}
			}
			text = fmt.Append(text, x, " ")
		}
		text = append(text, '\n')
	}
	return text
}

func agrees(line string, m *model.Model, p *model.Prediction, first int) error {
	_, _, has := m.Graph(1)
	want := append([]float64{}, p.Values...)
	if has.Class != nil {
		want = append(want, float64(p.Class+first))
	}
	if want = append(want, p.Probabilities...); has.Unit != nil {
		want = append(want, float64(p.Unit+1), float64(p.Cluster+1), p.Distance)
	}
	words := strings.Fields(line)
	same := len(words) == 1+len(want) && words[0] == "x"+hex.EncodeToString([]byte(p.Label))
	for i := 0; same && i < len(want); i++ {
		got, err := strconv.ParseFloat(strings.Replace(words[1+i], "-nan", "nan", 1), 64)
		same = err == nil && (math.Abs(got-want[i]) <= 1e-5 || math.IsNaN(got) && math.IsNaN(want[i]))
	}
	if !same {
		return fmt.Errorf("the export gives %s, and gnn %q %v", line, p.Label, want)
	}
	return nil
}

func TestONNXRuntimeAgrees(t *testing.T) {
	python := testenv.PythonWith(t, "onnx", "onnxruntime")
	expectAgreement(t, export.ONNX, 0, func(t *testing.T, _ *model.Model, file, rows string) string {
		return output(t, python, "testdata/run_onnx.py", file, rows)
	})
}

func TestOctaveAgrees(t *testing.T) {
	octave := testenv.Program(t, "octave-cli", "octave")
	expectAgreement(t, export.MATLAB, 1, func(t *testing.T, _ *model.Model, file, _ string) string {
		return output(t, octave, "--norc", "--no-history", "--quiet", "testdata/run_octave.m", filepath.Dir(file))
	})
}

func TestCompiledCAgrees(t *testing.T) {
	compiler := testenv.Program(t, "cc", "gcc", "clang")
	expectAgreement(t, export.C, 0, func(t *testing.T, m *model.Model, file, rows string) string {
		program := filepath.Join(filepath.Dir(file), "run.exe")
		command := []string{compiler, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-I", filepath.Dir(file), "-o", program}
		_, _, has := m.Graph(1)
		for macro, defined := range map[string]bool{
			"VALUES": has.Values != nil, "CLASS": has.Class != nil, "PROBABILITIES": has.Probabilities != nil, "MAP": has.Unit != nil,
		} {
			if defined {
				command = append(command, "-D"+macro)
			}
		}
		output(t, append(command, "testdata/run.c", file, "-lm")...)
		return output(t, program, rows)
	})
}

func TestIdentifier(t *testing.T) {
	for name, want := range map[string]string{"iris": "iris", "my model-2": "my_model_2", "2024": "net_2024", "end": "net_end", "": "net_", "é": "net__"} {
		if got := export.Identifier(name); got != want {
			t.Errorf("%q becomes %q, want %q", name, got, want)
		}
	}
}

func TestMATLABFunctionHidesNoneThatItCalls(t *testing.T) {
	call, variable := regexp.MustCompile(`[^.\w](\w+)\(`), regexp.MustCompile(`^(net|v\d+|gap|spare|labels)$`)
	text := regexp.MustCompile(`'.*'`)
	for _, c := range calls {
		var exported strings.Builder
		check(t, export.Write(&exported, train(t, c), export.MATLAB, "net"))
		for _, match := range call.FindAllStringSubmatch(text.ReplaceAllString(exported.String(), ""), -1) {
			if name := match[1]; !variable.MatchString(name) && export.Identifier(name) == name {
				t.Fatalf("%s: an export named %s would call itself", c, name)
			}
		}
	}
}
