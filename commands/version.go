package commands

import (
	"context"

	"tasks/commands/cli"
)

func versionVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "version", Aliases: []string{"--version"}, Group: groupUpkeep,
		Summary: "Show the version, and the commit that it was built from",
		Details: "The commit is unknown in a build made outside a git checkout, by go run, or with -buildvcs=false.",
		Example: "tasks --version\ntasks version --field commit",
		Run: func(context.Context, []string) error {
			b := thisBuild()
			return show(e.printer, b, func() { e.println(b.String()) })
		},
	}
}
