package commands

import (
	"tasks/commands/cli"
)

func lsVerb(e *env) *cli.Verb {
	o := newLister(e)
	return &cli.Verb{
		Name: "ls", Aliases: []string{"list"}, Group: groupEveryday, Args: "[FLAGS]", Flags: o.flags,
		Summary: "List the running tasks and the newest others",
		Details: "A terminal gets what tells the rows apart, and the queued tasks that are next in line (#1 starts first).\n" +
			"Anything else gets the same columns every time, uncut. There, and with --json,\n" +
			"--watch prints the list again whenever it has changed.",
		Example: "tasks ls\ntasks ls --status failed --meta branch=main\ntasks ls --watch --tree\n" +
			"tasks ls --columns task_id,meta.lr --sort -meta.lr",
		Run: e.managed(o.run),
	}
}
