// Package worktree gives a task a git checkout of its own, and records what it changed.
//
// Invariants:
//   - The user's checkout, index and branches are never touched, and nothing is merged.
//   - A worktree is removed only after its patch is safely on the disk.
package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"tasks/exec/proc"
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

// Pin finds the repository that dir is in, and the commit that it is at.
func Pin(dir string, env []string) (*task.Worktree, error) {
	var out bytes.Buffer
	err := git(dir, env, &out, "rev-parse", "--show-toplevel", "--show-prefix", "HEAD^{commit}")
	lines := strings.Split(out.String(), "\n")
	if err != nil || len(lines) != 4 {
		return nil, fault.Invalidf("--worktree needs a git repository with a commit, and %s is not in one: %v", dir, err)
	}
	return &task.Worktree{Repository: textutil.Bytes(lines[0]), Subdir: textutil.Bytes(lines[1]), Base: lines[2]}, nil
}

// Dir is the place in the checkout that matches the caller's directory.
func (t *Tree) Dir() string { return strings.TrimSuffix(t.Path+"/"+string(t.Subdir), "/") }

// Create checks out the pinned commit, with the changes of an earlier patch file if
// that is named. A checkout that an earlier run had to keep is used as it is.
func (t *Tree) Create(earlierPatch string) error {
	if _, err := os.Stat(t.Path + "/.git"); err == nil {
		return nil
	}
	// --force takes over the entry of a kept worktree that has since been deleted.
	if err := git(string(t.Repository), t.Env, nil, "worktree", "add", "--quiet", "--force", "--detach", t.Path, t.Base); err != nil {
		return err
	}
	if patch, err := os.Stat(earlierPatch); err == nil && patch.Size() > 0 {
		if err := git(t.Path, t.Env, nil, "apply", "--index", "--whitespace=nowarn", earlierPatch); err != nil {
			return errors.Join(err, t.Remove())
		}
	}
	return os.MkdirAll(t.Dir(), 0o700) // git does not track empty directories
}

// Capture writes all that differs from the pinned commit, committed or not, to a patch
// file, and lists the files. After an error the checkout may hold the only copy of some.
func (t *Tree) Capture(patchPath string) (changed []string, err error) {
	// Without its .git, git would look upward and find some other repository.
	if _, err := os.Stat(t.Path + "/.git"); err != nil {
		return nil, err
	}
	if err := git(t.Path, t.Env, nil, "add", "--all"); err != nil {
		return nil, err
	}
	// diff-index ignores the user's diff settings, which could make a patch that does not apply.
	var names bytes.Buffer
	if err := git(t.Path, t.Env, &names, "diff-index", "--cached", "--name-only", "-z", t.Base, "--"); err != nil {
		return nil, err
	}
	patch, err := os.OpenFile(patchPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer patch.Close()
	if err := errors.Join(git(t.Path, t.Env, patch, "diff-index", "--cached", "--patch", "--binary", t.Base, "--"), patch.Sync()); err != nil {
		return nil, errors.Join(err, os.Remove(patchPath))
	}
	changed = strings.FieldsFunc(names.String(), func(r rune) bool { return r == 0 })
	for _, name := range changed {
		// Of a repository inside this one, a patch holds only the id of a commit.
		if _, err := os.Lstat(t.Path + "/" + name + "/.git"); err == nil {
			return changed, fmt.Errorf("%s is a repository of its own, whose files the patch does not hold", name)
		}
	}
	return changed, nil
}

// Remove deletes the checkout, and git's note of it.
func (t *Tree) Remove() error {
	return git(string(t.Repository), t.Env, nil, "worktree", "remove", "--force", t.Path)
}

// CleanEnv drops the variables by which a caller in a git hook would point git back at
// the user's own checkout.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
	})
}

func git(dir string, env []string, stdout io.Writer, args ...string) error {
	path, err := proc.Find("git", dir, env)
	if err != nil {
		return err
	}
	var stderr strings.Builder
	cmd := exec.Command(path, append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, CleanEnv(env), stdout, &stderr
	if err := cmd.Run(); err != nil {
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return fmt.Errorf("git %s: %s (%w)", args[0], reason, err)
	}
	return nil
}
