package commands

import (
	"time"

	"tasks/commands/render"
	"tasks/exec"
)

// waitProgress starts the meter for a wait. It returns nil off a terminal, where a wait has
// no reason to wake before its tasks do. The caller must stop the meter.
func (p *printer) waitProgress() func([]*exec.Task) {
	p.meter = render.NewMeter(p.Err)
	if p.meter == nil {
		return nil
	}
	return func(tasks []*exec.Task) { p.meter.Set(render.Waiting(tasks, time.Now())) }
}

// countProgress starts the meter for work that passes over many tasks, and names each pass.
// A count that starts again is the next pass. The caller must stop the meter.
func (p *printer) countProgress(passes ...string) func(done, total int) {
	p.meter = render.NewMeter(p.Err)
	last := -1
	return func(done, total int) {
		if done < last && len(passes) > 1 {
			passes = passes[1:]
		}
		last = done
		p.meter.Set(render.Counted(passes[0], done, total))
	}
}
