package task

import (
	"fmt"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// FeatureLimits is --memory and --nice, which an older build would not apply.
const FeatureLimits Feature = "limits"

// CodeMemoryLimit is the failure of a task that passed its --memory.
const CodeMemoryLimit Code = "memory_limit"

// ExitMemoryLimit is that of SIGKILL, whichever of the task's processes was killed first.
const ExitMemoryLimit = ExitSignalBase + 9

// Enforcer is what holds a task to its --memory.
type Enforcer string

// The enforcers.
const (
	EnforcedByKernel     Enforcer = "kernel"
	EnforcedBySupervisor Enforcer = "supervisor"
)

// The bounds of --memory and --nice.
const (
	MinMemory = 1 << 20
	MinNice   = -20
	MaxNice   = 19
)

// ParseMemory reads a limit on memory, or 0 for none.
func ParseMemory(text string) (units.Size, error) {
	size, err := units.ParseSize(text)
	if err == nil && size != 0 && size < MinMemory {
		return 0, fault.Invalidf("%s is less than %s", textutil.Quote(text), units.Size(MinMemory)).Hintf("give a unit, as in 512M or 2G")
	}
	return size, err
}

// HasLimits reports whether the spec has --memory or --nice.
func (s *Spec) HasLimits() bool { return s.Memory != 0 || s.Nice != 0 }

// MemoryFailure is the failure of a task that passed its limit.
func (s *Spec) MemoryFailure() Failure {
	return Failure{CodeMemoryLimit, fmt.Sprintf("killed for using more than %s of memory", s.Memory)}
}

// Sandboxed reports whether the task came from a sandbox or a container, wherever it runs now.
func (c Caller) Sandboxed() bool {
	return c.Context.Confined() || c.Space.Sandboxed() || c.Limits.NoNewPrivs
}
