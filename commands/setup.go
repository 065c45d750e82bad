package commands

import (
	"context"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/commands/setup"
	"tasks/exec/request/option"
	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

type setupOptions struct {
	*env
	write bool
}

func setupVerb(e *env) *cli.Verb {
	o := &setupOptions{env: e}
	return &cli.Verb{
		Name: "setup", Group: groupAgents, Args: "PROGRAM [FLAGS]", MinArgs: 1, MaxArgs: 1,
		Flags: option.Set{
			{Name: "write", Usage: "merge it into the agent's settings, and keep a backup", Value: option.Switch(&o.write)},
		},
		Summary: "Let claude, codex or gemini start tasks, and hear when they end",
		Details: "It prints the MCP server and the hooks that the agent needs. --dir and --owner, if given, are written into both.\n" +
			"It changes no sandbox or permission setting. task_run runs outside the agent's sandbox.",
		Example: "tasks setup codex --write",
		Run:     o.run,
	}
}

func (o *setupOptions) run(_ context.Context, args []string) error {
	agent, err := setup.Find(args[0])
	if err != nil {
		return err
	}
	options, err := o.invocation()
	if err != nil {
		return err
	}
	act := agent.Describe
	if o.write {
		act = agent.Write
	}
	report, err := act(options)
	if report == nil {
		return err
	}
	return showPartial(o.printer, report, err, func() {
		for _, file := range report.Files {
			o.printFile(file)
		}
		if err == nil && o.out.Flush() == nil {
			for _, note := range report.Notes {
				o.note("%s", note)
			}
		}
	})
}

// invocation is how the agent is to call this program.
func (o *setupOptions) invocation() (options setup.Options, err error) {
	options.Owner = o.owner
	if o.owner != "" {
		if err := task.CheckName("owner", o.owner); err != nil {
			return options, err
		}
	}
	if o.dir != "" {
		options.Dir, err = filepath.Abs(o.dir)
		if err != nil {
			return options, err
		}
	}
	options.Binary, err = stablePath()
	return options, err
}

// stablePath names this binary. A link on PATH outlasts an upgrade, where its target may not.
func stablePath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, err := osexec.LookPath("tasks")
	if err == nil && filepath.IsAbs(onPath) && disk.SameFile(onPath, self) {
		return onPath, nil
	}
	return self, nil
}

func (o *setupOptions) printFile(file setup.FileReport) {
	line := func(text string) { o.println(render.Clean(text)) }
	switch {
	case file.Settings != "":
		line("# " + file.Path)
		for text := range strings.SplitSeq(file.Settings, "\n") {
			line(text)
		}
	case file.Backup != "":
		line("updated " + file.Path + " (backup: " + file.Backup + ")")
	case file.Written:
		line("created " + file.Path)
	default:
		line("unchanged " + file.Path)
	}
}
