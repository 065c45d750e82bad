package commands

import (
	"context"
	"time"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
)

// leaseList is the JSON of lease ls.
type leaseList struct {
	Leases []exec.Lease `json:"leases"`
}

// leaseRelease is the JSON of lease release.
type leaseRelease struct {
	Name     string `json:"name"`
	Released bool   `json:"released"`
}

func leaseVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "lease", Group: groupQueues, Args: "COMMAND",
		Summary:  "List leases, or give one up early",
		Details:  "A lease is taken with run --lease, and is exclusive across all owners.",
		Example:  "tasks run --lease staging-db -- ./migrate\ntasks lease ls",
		Subverbs: []*cli.Verb{leaseLsVerb(e), leaseReleaseVerb(e)},
	}
}

func leaseLsVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "ls", Aliases: []string{"list"},
		Summary: "List the leases that are held",
		Example: "tasks lease ls",
		Run: e.managed(func(_ context.Context, m *exec.Manager, _ []string) error {
			leases, err := m.Leases.List()
			if err != nil {
				return err
			}
			return show(e.printer, leaseList{leases}, func() {
				if len(leases) == 0 {
					e.note("no leases are held")
					return
				}
				render.Leases(e.out, e.screen(), leases, time.Now())
			})
		}),
	}
}

func leaseReleaseVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "release", Args: "NAME", MinArgs: 1, MaxArgs: 1,
		Summary: "Inside a task, give up a lease that it holds",
		Example: "tasks lease release staging-db",
		Run: e.managed(func(_ context.Context, m *exec.Manager, args []string) error {
			name := args[0]
			released, err := m.Leases.Release(name)
			if err != nil {
				return err
			}
			return show(e.printer, leaseRelease{name, released}, func() {
				if !released {
					e.note("this task no longer held the lease %s", name)
				}
			})
		}),
	}
}
