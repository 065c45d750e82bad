package task

import (
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// ReadyCheck is what shows that an attempt is up. All that is given must hold.
type ReadyCheck struct {
	Port    int            `json:"port,omitempty"`
	Output  string         `json:"output,omitempty"`
	URL     string         `json:"url,omitempty"`
	Cmd     textutil.Bytes `json:"cmd,omitempty"`
	Shell   string         `json:"shell,omitempty"` // what runs Cmd
	Timeout units.Duration `json:"timeout,omitempty"`
}

// Given reports whether there is anything to check.
func (c ReadyCheck) Given() bool { return c.IsLocal() || c.Output != "" }

// IsLocal reports whether the check looks at the supervisor's own machine.
func (c ReadyCheck) IsLocal() bool { return c.Port != 0 || c.URL != "" || c.Cmd != "" }

// String lists the checks, to complete "waiting for …".
func (c ReadyCheck) String() string {
	var parts []string
	if c.Output != "" {
		parts = append(parts, "output that matches "+textutil.Quote(c.Output))
	}
	if c.Port != 0 {
		parts = append(parts, "port "+strconv.Itoa(c.Port))
	}
	if c.URL != "" {
		parts = append(parts, "an answer from its --ready-url") // which may hold a password
	}
	if c.Cmd != "" {
		parts = append(parts, textutil.Quote(string(c.Cmd))+" to succeed")
	}
	return strings.Join(parts, " and ")
}

func (c ReadyCheck) check() error {
	switch {
	case c.Timeout > 0 && !c.Given():
		return fault.Invalidf("--ready-timeout needs a check").Hintf("add --ready-port, --ready-output, --ready-url or --ready-cmd")
	case len(c.URL) > MaxTextBytes || len(c.Cmd) > MaxTextBytes:
		return fault.Invalidf("a readiness check is longer than %s", units.Size(MaxTextBytes))
	case strings.ContainsRune(string(c.Cmd), 0):
		return fault.Invalidf("--ready-cmd holds a NUL byte")
	}
	return nil
}

// Readiness is how far a run's current command has come.
type Readiness string

// A command moves down this list, and may skip the second.
const (
	Unchecked   Readiness = ""
	CheckPassed Readiness = "passed"
	CommandOver Readiness = "over"
)

// IsReady reports whether the task's current attempt is up. With no check, it is once its
// command has started.
func (r *Record) IsReady() bool {
	if r.Status != Running || r.Stop != nil || !r.Run.InCommand() || r.Run.PID == 0 {
		return false
	}
	return r.Run.Readiness == CheckPassed || r.Run.Readiness == Unchecked && !r.Ready.Given()
}

// CompletedUnchecked reports whether a task with no check has completed. That will do for whoever
// waits for it to be ready, who would otherwise have to catch it while it ran.
func (r *Record) CompletedUnchecked() bool { return r.Status == Completed && !r.Ready.Given() }

// MeetReadiness tells a queued task that another is ready, and reports whether it waited for that.
func (r *Record) MeetReadiness(id string) (awaited bool) {
	for i, dependency := range r.After {
		if dependency.ID == id && dependency.Ready && !dependency.Met {
			r.After[i].Met = true
			awaited = true
		}
	}
	return awaited
}

// AwaitsReadiness reports whether a queued task still waits for another to be ready.
func (r *Record) AwaitsReadiness(id string) bool {
	return slices.Contains(r.After, Dependency{ID: id, Ready: true})
}

// AwaitInstead has a queued task wait for the readiness of successor, in place of that of id.
func (r *Record) AwaitInstead(id, successor string) {
	for i, dependency := range r.After {
		if dependency == (Dependency{ID: id, Ready: true}) {
			r.After[i].ID = successor
		}
	}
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

// DependencyFailed is the ending of a task that can never start, because of how another ended.
func (r *Record) DependencyFailed(other *Record) Ending {
	if r.AwaitsReadiness(other.ID) {
		return Endedf(CodeDependencyFailed, "its dependency %s ended without being ready (%s)", other.ID, other.Status)
	}
	return Endedf(CodeDependencyFailed, "its dependency %s did not complete (%s)", other.ID, other.Status)
}
