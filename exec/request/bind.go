package request

import (
	"fmt"
	"math"
	"os"

	"tasks/exec/proc"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// EnvBindPID is the default of --bind-pid.
const EnvBindPID = "TASKS_BIND_PID"

// DefaultBindPID returns the process that the environment ties new tasks to, or 0.
func DefaultBindPID() (int, error) {
	text := os.Getenv(EnvBindPID)
	if text == "" {
		return 0, nil
	}
	pid, err := parsePID(text)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", EnvBindPID, err)
	}
	return pid, nil
}

// BindByDefault gives the environment's process to each request that names none.
func BindByDefault(requests []*Request) error {
	for _, r := range requests {
		if r.BindPID != 0 {
			continue
		}
		pid, err := DefaultBindPID()
		if err != nil {
			return err
		}
		r.BindPID = pid
	}
	return nil
}

func parsePID(text string) (int, error) { return units.ParseInt(text, 1, math.MaxInt32) }

func prepareBinding(r *Request) error {
	if r.BindPID == 0 {
		return nil
	}
	process, err := proc.Identify(r.BindPID)
	if err != nil || !proc.Alive(process) {
		return fault.Invalidf("cannot bind to process %d: it is not running", r.BindPID).Hintf("check --bind-pid and %s", EnvBindPID)
	}
	r.Bind = &task.Binding{Process: process, Space: proc.Here()}
	return nil
}
