package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/textutil"
)

// checkNothingOmitted names the first piece of work that the patch does not hold.
func (c *capture) checkNothingOmitted(changed map[string]bool) error {
	entries, err := c.entries()
	if err != nil {
		return err
	}
	if err := c.checkRepositories(entries, changed); err != nil {
		return err
	}
	if err := c.checkConversions(entries, changed); err != nil {
		return err
	}
	for _, state := range []string{"rebase-merge", "rebase-apply", "BISECT_START"} {
		if disk.Exists(c.gitDir + "/" + state) {
			return errors.New("a rebase or bisection is under way, and the patch does not hold the commits that it has set aside")
		}
	}
	return c.checkNoCommitLeft()
}

// checkNoCommitLeft looks for a commit that was made here, and that a checkout moved away from.
// If no ref has it, only this worktree's reflog does.
func (c *capture) checkNoCommitLeft() error {
	reflog, err := c.output("log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%gs", "HEAD", "--")
	if err != nil {
		return err
	}
	var left []string
	for line := range strings.Lines(reflog) {
		if move, ok := strings.CutPrefix(line, "checkout: moving from "); ok {
			from, _, _ := strings.Cut(move, " ")
			left = append(left, from)
		}
	}
	if len(left) == 0 {
		return nil
	}
	args := slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing"}, left, []string{"--not", "--all", c.base, "--"})
	commit, err := c.output(args...)
	if err != nil || commit == "" {
		return err
	}
	return fmt.Errorf("a checkout left commit %s behind, which is on no branch and not in the patch", commit)
}

// checkConversions looks for bytes that git changed on their way into the index.
func (c *capture) checkConversions(entries []entry, changed map[string]bool) error {
	var written []string
	for _, e := range entries {
		before, existed := c.baseline[e.path]
		now, present := c.files[e.path]
		switch {
		case changed[e.path], present && !existed:
			written = append(written, e.path)
		case present && now != before:
			return fmt.Errorf("%s has changed in a way that git does not record (a filter, line ends or its mode)", textutil.Quote(e.path))
		}
	}
	return c.checkUnfiltered(written)
}

// checkUnfiltered refuses files that have a clean filter, which may keep their content
// elsewhere, as LFS does, or drop a part of it.
func (r repo) checkUnfiltered(paths []string) error {
	answers, err := r.records(paths, "check-attr", "--stdin", "-z", "filter")
	if err != nil {
		return err
	}
	for answer := range slices.Chunk(answers, 3) { // path, attribute, value
		if filter := answer[len(answer)-1]; filter != "unspecified" && filter != "unset" {
			return fmt.Errorf("the patch holds only what the filter %s makes of %s", textutil.Quote(filter), textutil.Quote(answer[0]))
		}
	}
	return nil
}

// checkRepositories looks for work in submodules and other repositories inside this one. Of
// those a patch holds at most the id of a commit.
func (r repo) checkRepositories(entries []entry, changed map[string]bool) error {
	omitted := func(dir string) error {
		return fmt.Errorf("%s is a repository of its own, whose files the patch does not hold", textutil.Quote(dir))
	}
	seen := map[string]bool{".": true}
	for _, e := range entries {
		if e.isRepository() && (changed[e.path] || !r.submodule(e).isPristine(e.object)) {
			return omitted(e.path)
		}
		// Git does not notice a repository that is made in a directory which it tracks.
		for dir := path.Dir(e.path); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if disk.Exists(r.dir + "/" + dir + "/.git") {
				return omitted(dir)
			}
		}
	}
	return nil
}

func (r repo) submodule(e entry) repo { return repo{dir: r.dir + "/" + e.path, env: r.env} }

// isPristine reports whether a submodule is known to hold nothing but that commit and what
// it fetched. Any error leaves that unknown.
func (r repo) isPristine(commit string) bool {
	if !disk.Exists(r.dir + "/.git") {
		files, err := os.ReadDir(r.dir)
		return errors.Is(err, fs.ErrNotExist) || err == nil && len(files) == 0
	}
	prints := func(want string, args ...string) bool {
		got, err := r.output(args...)
		return err == nil && got == want
	}
	clean := prints(commit, "rev-parse", "HEAD") &&
		prints("", "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none") &&
		prints("", "rev-list", "--max-count=1", "--all", "--reflog", "--not", "--remotes", commit)
	if !clean {
		return false
	}
	entries, err := r.entries()
	if err != nil {
		return false
	}
	// There is no baseline here, so whatever could hide a change from git counts as one.
	var paths []string
	for _, e := range entries {
		if !e.isWatched() {
			return false
		}
		paths = append(paths, e.path)
	}
	return r.checkUnfiltered(paths) == nil && r.checkRepositories(entries, nil) == nil
}
