// Package testenv finds the outside programs that some tests drive, such as a browser or a C compiler.
package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Program returns the path of the first of the named programs that is on PATH. If none is, it skips
// the test, or fails it when GNN_REQUIRE_PROGRAMS is set, so that CI cannot pass by skipping.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := "this test needs " + strings.Join(names, " or ") + " on PATH"
	if os.Getenv("GNN_REQUIRE_PROGRAMS") != "" {
		t.Fatal(missing + ", and GNN_REQUIRE_PROGRAMS is set")
	}
	t.Skip(missing)
	return ""
}
