package exec

import "tasks/taskfs/task"

// Limits is the part of a Task that tells of --memory and --nice.
type Limits struct {
	MemoryLimit    int64         `json:"memory_limit_bytes,omitempty"`
	MemoryEnforcer task.Enforcer `json:"memory_enforced_by,omitempty"` // once it has started
	Nice           int           `json:"nice,omitempty"`
}

func limitsOf(r *task.Record) Limits {
	limits := Limits{MemoryLimit: int64(r.Memory), Nice: r.Nice}
	if r.Run != nil {
		limits.MemoryEnforcer = r.Run.MemoryEnforcer
	}
	return limits
}
