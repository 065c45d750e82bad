package commands

import (
	"context"
	"strings"

	"tasks/commands/cli"
	"tasks/completions"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

func completionVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "completion", Group: groupUpkeep, Args: "SHELL", MinArgs: 1, MaxArgs: 1,
		Summary: "Print the completion script for bash, zsh or fish",
		Details: "It completes commands, flags, tasks and queues. Completing changes nothing, and never runs the line.",
		Example: "eval \"$(tasks completion bash)\"  # in ~/.bashrc\n" +
			"eval \"$(tasks completion zsh)\"   # in ~/.zshrc, after compinit\n" +
			"tasks completion fish >~/.config/fish/completions/tasks.fish",
		Run: func(_ context.Context, args []string) error {
			script, ok := completions.Script(args[0])
			if !ok {
				return fault.Invalidf("there is no completion for %s", textutil.Quote(args[0])).Hintf("the shells are %s", strings.Join(completions.Shells(), ", "))
			}
			_, err := e.out.WriteString(script)
			return err
		},
	}
}
