// Package registry lists the back ends. task.Placement lists how they are stored.
package registry

import (
	"slices"

	"tasks/exec/backend"
	"tasks/exec/backend/local"
	"tasks/exec/backend/slurm"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Remote is a back end that a queue can choose in place of this machine.
type Remote struct {
	Name    string // of its flag, and its key in task.Placement
	Usage   string // of that flag
	Program string // what its options are for
	Parse   func(options string) (task.Placement, error)
	Caveat  func() error // what this caller should know of a task that it leaves there, or nil
	Backend backend.Backend
}

var remotes = []Remote{{
	Name:    "slurm",
	Usage:   "run its tasks on Slurm, with these srun options ('' for none)",
	Program: "srun",
	Parse:   slurm.ParseOptions,
	Caveat:  slurm.Caveat,
	Backend: &slurm.Backend{},
}}

// Remotes lists the back ends other than this machine.
func Remotes() []Remote { return remotes }

func find(placement task.Placement) (remote Remote, options []string, ok bool) {
	name, options := placement.Backend()
	i := slices.IndexFunc(remotes, func(r Remote) bool { return r.Name == name })
	if i < 0 {
		return Remote{}, nil, false
	}
	return remotes[i], options, true
}

// For returns the back end that a placement names.
func For(placement task.Placement) backend.Backend {
	if remote, _, ok := find(placement); ok {
		return remote.Backend
	}
	return local.Backend{}
}

// Describe is the command line that a placement stands for, or "" for this machine.
func Describe(placement task.Placement) string {
	remote, options, ok := find(placement)
	if !ok {
		return ""
	}
	return textutil.ShellLine(append([]string{remote.Program}, options...))
}

// CheckCaller lets every back end refuse an invocation.
func CheckCaller(root string) error {
	for _, remote := range remotes {
		if err := remote.Backend.CheckCaller(root); err != nil {
			return err
		}
	}
	return nil
}
