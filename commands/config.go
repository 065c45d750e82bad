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

type configOptions struct{ *env }

func configVerb(e *env) *cli.Verb {
	o := &configOptions{e}
	return &cli.Verb{
		Name: "config", Group: groupUpkeep, Args: "[KEY [VALUE]]", MaxArgs: 2, CompleteArg: completeConfig,
		Summary: "Show or change the root's settings",
		Details: "The keys are max_depth, owner_limit (0 for none), max_waiting_messages, max_queued, max_output, grace,\n" +
			"agent_timeout, shell (one for all shell lines), scope (on gives each task a systemd scope, to outlive a logout),\n" +
			"keep_for and keep_bytes (how long, and how much, to keep of finished tasks) and agents.\n" +
			"They are kept in config.json in the root. An empty value restores the default.",
		Example: "tasks config\ntasks config max_output 1GiB",
		Run:     e.managed(o.run),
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

func (o *configOptions) run(_ context.Context, m *exec.Manager, args []string) error {
	if len(args) == 0 {
		return o.showSettings(m, o.printAll)
	}
	key, err := task.ConfigKey(args[0])
	if err != nil {
		return err
	}
	if len(args) == 1 {
		return o.showSettings(m, func(settings gjson.Result) { o.println(settings.Get(key).String()) })
	}
	if err := m.Settings.Set(key, args[1]); err != nil {
		return err
	}
	return o.showSettings(m, func(gjson.Result) {})
}

// showSettings prints them all as JSON if that is wanted, and otherwise gives that JSON to text.
func (o *configOptions) showSettings(m *exec.Manager, text func(settings gjson.Result)) error {
	config, err := m.Settings.Get()
	if err != nil {
		return err
	}
	document, err := textutil.JSON(config)
	if err != nil {
		return err
	}
	return show(o.printer, config, func() { text(gjson.ParseBytes(document)) })
}

func (o *configOptions) printAll(settings gjson.Result) {
	for _, key := range task.ConfigKeys() {
		if value := settings.Get(key); value.Exists() {
			o.println(fmt.Sprintf("%-21s %s", key, value))
		}
	}
}
