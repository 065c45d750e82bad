// Package request is what a caller asks to have run: the options that describe a task,
// and the checks that they pass before any lock is taken.
package request

import (
	"fmt"
	"time"

	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Request is one task that a caller wants run.
type Request struct {
	task.Spec
	ID       string
	Parent   string // names a task; by default the one that the caller is inside
	NoParent bool
	After    []task.Dependency // each names a task
	Delay    units.Duration
	At       time.Time
	Hold     bool
	BindPID  int
	NoQueue  bool
	Input    *Input
	// EnvFromFiles is the indexes in Env of what --env-file has set. A {} there is no placeholder.
	EnvFromFiles []int

	// With an agent, Command is its further arguments, or an envelope worker's command.
	AgentName   string
	Model       string
	Allow       task.Allow
	Prompt      []byte
	Attachments []string
	InWorktree  bool
	// PromptFile is what Prompt was read from, if anything. A {} there is no placeholder.
	PromptFile string

	// Enrolled means that its Member was named for this run, and not copied from an earlier task.
	Enrolled bool
	// Supersedes is the earlier tries at its Member. Admission sets it.
	Supersedes []Try
	// SampleLine, if set, is the shell line with a harmless item in place of its own. That
	// is what a shell is chosen by, so that all items get the same.
	SampleLine string

	Source string // where in a batch it stands, for errors

	Previous *task.Record // the task that it resumes
	Greeting string       // its first message

	// Set by Preparer.Prepare.
	Bind *task.Binding
	// ReplayOnly says why it cannot make a new task: something that it needs has gone.
	ReplayOnly error
}

// Waits reports whether something besides a free slot must come before it starts.
func (r *Request) Waits() bool { return r.Hold || len(r.After) > 0 || r.Delay > 0 || !r.At.IsZero() }

// Locate says where in a batch an error arose.
func (r *Request) Locate(err error) error {
	if err == nil || r.Source == "" {
		return err
	}
	return fmt.Errorf("%s: %w", r.Source, err)
}

// New returns a request with nothing chosen yet.
func New() Request { return Request{Spec: task.NewSpec()} }
