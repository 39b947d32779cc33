package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gnn/gnn/internal/present"
	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/settings"
)

// formatFlags choose between text for people and JSON for scripts.
type formatFlags struct {
	JSON bool `json:"json" help:"print one JSON object"`
}

// show prints a result in the chosen format.
func (s *session) show(format formatFlags, object any, sections ...present.Section) error {
	if format.JSON {
		encoded, err := json.Marshal(object)
		if err == nil {
			_, err = s.stdout.Write(append(appendEscaped(nil, encoded), '\n'))
		}
		return err
	}
	return present.Write(s.stdout, sections...)
}

// appendEscaped adds JSON with the control codes spelled out that encoding/json leaves as they are.
func appendEscaped(to, encoded []byte) []byte {
	for _, r := range string(encoded) {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			to = fmt.Appendf(to, `\u%04x`, r)
		} else {
			to = utf8.AppendRune(to, r)
		}
	}
	return to
}

// output is a file that a command is to write, under the name that messages give it.
type output struct{ name, path string }

// check refuses a path that would fail, or destroy another output or an input. An empty path is none.
func (o output) check(others []output, inputs ...string) error {
	if o.path == "" {
		return nil
	}
	if o.path == "-" {
		return settings.Errorf("%s needs the name of a file, not -", o.name)
	}
	for _, other := range others {
		if other.path != "" && resolved(other.path) == resolved(o.path) {
			return settings.Errorf("%s and %s cannot both be %s", o.name, other.name, o.path)
		}
	}
	return safefile.Check(o.path, inputs...)
}

// resolved returns the one name of a file that need not exist yet.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(cmp.Or(folder, filepath.Dir(path)), filepath.Base(path))
}

// stem returns a file's name without its folder and its extension.
func stem(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	if base = strings.TrimSuffix(base, filepath.Ext(base)); base == "" || base == "-" {
		return "model"
	}
	return base
}

// freeName returns a name in the working folder, made from another file's, that no file has.
// A number follows an underscore, because MATLAB allows no hyphen in a function's name.
func freeName(path, extension string) string {
	name := stem(path) + extension
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s_%d%s", stem(path), n, extension)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// orEmpty makes a nil list print as [] in JSON.
func orEmpty(list []string) []string { return append([]string{}, list...) }
