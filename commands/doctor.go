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
	adopt  bool
}

func doctorVerb(e *env) *cli.Verb {
	o := &doctorOptions{env: e}
	return &cli.Verb{
		Name: "doctor", Group: groupUpkeep, Args: "[--repair] [--adopt]",
		Flags: option.Set{
			{Name: "repair", Usage: "rebuild the index, and move what is unreadable to damaged/", Value: option.Switch(&o.repair)},
			{Name: "adopt", Usage: "make a copy a root of its own, or take a root over from another host", Value: option.Switch(&o.adopt)},
		},
		Summary: "Check every invariant of the state root",
		Details: "The exit code is 0 when all hold, and 1 otherwise. Notes do not count. A repair deletes nothing. " +
			"It also gives the root's size, and says when a logout would kill tasks. " +
			"After --adopt, the tasks that were running have failed as worker_lost, with no signal sent, and the queued ones start here.",
		Example: "tasks doctor || tasks doctor --repair",
		Run:     o.run,
	}
}

func (o *doctorOptions) run(_ context.Context, _ []string) error {
	options, err := o.managerOptions()
	if err != nil {
		return err
	}
	m, err := exec.OpenUnreconciled(options)
	if err != nil {
		return err
	}
	passes := []string{"checking"}
	if o.repair {
		passes = []string{"repairing", "checking"}
	}
	diagnosis, err := m.Doctor(exec.DoctorOptions{Adopt: o.adopt, Repair: o.repair, Progress: o.countProgress(passes...)})
	o.meter.Stop()
	if diagnosis == nil {
		return err
	}
	text := func() { render.Diagnosis(o.out, diagnosis) }
	if err != nil { // there is no verdict
		text = func() { render.Findings(o.out, diagnosis) }
	}
	if err := showPartial(o.printer, diagnosis, err, text); err != nil {
		return err
	}
	if !diagnosis.OK {
		return exitCode(1)
	}
	return nil
}
