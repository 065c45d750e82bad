// Package worktree gives a task a git checkout of its own, and records what it changed.
//
// Invariants:
//   - The user's checkout, index and branches are never touched, and nothing is merged.
//   - The files' bytes say what has changed (snapshot.go). Git can be told not to look.
//   - A worktree is removed only after its patch is on the disk, is known to apply, and holds
//     all the work (omitted.go). Files that git ignores are not work.
package worktree

import (
	"errors"
	"io"
	"os"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Tree is one task's checkout.
type Tree struct {
	task.Worktree
	Path string
	Env  []string // the task's, which says where git and its configuration are
}

func (t *Tree) checkout() repo { return repo{dir: t.Path, env: t.Env} }

func (t *Tree) origin() repo { return repo{dir: string(t.Repository), env: t.Env} }

// Pin finds the repository that dir is in, and the commit that it is at.
func Pin(dir string, env []string) (*task.Worktree, error) {
	var answers []string
	for _, question := range []string{"--show-toplevel", "--show-prefix", "HEAD^{commit}"} { // one by one: a path may hold a newline
		answer, err := repo{dir: dir, env: env}.output("rev-parse", question)
		if err != nil {
			return nil, fault.Invalidf("--worktree needs a git repository with a commit, and %s is not in one: %v", dir, err)
		}
		answers = append(answers, answer)
	}
	return &task.Worktree{Repository: textutil.Bytes(answers[0]), Subdir: textutil.Bytes(answers[1]), Base: answers[2]}, nil
}

// CopyFile writes out a file of the pinned commit, as a checkout will have it.
func CopyFile(to io.Writer, pinned *task.Worktree, path string, env []string) error {
	return repo{dir: string(pinned.Repository), env: env}.stream(nil, to, "cat-file", "--filters", pinned.Base+":"+path)
}

// Dir is the place in the checkout that matches the caller's directory.
func (t *Tree) Dir() string { return strings.TrimSuffix(t.Path+"/"+string(t.Subdir), "/") }

// Create checks out the pinned commit, with the changes of an earlier patch file if
// that is named. A checkout that an earlier run had to keep is used as it is.
func (t *Tree) Create(earlierPatch string) error {
	if disk.Exists(t.Path + "/.git") {
		return nil
	}
	// --force takes over the entry of a kept worktree that has since been deleted.
	if err := t.origin().run("worktree", "add", "--quiet", "--force", "--detach", t.Path, t.Base); err != nil {
		return err
	}
	if err := t.prepare(earlierPatch); err != nil {
		removeErr := t.Remove()
		return errors.Join(err, removeErr)
	}
	return nil
}

func (t *Tree) prepare(earlierPatch string) error {
	if err := t.checkout().saveBaseline(); err != nil {
		return err
	}
	if earlierPatch != "" {
		if err := t.checkout().apply(earlierPatch); err != nil {
			return err
		}
	}
	return os.MkdirAll(t.Dir(), 0o700) // git does not track empty directories
}

// apply takes an empty patch too, which git would refuse.
func (r repo) apply(patchPath string) error {
	size, err := disk.Size(patchPath)
	if err != nil || size == 0 {
		return err
	}
	return r.run("apply", "--index", "--whitespace=nowarn", patchPath)
}

// Remove deletes the checkout, and git's note of it.
func (t *Tree) Remove() error { return t.origin().run("worktree", "remove", "--force", t.Path) }
