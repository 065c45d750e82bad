package task

import (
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
	if !r.atWork() || r.Run.PID == 0 {
		return false
	}
	return r.Run.Readiness == CheckPassed || r.Run.Readiness == Unchecked && !r.Ready.Given()
}

// CompletedUnchecked reports whether a task with no check has completed. That will do for whoever
// waits for it to be ready, who would otherwise have to catch it while it ran.
func (r *Record) CompletedUnchecked() bool { return r.Status == Completed && !r.Ready.Given() }
