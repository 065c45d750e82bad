package commands

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

func (a *app) configVerb() *verb {
	return &verb{
		name: "config", group: groupUpkeep, args: "[KEY [VALUE]]", most: 2,
		summary: "Show or change the root's settings",
		details: "The keys are max_depth, owner_limit (0 for none), max_waiting_messages, max_queued, max_output, grace,\n" +
			"agent_timeout and agents. They are kept in config.json in the root. An empty value restores the default.",
		example: "tasks config\ntasks config max_output 1GiB",
		run:     a.managed(a.runConfig),
	}
}

func (a *app) runConfig(_ context.Context, m *exec.Manager, args []string) (err error) {
	var key string
	if len(args) > 0 {
		key, err = task.ConfigKey(args[0])
	}
	if err == nil && len(args) == 2 {
		err = m.SetConfig(key, args[1])
	}
	if err != nil {
		return err
	}
	config, err := m.Config()
	if err != nil {
		return err
	}
	document, err := textutil.JSONLine(config)
	if err != nil {
		return err
	}
	return show(a, config, func() {
		switch len(args) {
		case 0:
			for _, key := range task.ConfigKeys() {
				a.println(fmt.Sprintf("%-21s %s", key, gjson.GetBytes(document, key)))
			}
		case 1:
			a.println(gjson.GetBytes(document, key).String())
		}
	})
}
