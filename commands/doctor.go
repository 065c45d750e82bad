package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
)

type doctorOptions struct {
	*env
	repair bool
}

func doctorVerb(e *env) *cli.Verb {
	o := &doctorOptions{env: e}
	return &cli.Verb{
		Name: "doctor", Group: groupUpkeep, Args: "[--repair]",
		Flags:   option.Set{{Name: "repair", Usage: "rebuild the index, and move what is unreadable to damaged/", Value: option.Switch(&o.repair)}},
		Summary: "Check every invariant of the state root",
		Details: "The exit code is 0 when all hold, and 1 otherwise. A repair deletes nothing.",
		Example: "tasks doctor || tasks doctor --repair",
		Run:     e.managed(o.run),
	}
}

func (o *doctorOptions) run(_ context.Context, m *exec.Manager, _ []string) error {
	passes := []string{"checking"}
	if o.repair {
		passes = []string{"repairing", "checking"}
	}
	diagnosis, err := m.Doctor(o.repair, o.countProgress(passes...))
	o.meter.Stop()
	if err != nil {
		return err
	}
	if err := show(o.printer, diagnosis, func() { render.Diagnosis(o.out, diagnosis, o.repair) }); err != nil {
		return err
	}
	if !diagnosis.OK {
		return exitCode(1)
	}
	return nil
}
