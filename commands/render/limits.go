package render

import (
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func (s sheet) limits(t *exec.Task) {
	how := ""
	switch t.MemoryEnforcer {
	case task.EnforcedByKernel:
		how = ", enforced by the kernel"
	case task.EnforcedBySupervisor:
		how = ", measured by the supervisor"
	}
	s.linef(t.MemoryLimit != 0, "memory", "at most %s%s", units.Size(t.MemoryLimit), how)
	s.linef(t.Nice != 0, "nice", "%d", t.Nice)
}
