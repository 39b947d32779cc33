package main

import (
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/settings"
)

// version is set when a release is built.
var version string

func (s *session) app() *cli.App {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	return &cli.App{
		Name:    "gnn",
		Usage:   "train the four classic neural networks on your tables",
		Version: version,
		Description: examples(
			"gnn demo",
			"gnn train mlp iris.csv -o iris.gnn",
			"gnn predict iris.gnn new-flowers.csv",
		),
		Commands: []*cli.Command{
			s.demo(),
			s.train(),
			s.predict(),
			s.eval(),
			s.inspect(),
			s.tune(),
			s.compare(),
			s.forecast(),
			s.gradcheck(),
			s.reportCommand(),
			s.export(),
			s.completion(),
			s.complete(),
		},
		Action:         chooseCommand,
		OnUsageError:   usageError,
		ExitErrHandler: func(*cli.Context, error) {},
		Writer:         s.stdout,
		ErrWriter:      s.stderr,
	}
}

// chooseCommand is the action of a command that only groups others.
func chooseCommand(c *cli.Context) error {
	var names []string
	for _, command := range c.Command.VisibleCommands() {
		if command.Name != "help" {
			names = append(names, command.Name)
		}
	}
	choices := strings.Join(names, ", ")
	switch {
	case c.Args().Present():
		return settings.Errorf("%s has no %q: choose one of %s", c.Command.HelpName, c.Args().First(), choices)
	case c.Command.Name == c.App.Name:
		return cli.ShowAppHelp(c)
	}
	return settings.Errorf("%s needs one of %s", c.Command.HelpName, choices)
}

func usageError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return settings.Errorf("%v", err)
	}
	advice := "see " + c.Command.HelpName + " --help"
	if similar := similarFlag(c.Command.Flags, name); similar != "" {
		advice = "did you mean --" + similar + "?"
	}
	return settings.Errorf("%s has no flag --%s: %s", c.Command.HelpName, name, advice)
}

func examples(lines ...string) string { return "Examples:\n  " + strings.Join(lines, "\n  ") }
