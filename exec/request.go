package exec

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/exec/worktree"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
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
	BindPID  int
	NoQueue  bool
	Input    *Input

	// With an agent, Command is its further arguments, or an envelope worker's command.
	AgentName   string
	Model       string
	Prompt      []byte
	Attachments []string
	InWorktree  bool

	Source string // where in a batch it stands, for errors

	bind     *task.Binding
	previous *task.Record // the task that it resumes
	greeting string       // its first message
	stale    error        // why it can only be a replay: something that it needs has gone
}

// Input is data for a command's stdin. Requests that share one read it once.
type Input struct {
	Open func() (io.ReadCloser, error)
	Err  error // why it cannot be read, if that is known in advance
}

func (in *Input) check() error {
	if in == nil {
		return nil
	}
	return in.Err
}

// NewRequest returns a request with nothing chosen yet.
func NewRequest() Request { return Request{Spec: task.NewSpec()} }

// preparer turns requests into checked specs, before any lock is taken.
type preparer struct {
	config    task.Config
	env       []string
	dirs      map[textutil.Bytes]textutil.Bytes
	worktrees map[textutil.Bytes]*task.Worktree
	taken     func(id string) bool
}

func (p *preparer) prepare(r *Request) error {
	if r.ID != "" {
		if err := task.CheckID(r.ID); err != nil {
			return err
		}
	}
	switch {
	case r.Parent != "" && r.NoParent:
		return fault.Invalidf("--parent and --no-parent contradict each other")
	case r.Delay > 0 && !r.At.IsZero():
		return fault.Invalidf("--delay and --at both say when to start").Hintf("choose one")
	case r.QueueTimeout > 0 && max(r.Delay, units.Duration(time.Until(r.At))) >= r.QueueTimeout:
		return fault.Invalidf("the task could never start: its --queue-timeout would pass before its start time").
			Hintf("--queue-timeout counts from now, so make it longer")
	case len(r.After) > task.MaxDependencies:
		return fault.Invalidf("a task takes at most %d dependencies", task.MaxDependencies)
	}
	// The first task of an id answers for it even after its directory or input is cleared away.
	if r.stale = cmp.Or(p.locate(r), prepareBinding(r), r.Input.check()); r.stale != nil && !p.taken(r.ID) {
		return r.stale
	}
	if err := prepareAgent(r, p.config); err != nil {
		return err
	}
	r.Stdin = r.Input != nil || r.Prompt != nil
	r.Leases = slices.Compact(slices.Sorted(slices.Values(r.Leases)))
	r.ApplyDefaults(p.config)
	return r.Check()
}

func (p *preparer) locate(r *Request) (err error) {
	given := r.Cwd
	if r.Cwd = p.dirs[given]; r.Cwd == "" {
		if r.Cwd, err = checkDir(string(given)); err != nil {
			return err
		}
		p.dirs[given] = r.Cwd
	}
	if r.InWorktree {
		if p.worktrees[r.Cwd] == nil {
			p.worktrees[r.Cwd], err = worktree.Pin(string(r.Cwd), p.env)
		}
		r.Worktree = p.worktrees[r.Cwd]
	}
	return err
}

// checkDir makes a directory absolute. One that cannot be used comes back with the error.
func checkDir(given string) (textutil.Bytes, error) {
	dir := given
	if !filepath.IsAbs(dir) {
		here, err := os.Getwd()
		if err != nil {
			return "", fault.Invalidf("the current directory is gone: %w", err).Hintf("give an absolute --cwd")
		}
		dir = here + "/" + dir
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = unix.ENOTDIR
	} else if err == nil {
		err = unix.Access(dir, unix.X_OK)
	}
	if err != nil {
		return textutil.Bytes(filepath.Clean(dir)), fault.Invalidf("cannot run in %s: %w", textutil.Quote(cmp.Or(given, dir)), Reason(err))
	}
	// Tidying "link/.." by its spelling would name another directory.
	if clean := filepath.Clean(dir); sameDir(textutil.Bytes(clean), textutil.Bytes(dir)) {
		return textutil.Bytes(clean), nil
	}
	dir, err = filepath.EvalSymlinks(dir)
	return textutil.Bytes(dir), err
}

func sameDir(a, b textutil.Bytes) bool {
	first, _ := os.Stat(string(a))
	second, _ := os.Stat(string(b))
	return a == b || os.SameFile(first, second)
}

// Reason strips the call and the path from an error, for a message that names the file itself.
func Reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func prepareBinding(r *Request) error {
	if r.BindPID == 0 {
		return nil
	}
	process, err := proc.Identify(r.BindPID)
	if err != nil || !proc.Alive(process) {
		return fault.Invalidf("cannot bind to process %d: it is not running", r.BindPID).Hintf("check --bind-pid and %s", EnvBindPID)
	}
	r.bind = &task.Binding{Process: process, Space: proc.Here()}
	return nil
}
