package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gnn/gnn/internal/present"
)

// formatFlags choose between text for people and JSON for scripts.
type formatFlags struct {
	JSON bool `json:"json" help:"print one JSON object"`
}

// show prints a result in the chosen format.
func (s *session) show(format formatFlags, object any, sections ...present.Section) error {
	if format.JSON {
		return json.NewEncoder(s.stdout).Encode(object)
	}
	return present.Write(s.stdout, sections...)
}

// freeName returns a name in the working folder, made from the data's, that no file has.
func freeName(dataPath, extension string) string {
	base := strings.TrimSuffix(filepath.Base(dataPath), ".gz")
	if base = strings.TrimSuffix(base, filepath.Ext(base)); base == "" || base == "-" {
		base = "model"
	}
	name := base + extension
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s-%d%s", base, n, extension)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// orEmpty makes a nil list print as [] in JSON.
func orEmpty(list []string) []string { return append([]string{}, list...) }
