package commands

import (
	"context"
	"strings"

	"tasks/completions"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

func (a *app) completionVerb() *verb {
	return &verb{
		name: "completion", group: groupUpkeep, args: "SHELL", least: 1, most: 1,
		summary: "Print the completion script for bash, zsh or fish",
		details: "It completes commands, flags, tasks and queues. Completing changes nothing, and never runs the line.",
		example: "eval \"$(tasks completion bash)\"  # in ~/.bashrc\n" +
			"eval \"$(tasks completion zsh)\"   # in ~/.zshrc, after compinit\n" +
			"tasks completion fish >~/.config/fish/completions/tasks.fish",
		run: func(_ context.Context, args []string) error {
			script, ok := completions.Script(args[0])
			if !ok {
				return fault.Invalidf("there is no completion for %s", textutil.Quote(args[0])).Hintf("the shells are %s", strings.Join(completions.Shells(), ", "))
			}
			_, err := a.out.WriteString(script)
			return err
		},
	}
}
