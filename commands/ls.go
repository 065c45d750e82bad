package commands

import (
	"tasks/commands/cli"
)

func lsVerb(e *env) *cli.Verb {
	o := newLister(e)
	return &cli.Verb{
		Name: "ls", Aliases: []string{"list"}, Group: groupEveryday, Args: "[FLAGS]", Flags: o.flags,
		Summary: "List the running tasks and the newest others",
		Details: "A terminal gets the columns that fit, and anything else gets them all, uncut. There, and with --json,\n" +
			"--watch prints the list again whenever it has changed.",
		Example: "tasks ls\ntasks ls --status failed --meta branch=main\ntasks ls --watch --tree",
		Run:     e.managed(o.run),
	}
}
