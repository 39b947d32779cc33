// Package safefile writes files whole or not at all.
package safefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Write gives path the bytes that write produces. They go to a file beside it, which takes its place
// only when all is on the disk, so a failure or a kill leaves the previous file intact.
func Write(path string, write func(io.Writer) error) error {
	file, target, err := open(path)
	if err != nil {
		return err
	}
	defer discard(file, target)
	buffer := bufio.NewWriter(file)
	if err := write(buffer); err != nil && buffer.Flush() == nil {
		return err
	}
	if err = buffer.Flush(); err == nil && file.Name() != target {
		if err = errors.Join(file.Sync(), file.Close()); err == nil {
			err = os.Rename(file.Name(), target)
		}
	}
	return cannotWrite(path, err)
}

// Check returns the error that Write would give for a path that cannot be written,
// and refuses a path that is one of the inputs, among which "-" is standard input.
func Check(path string, inputs ...string) error {
	existing, err := os.Stat(path)
	if err == nil && isStream(existing) {
		return nil
	}
	for _, input := range inputs {
		if info, err := stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is an input and would be overwritten: choose another name for the output", path)
		}
	}
	file, target, err := open(path)
	if err == nil {
		discard(file, target)
	}
	return err
}

func stat(input string) (fs.FileInfo, error) {
	if input == "-" {
		return os.Stdin.Stat()
	}
	return os.Stat(input)
}

// drafts holds the names of the files that are being written.
var drafts sync.Map

// Abandon removes the unfinished files of a process that is about to exit.
func Abandon() {
	for draft := range drafts.Range {
		_ = os.Remove(draft.(string))
	}
}

// open returns the file to write to, and the path at which it must end up.
func open(path string) (file *os.File, target string, err error) {
	existing, err := os.Stat(path)
	exists := err == nil
	switch {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return nil, "", cannotWrite(path, err)
	case !exists:
		target = path
	case existing.IsDir():
		return nil, "", fmt.Errorf("cannot write %s: it is a folder", path)
	case isStream(existing):
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return file, path, cannotWrite(path, err)
	case existing.Mode()&0o222 == 0:
		return nil, "", fmt.Errorf("cannot write %s: it is read-only", path)
	default:
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", cannotWrite(path, err)
		}
	}
	draft := filepath.Join(filepath.Dir(target), ".gnn-"+rand.Text()+".tmp")
	drafts.Store(draft, nil)
	if file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil && exists {
		_ = file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	return file, target, cannotWrite(path, err)
}

// isStream reports a device or a pipe, which is written to and never replaced.
func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

func discard(file *os.File, target string) {
	_ = file.Close()
	if file.Name() != target {
		_ = os.Remove(file.Name())
		drafts.Delete(file.Name())
	}
}

// cannotWrite names the user's path in place of the draft's.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
