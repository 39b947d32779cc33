package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a subcommand's flags ahead of its other arguments, where alone cli reads them.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) == 0 {
		return args
	}
	at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[0]) })
	if at < 0 || commands[at].SkipFlagParsing {
		return args
	}
	command := commands[at]
	if len(command.Subcommands) > 0 {
		return append(args[:1:1], flagsFirst(command.Subcommands, args[1:])...)
	}
	flags, others := args[:1:1], []string{"--"}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, others, args[i+1:])
		case arg == "--help" || arg == "-h":
			return []string{args[0], arg}
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // for cli to say that the value is missing
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	return append(flags, others...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		documented, ok := f.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(f.Names(), name)
	})
}
