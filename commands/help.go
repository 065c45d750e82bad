package commands

import (
	"context"
	_ "embed"
	"slices"

	"tasks/commands/cli"
	"tasks/commands/render"
)

const agentsTopic = "agents"

//go:embed help_agents.txt
var agentsHelp string

func helpVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "help", Group: groupUpkeep, Args: "[COMMAND | agents]", MaxArgs: 2,
		Summary:     "Show the help of a command",
		Details:     "tasks help agents prints a page to paste into the instructions of a coding agent.",
		Example:     "tasks help run\ntasks help agents >>AGENTS.md",
		Run:         func(_ context.Context, args []string) error { return runHelp(e, args) },
		CompleteArg: completeHelp,
	}
}

func runHelp(e *env, names []string) error {
	if slices.Equal(names, []string{agentsTopic}) {
		_, err := e.out.WriteString(agentsHelp)
		return err
	}
	help, err := Definition().HelpOf(names)
	if err != nil {
		return err
	}
	help.Write(e.out, e.screen())
	return nil
}

func completeHelp(given []string) cli.Offer {
	offer := Definition().Subverbs(given)
	if len(given) == 0 {
		offer.Words = append(offer.Words, render.Entry{Term: agentsTopic, Text: "A page for an agent's instructions"})
	}
	return offer
}
