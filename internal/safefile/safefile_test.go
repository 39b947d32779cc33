package safefile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gnn/gnn/internal/safefile"
)

func writing(text string, then func() error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Repeat(text, 10000))
		return errors.Join(err, then())
	}
}

func succeed() error { return nil }

func existing(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "model")
	if err := safefile.Write(path, writing("a", succeed)); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectOnly(t *testing.T, path, text string) {
	t.Helper()
	data, _ := os.ReadFile(path)
	files, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != strings.Repeat(text, 10000) || len(files) != 1 {
		t.Errorf("the folder holds %v, and the file %d bytes: %.10s", files, len(data), data)
	}
}

func TestFailureLeavesThePreviousFile(t *testing.T) {
	path, failure := existing(t), errors.New("failed")
	if err := safefile.Write(path, writing("b", func() error { return failure })); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expectOnly(t, path, "a")
}

func TestAbandonLeavesThePreviousFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot remove an open file")
	}
	path := existing(t)
	_ = safefile.Write(path, writing("b", func() error {
		safefile.Abandon()
		expectOnly(t, path, "a")
		return nil
	}))
	expectOnly(t, path, "a")
}

func TestLinkAndModeSurvive(t *testing.T) {
	path, link := existing(t), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Symlink(path, link), os.Chmod(path, 0o600)); err != nil {
		t.Skip(err)
	}
	before, _ := os.Stat(path)
	if err := safefile.Write(link, writing("b", succeed)); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, path, "b")
	if after, _ := os.Stat(path); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestFullDiskIsReported(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	if err := safefile.Write("/dev/full", writing("b", succeed)); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	path := existing(t)
	folder := filepath.Dir(path)
	for output, want := range map[string]string{
		folder + "/./model":                      "is an input",
		folder:                                   "is a folder",
		filepath.Join(folder, "absent", "model"): "cannot write",
	} {
		if err := safefile.Check(output, "-", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", output, err, want)
		}
	}
	if err := safefile.Check(filepath.Join(folder, "new"), path); err != nil {
		t.Error(err)
	}
	expectOnly(t, path, "a")
}
