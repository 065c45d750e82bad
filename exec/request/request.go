// Package request is what a caller asks to have run: the options that describe a task,
// and the checks that they pass before any lock is taken.
package request

import (
	"fmt"
	"io"
	"time"

	"tasks/taskfs/fault"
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
	// PromptWasStdin means that stdin has been used up for the prompt.
	PromptWasStdin bool

	// Enrolled means that its Member was named for this run, and not copied from an earlier task.
	Enrolled bool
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

// EnvBindPID is the default of --bind-pid.
const EnvBindPID = "TASKS_BIND_PID"

// Locate says where in a batch an error arose.
func (r *Request) Locate(err error) error {
	if err == nil || r.Source == "" {
		return err
	}
	return fmt.Errorf("%s: %w", r.Source, err)
}

// ErrStdinTooLong refuses input past the limit.
func ErrStdinTooLong() error {
	return fault.Invalidf("the input is longer than %s", units.Size(task.MaxStdinBytes)).Hintf("let the command read the file itself: -c 'COMMAND < FILE'")
}

// ErrPromptTooLong refuses a prompt past the limit.
func ErrPromptTooLong() error {
	return fault.Invalidf("the prompt is longer than %s", units.Size(task.MaxPromptBytes))
}

// Input is data for a command's stdin. Requests that share one read it once.
type Input struct {
	Open    func() (io.ReadCloser, error)
	IsStdin bool
	Err     error // why it cannot be read, if that is known in advance
}

func (in *Input) check() error {
	if in == nil {
		return nil
	}
	return in.Err
}

// New returns a request with nothing chosen yet.
func New() Request { return Request{Spec: task.NewSpec()} }
