package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/settings"
)

// command describes a subcommand whose flags are the fields of settings structs.
type command struct {
	name, usage string
	args        string // the names of the required arguments, separated by spaces, such as "MODEL DATA"
	optionalArg string // the name of an argument that may come before those
	examples    []string
	flags       []flagGroup
	// parsers holds, by a flag's name, a function that takes its text in place of the field.
	parsers map[string]func(text string) error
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
		Name:            cmd.name,
		Usage:           cmd.usage,
		ArgsUsage:       cmd.argsUsage(),
		Description:     examples(cmd.examples...),
		Flags:           flags,
		HideHelpCommand: true,
		OnUsageError:    usageError,
		Action: func(c *cli.Context) error {
			if err := cmd.parse(c); err != nil {
				return err
			}
			return cmd.action(c)
		},
	}
}

func (cmd command) argsUsage() string {
	if cmd.optionalArg == "" {
		return cmd.args
	}
	return strings.TrimSpace("[" + cmd.optionalArg + "] " + cmd.args)
}

// parse checks the number of arguments, and stores each flag that was given.
func (cmd command) parse(c *cli.Context) error {
	extra := c.NArg() - len(strings.Fields(cmd.args))
	hasOptional := extra == 1 && cmd.optionalArg != ""
	if extra != 0 && !hasOptional {
		usage := cmp.Or(cmd.argsUsage(), "no arguments")
		return settings.Errorf("%s takes %s, as in: %s", c.Command.HelpName, usage, cmd.examples[0])
	}
	for _, group := range cmd.flags {
		for _, field := range settings.Fields(group.settings) {
			if err := cmd.store(field, givenTexts(c, field)); err != nil {
				return err
			}
		}
	}
	return nil
}

// store sets a field from each time that its flag was given. The last wins, but lists of names add up.
func (cmd command) store(field settings.Field, texts []string) error {
	if len(texts) == 0 {
		return nil
	}
	text := texts[len(texts)-1]
	if field.IsNameList() {
		text = strings.Join(texts, ",")
	}
	if parse := cmd.parsers[field.Name]; parse != nil {
		return parse(text)
	}
	return field.Set(text)
}

// givenTexts returns what was typed for a setting's flag, once for each time that it was given.
func givenTexts(c *cli.Context, field settings.Field) []string {
	return c.Generic(field.Name).(*flagTexts).given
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
		Name:     field.Name,
		Aliases:  field.Aliases,
		Category: category,
		Usage:    field.Help,
		Value:    &flagTexts{isSwitch: field.IsSwitch()},
	}}
}

// Names replaces a method that runs a regular expression over each name, and is called for every pair of flags.
func (f *settingFlag) Names() []string { return append([]string{f.Name}, f.Aliases...) }

func (f *settingFlag) TakesValue() bool { return !f.field.IsSwitch() }

func (f *settingFlag) String() string {
	name, help, value := "--"+f.Name, f.Usage, f.field.Placeholder
	if slices.Contains(f.Aliases, "o") {
		name = "-o, " + name
	}
	if choices := f.field.Choices(); choices != nil {
		value = "NAME"
		help += " [" + strings.Join(choices, ", ") + "]"
	}
	if value == "" && f.TakesValue() {
		value = "VALUE"
	}
	for _, line := range f.field.Details() {
		help += "\n\t  " + line
	}
	return name + " " + value + "\t" + help
}
