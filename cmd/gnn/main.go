// Command gnn trains backpropagation networks, radial basis networks, self-organising maps and
// learning vector quantizers on tables. Run `gnn demo` to see all four, and `gnn help` for the rest.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/table"
)

const (
	exitFailure     = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// session is one run of the command.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	interrupts     interrupts
	args           []string // as typed, without the program's name
}

func main() {
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	s.interrupts.listen()
	memory.CollectEarly()
	os.Exit(s.run(context.Background(), os.Args[1:]))
}

// run carries out a command line and returns its exit status.
func (s *session) run(ctx context.Context, args []string) int {
	s.args = args
	app := s.app()
	err := app.RunContext(ctx, append([]string{"gnn"}, flagsFirst(app.Commands, args)...))
	if err == nil {
		return 0
	}
	message, status := err.Error(), exitFailure
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		message = strings.Replace(message, pathErr.Error(), fmt.Sprintf("cannot %s %s: %v", pathErr.Op, pathErr.Path, pathErr.Err), 1)
	}
	_, wrongSetting := errors.AsType[settings.Error](err)
	if _, refusedByCLI := errors.AsType[cli.ExitCoder](err); wrongSetting || refusedByCLI {
		status = exitWrongCall
	} else if errors.Is(err, context.Canceled) {
		message, status = strings.Replace(message, context.Canceled.Error(), "interrupted", 1), exitInterrupted
	}
	s.tell("gnn: " + message)
	return status
}

// tell writes one line to standard error.
func (s *session) tell(line string) { _, _ = fmt.Fprintln(s.stderr, table.Printable(line)) }

func (s *session) warn(warning string) { s.tell("warning: " + warning) }

// tellAll prints what the reader skipped or assumed, and then the warnings.
func (s *session) tellAll(notes, warnings []string) {
	for _, note := range notes {
		s.tell("note: " + note)
	}
	for _, warning := range warnings {
		s.warn(warning)
	}
}
