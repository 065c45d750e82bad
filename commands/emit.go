package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/taskfs/task"
)

// emitted is the JSON of emit.
type emitted struct {
	Type string `json:"type"`
}

func emitVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "emit", Group: groupAgents, Args: "TYPE [JSON | -]", MinArgs: 1, MaxArgs: 2,
		Summary: "Inside a task, add an event to its history",
		Details: "turn.progress shows in ls, status and wait; message.delta builds the answer; turn.result fills the result.\n" +
			"Any other type is kept as it comes.",
		Example: `tasks emit turn.progress '{"message":"linking","done":3,"total":4}'`,
		Run: e.managed(func(_ context.Context, m *exec.Manager, args []string) error {
			payload, err := e.readText(args[1:], "JSON", task.MaxEventBytes)
			if err != nil {
				return err
			}
			if err := m.Events.Emit(args[0], []byte(payload)); err != nil {
				return err
			}
			return show(e.printer, emitted{args[0]}, silent)
		}),
	}
}
