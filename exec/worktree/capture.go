package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tasks/taskfs/disk"
)

// capture turns a checkout into a patch.
type capture struct {
	repo
	base     string // the commit
	gitDir   string
	baseline snapshot
	files    snapshot // of what was tracked when the command ended
}

// Capture writes all that differs from the pinned commit, committed or not, to a patch
// file, and lists the files. After an error the checkout may hold the only copy of some.
func (t *Tree) Capture(patchPath string) (changed []string, err error) {
	c, err := t.newCapture()
	if err != nil {
		return nil, err
	}
	if err := c.stage(); err != nil {
		return nil, err
	}
	changed, err = c.staged()
	if err != nil {
		return nil, err
	}
	if err := c.writePatch(patchPath); err != nil {
		return nil, err
	}
	if len(changed) > 0 {
		if err := c.checkApplies(patchPath); err != nil {
			return changed, err
		}
	}
	return changed, c.checkNothingOmitted(setOf(changed))
}

func (t *Tree) newCapture() (*capture, error) {
	// Without its .git, git would look upward and find some other repository.
	if _, err := os.Stat(t.Path + "/.git"); err != nil {
		return nil, err
	}
	checkout := t.checkout()
	gitDir, err := checkout.gitDir()
	if err != nil {
		return nil, err
	}
	baseline, err := loadBaseline(gitDir)
	if err != nil {
		return nil, err
	}
	return &capture{repo: checkout, base: t.Base, gitDir: gitDir, baseline: baseline}, nil
}

// stage makes the index say what the files do.
func (c *capture) stage() error {
	stale, err := c.staleEntries()
	if err != nil {
		return err
	}
	thorough := c.repo
	thorough.settings = []string{"core.ignoreStat=false", "core.sparseCheckout=false", "core.safecrlf=false"}
	if !disk.Exists(c.dir + "/.GIT") {
		// The setting describes the file system of the user's checkout, which may be another.
		thorough.settings = append(thorough.settings, "core.ignoreCase=false")
	}
	// An entry that is written anew has no bits and no times, so git must read its file.
	if _, err := thorough.records(stale, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return thorough.run("add", "--all")
}

// staleEntries lists, for update-index, the entries that may not match their files.
func (c *capture) staleEntries() (stale []string, err error) {
	entries, err := c.entries()
	if err != nil {
		return nil, err
	}
	c.files, err = c.snapshot(entries)
	if err != nil {
		return nil, err
	}
	staged, err := c.staged()
	if err != nil {
		return nil, err
	}
	sparse, err := c.output("config", "--type=bool", "--default=false", "core.sparseCheckout")
	if err != nil {
		return nil, err
	}
	isStaged := setOf(staged)
	for _, e := range entries {
		sum, present := c.files[e.path]
		leftOut := !present && e.skipsWorktree() && sparse == "true"
		untouched := present && sum == c.baseline[e.path] && !isStaged[e.path]
		inConflict := e.stage != "0" // git reads those in any case
		if !leftOut && !untouched && !inConflict {
			stale = append(stale, fmt.Sprintf("%s %s\t%s", e.mode, e.object, e.path))
		}
	}
	return stale, nil
}

// diff is the command that compares the index with the commit. Unlike git diff, it ignores
// the user's settings, which could make a patch that does not apply.
func (c *capture) diff(format ...string) []string {
	args := append([]string{"diff-index", "--cached", "--ignore-submodules=none"}, format...)
	return append(args, c.base, "--")
}

func (c *capture) staged() ([]string, error) { return c.records(nil, c.diff("--name-only", "-z")...) }

// writePatch leaves no file unless it is whole.
func (c *capture) writePatch(path string) error {
	patch, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer patch.Close()
	err = c.stream(nil, patch, c.diff("--patch", "--binary")...)
	if err == nil {
		err = patch.Sync()
	}
	if err != nil {
		removeErr := os.Remove(path)
		return errors.Join(err, removeErr)
	}
	return disk.SyncDir(filepath.Dir(path))
}

// checkApplies tries the patch on the commit. Git writes some that it will not read, such
// as one of a gigabyte.
func (c *capture) checkApplies(patchPath string) error {
	trial := c.repo
	trial.index = c.gitDir + "/tasks-index"
	trial.settings = []string{"core.sparseCheckout=false", "core.splitIndex=false"}
	if err := trial.run("read-tree", c.base); err != nil {
		return err
	}
	if err := trial.run("apply", "--cached", "--check", "--whitespace=nowarn", patchPath); err != nil {
		return fmt.Errorf("the patch does not apply: %w", err)
	}
	return nil
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
