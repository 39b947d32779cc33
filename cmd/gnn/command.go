package main

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/settings"
)

// command describes a subcommand whose flags are the fields of settings structs.
type command struct {
	name, usage string
	args        string // such as "MODEL DATA"; an optional one is in brackets
	examples    []string
	flags       []flagGroup
	// special flags are not stored in their field: they are given to a function.
	special map[string]func(text string) error
	action  func(c *cli.Context) error
}

// flagGroup is a heading in the help, and a pointer to the struct that receives those flags.
type flagGroup struct {
	title    string
	settings any
}

func (cmd command) build() *cli.Command {
	var flags []cli.Flag
	for _, group := range cmd.flags {
		for _, field := range settings.Fields(group.settings) {
			flags = append(flags, newFlag(group.title, field))
		}
	}
	return &cli.Command{
		Name: cmd.name, Usage: cmd.usage, ArgsUsage: cmd.args, Description: examples(cmd.examples...),
		Flags: flags, HideHelpCommand: true, OnUsageError: usageError,
		Action: func(c *cli.Context) error {
			if err := cmd.parse(c); err != nil {
				return err
			}
			return cmd.action(c)
		},
	}
}

func (cmd command) parse(c *cli.Context) error {
	if most := len(strings.Fields(cmd.args)); c.NArg() > most || c.NArg() < most-strings.Count(cmd.args, "[") {
		return settings.Errorf("%s takes %s, as in: %s", c.Command.HelpName, cmd.args, cmd.examples[0])
	}
	for _, group := range cmd.flags {
		for _, field := range settings.Fields(group.settings) {
			texts := c.Generic(field.Name).(*flagTexts)
			if len(texts.given) == 0 {
				continue
			}
			text, set := texts.given[len(texts.given)-1], field.Set
			if field.IsList() && field.Placeholder == "COLUMNS" {
				text = strings.Join(texts.given, ",")
			}
			if special := cmd.special[field.Name]; special != nil {
				set = special
			}
			if err := set(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// filesRead lists the files that the flags name as inputs.
func filesRead(groups ...any) (paths []string) {
	for _, group := range groups {
		for _, field := range settings.Fields(group) {
			if field.Placeholder == "FILE" && field.IsSet() {
				paths = append(paths, field.Text())
			}
		}
	}
	return paths
}

// flagTexts collects what was typed for a flag; package settings parses it.
type flagTexts struct {
	given    []string
	isSwitch bool
}

func (f *flagTexts) Set(text string) error {
	f.given = append(f.given, text)
	return nil
}

// String gives the last text, which cli sets again under each of the flag's aliases.
func (f *flagTexts) String() string {
	if len(f.given) == 0 {
		return ""
	}
	return f.given[len(f.given)-1]
}

func (f *flagTexts) IsBoolFlag() bool { return f.isSwitch }

// settingFlag shows a setting in the help as "--name VALUE  what it does".
type settingFlag struct {
	cli.GenericFlag
	field settings.Field
}

func newFlag(category string, field settings.Field) cli.Flag {
	return &settingFlag{field: field, GenericFlag: cli.GenericFlag{
		Name: field.Name, Aliases: field.Aliases, Category: category, Usage: field.Help, Value: &flagTexts{isSwitch: field.IsSwitch()},
	}}
}

func (f *settingFlag) TakesValue() bool { return !f.field.IsSwitch() }

func (f *settingFlag) String() string {
	name, help, value := "--"+f.Name, f.Usage, f.field.Placeholder
	if slices.Contains(f.Aliases, "o") {
		name = "-o, " + name
	}
	if choices := f.field.Choices(); choices != nil {
		value, help = "NAME", help+" ["+strings.Join(choices, ", ")+"]"
	} else if value == "" && f.TakesValue() {
		value = "VALUE"
	}
	return name + " " + value + "\t" + help
}

// similarFlag returns the flag that a mistyped name most likely means, if any.
func similarFlag(flags []cli.Flag, typed string) (similar string) {
	nearest := 1 + len(typed)/3
	for _, flag := range flags {
		name := flag.Names()[0]
		if distance := levenshtein.ComputeDistance(typed, name); distance < nearest {
			similar, nearest = name, distance
		}
	}
	return similar
}
