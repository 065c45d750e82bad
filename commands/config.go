package commands

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

func configVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "config", Group: groupUpkeep, Args: "[KEY [VALUE]]", MaxArgs: 2, CompleteArg: completeConfig,
		Summary: "Show or change the root's settings",
		Details: "The keys are max_depth, owner_limit (0 for none), max_waiting_messages, max_queued, max_output, grace,\n" +
			"agent_timeout, shell (one for all shell lines), scope (on gives each task a systemd scope, to outlive a logout),\n" +
			"keep_for and keep_bytes (how long, and how much, to keep of finished tasks) and agents.\n" +
			"They are kept in config.json in the root. An empty value restores the default.",
		Example: "tasks config\ntasks config max_output 1GiB",
		Run:     e.managed(func(_ context.Context, m *exec.Manager, args []string) error { return runConfig(e, m, args) }),
	}
}

func completeConfig(given []string) cli.Offer {
	switch {
	case len(given) == 0:
		return cli.Words(task.ConfigKeys()...)
	case slices.Equal(given, []string{"shell"}):
		return cli.Words("bash", "zsh", task.DefaultShell)
	case slices.Equal(given, []string{"scope"}):
		return cli.Words("on", "off")
	}
	return cli.Offer{}
}

func runConfig(e *env, m *exec.Manager, args []string) error {
	var key string
	if len(args) > 0 {
		var err error
		key, err = task.ConfigKey(args[0])
		if err != nil {
			return err
		}
	}
	if len(args) == 2 {
		if err := m.Settings.Set(key, args[1]); err != nil {
			return err
		}
	}
	config, err := m.Settings.Get()
	if err != nil {
		return err
	}
	document, err := textutil.JSONLine(config)
	if err != nil {
		return err
	}
	return show(e.printer, config, func() {
		switch len(args) {
		case 0:
			for _, key := range task.ConfigKeys() {
				if value := gjson.GetBytes(document, key); value.Exists() {
					e.println(fmt.Sprintf("%-21s %s", key, value))
				}
			}
		case 1:
			e.println(gjson.GetBytes(document, key).String())
		}
	})
}
