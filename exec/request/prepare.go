package request

import (
	"cmp"
	"slices"
	"time"

	"tasks/exec/shell"
	"tasks/exec/worktree"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Preparer turns requests into checked specs, before any lock is taken.
type Preparer struct {
	config    task.Config
	env       []string
	dirs      map[textutil.Bytes]textutil.Bytes
	worktrees map[textutil.Bytes]*task.Worktree
	taken     func(id string) bool
	shells    *shell.Chooser
	notes     []error
	noted     map[string]bool
}

// NewPreparer returns a Preparer for a caller with the given environment. taken reports
// whether a task has an id.
func NewPreparer(config task.Config, env []string, taken func(id string) bool) *Preparer {
	return &Preparer{
		config: config, env: env, taken: taken, shells: shell.NewChooser(config.Shell),
		dirs: map[textutil.Bytes]textutil.Bytes{}, worktrees: map[textutil.Bytes]*task.Worktree{}, noted: map[string]bool{},
	}
}

// Prepare checks a request, and fills in what it left open.
func (p *Preparer) Prepare(r *Request) error {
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
	// A repeated id returns its first task, even if the directory or the input has gone since.
	r.ReplayOnly = p.checkResources(r)
	if r.ReplayOnly != nil && !p.taken(r.ID) {
		return r.ReplayOnly
	}
	if err := p.chooseShell(r); err != nil {
		return err
	}
	if err := prepareAgent(r, p.config, p.env); err != nil {
		return err
	}
	r.Stdin = r.Input != nil || r.Prompt != nil
	r.Leases = slices.Compact(slices.Sorted(slices.Values(r.Leases)))
	r.ApplyDefaults(p.config)
	if r.ZeroBackoff && r.MaxAttempts() == 0 {
		p.note(r, "with --backoff 0 a service that keeps failing is never slowed down; from --backoff 1ms the pause would double")
	}
	return r.Check()
}

// checkResources checks what a request needs from outside: a directory, a process and its input.
// Each step runs even after one has failed, because a replay is compared with what they fill in.
func (p *Preparer) checkResources(r *Request) error {
	dirErr := p.resolveDir(r)
	bindErr := prepareBinding(r)
	inputErr := r.Input.check()
	return cmp.Or(dirErr, bindErr, inputErr)
}

// resolveDir settles a request's directory and worktree, once for all that share them.
func (p *Preparer) resolveDir(r *Request) error {
	given := r.Cwd
	r.Cwd = p.dirs[given]
	if r.Cwd == "" {
		dir, err := checkDir(string(given))
		r.Cwd = dir
		if err != nil {
			return err
		}
		p.dirs[given] = dir
	}
	if !r.InWorktree {
		return nil
	}
	var err error
	if p.worktrees[r.Cwd] == nil {
		p.worktrees[r.Cwd], err = worktree.Pin(string(r.Cwd), p.env)
	}
	r.Worktree = p.worktrees[r.Cwd]
	return err
}
