package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gnn/gnn/internal/settings"
)

// Each script asks `gnn __complete WORD...` what the last word could be, and offers file names if that gives nothing.
// cli's own completion is not used: it runs the command when the word to complete is "--".
var completionScripts = map[string]string{
	"bash": `_gnn() { COMPREPLY=($(gnn __complete "${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _gnn gnn
`,
	"zsh": `#compdef gnn
_gnn() {
  local -a found=(${(f)"$(gnn __complete "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _gnn gnn
`,
	"fish": `function __gnn_words
  set -l word (commandline -ct)
  gnn __complete (commandline -opc)[2..] "$word"
end
complete -c gnn -f -n '__gnn_words | count >/dev/null' -a '(__gnn_words)'
`,
}

func (s *session) completion() *cli.Command {
	return command{
		name: "completion", usage: "print the script that makes a shell complete gnn's commands and flags", args: "bash|zsh|fish",
		examples: []string{"source <(gnn completion bash)", "gnn completion fish > ~/.config/fish/completions/gnn.fish"},
		action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known {
				return settings.Errorf("there is no completion for %q: choose one of bash, zsh, fish", c.Args().First())
			}
			_, err := io.WriteString(s.stdout, script)
			return err
		},
	}.build()
}

func (s *session) complete() *cli.Command {
	return &cli.Command{Name: "__complete", Hidden: true, SkipFlagParsing: true, HideHelp: true, Action: func(c *cli.Context) error {
		words := append([]string{""}, c.Args().Slice()...)
		before, last := words[:len(words)-1], words[len(words)-1]
		for _, candidate := range candidates(c.App.Commands, before, strings.HasPrefix(last, "-")) {
			if strings.HasPrefix(candidate, last) {
				_, _ = fmt.Fprintln(s.stdout, candidate)
			}
		}
		return nil
	}}
}

// candidates lists what may follow the words: subcommands, a flag's choices, or flags.
func candidates(commands []*cli.Command, words []string, wantsFlag bool) (found []string) {
	current := &cli.Command{Subcommands: commands}
	for _, word := range words {
		if next := current.Command(word); next != nil {
			current = next
		}
	}
	for _, subcommand := range current.VisibleCommands() {
		found = append(found, subcommand.Name)
	}
	for _, flag := range current.Flags {
		if setting, ok := flag.(*settingFlag); ok && words[len(words)-1] == "--"+setting.Name && setting.TakesValue() {
			return setting.field.Choices()
		}
		if wantsFlag {
			found = append(found, "--"+flag.Names()[0])
		}
	}
	if choices, _, _ := strings.Cut(strings.TrimPrefix(current.ArgsUsage, "["), "]"); strings.Contains(choices, "|") {
		found = append(found, strings.Split(choices, "|")...)
	}
	return found
}
