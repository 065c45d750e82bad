package task

import "slices"

// Dependency is a task that must finish, or be ready, first.
type Dependency struct {
	ID    string `json:"task_id"`
	Any   bool   `json:"any,omitempty"`   // any outcome will do
	Ready bool   `json:"ready,omitempty"` // it need only be ready
	Met   bool   `json:"met,omitempty"`
}

// For is the same dependency, still to be met, on the task with the given id.
func (d Dependency) For(id string) Dependency { return Dependency{ID: id, Any: d.Any, Ready: d.Ready} }

// awaited completes "waiting for …".
func (d Dependency) awaited() string {
	if d.Ready {
		return "dependency " + d.ID + " to be ready"
	}
	return "dependency " + d.ID
}

// Dependencies is all the tasks that a queued task comes after.
type Dependencies []Dependency

// Unmet is the first dependency that is still awaited, or nil.
func (ds Dependencies) Unmet() *Dependency {
	for i := range ds {
		if !ds[i].Met {
			return &ds[i]
		}
	}
	return nil
}

// Meet takes note of how a task ended. It reports false if that rules out the dependent's ever starting.
func (ds Dependencies) Meet(id string, status Status) bool {
	for i, dependency := range ds {
		if dependency.ID != id || status.Active() || dependency.Ready && dependency.Met {
			continue
		}
		if dependency.Ready || status != Completed && !dependency.Any {
			return false
		}
		ds[i].Met = true
	}
	return true
}

// MeetReadiness takes note that a task is ready, and reports whether that was awaited.
func (ds Dependencies) MeetReadiness(id string) (awaited bool) {
	for i, dependency := range ds {
		if dependency.awaitsReadiness(id) {
			ds[i].Met = true
			awaited = true
		}
	}
	return awaited
}

func (d Dependency) awaitsReadiness(id string) bool { return d.ID == id && d.Ready && !d.Met }

// AwaitReadiness reports whether a task has still to be ready.
func (ds Dependencies) AwaitReadiness(id string) bool {
	return slices.ContainsFunc(ds, func(d Dependency) bool { return d.awaitsReadiness(id) })
}

// AwaitInstead waits for the readiness of successor, in place of that of id.
func (ds Dependencies) AwaitInstead(id, successor string) {
	for i, dependency := range ds {
		if dependency.awaitsReadiness(id) {
			ds[i].ID = successor
		}
	}
}

// FailedBy is the ending of a dependent that can never start, because of how a task ended.
func (ds Dependencies) FailedBy(other *Record) Ending {
	if ds.AwaitReadiness(other.ID) {
		return Endedf(CodeDependencyFailed, "its dependency %s ended without being ready (%s)", other.ID, other.Status)
	}
	return Endedf(CodeDependencyFailed, "its dependency %s did not complete (%s)", other.ID, other.Status)
}
