package request

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"

	"tasks/exec/agent"
	"tasks/exec/worktree"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// pathInWorktree finds the worktree's own copy of an attachment, if it will have one with the same
// bytes. The path is relative to the task's directory, which is not known yet, and moves at a restart.
func pathInWorktree(tree *task.Worktree, attachment task.Attachment, env []string) textutil.Bytes {
	if tree == nil {
		return ""
	}
	inRepository, inside := within(string(tree.Repository), resolveLinks(string(attachment.Path)))
	if !inside {
		return ""
	}
	sum := sha256.New()
	err := worktree.CopyFile(sum, tree, inRepository, env)
	if err != nil || digestOf(sum) != attachment.Digest { // the original serves instead
		return ""
	}
	path, err := filepath.Rel(string(tree.Subdir), inRepository)
	if err != nil {
		return ""
	}
	if filepath.IsLocal(path) {
		path = "./" + path // so that it cannot pass for a flag
	}
	return textutil.Bytes(path)
}

// within makes a path relative to a directory, and reports whether it lies there.
func within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// outsideDirectories lists where the attachments lie that the agent would not be let read.
func outsideDirectories(r *Request) (dirs []textutil.Bytes) {
	if len(r.Agent.Profile.Directory) == 0 {
		return nil
	}
	own := resolveLinks(string(r.Cwd))
	add := func(dir string, inside bool) {
		if !inside && !slices.Contains(dirs, textutil.Bytes(dir)) {
			dirs = append(dirs, textutil.Bytes(dir))
		}
	}
	for _, attachment := range r.Agent.Attachments {
		path := string(attachment.AgentPath())
		if attachment.InWorktree != "" {
			add(filepath.Dir(path), filepath.IsLocal(path))
			continue
		}
		// An agent follows a link before it checks a path.
		for _, dir := range []string{resolveLinks(filepath.Dir(path)), filepath.Dir(resolveLinks(path))} {
			_, inside := within(own, dir)
			add(dir, inside && !r.InWorktree)
		}
	}
	return dirs
}

// CommandLike is the request's command, with its attachments placed as an earlier task's were, if
// they are the same files. A commit or an edit since then must not make a replay another command.
func (r *Request) CommandLike(earlier *task.Agent) []textutil.Bytes {
	samePath := func(a, b task.Attachment) bool { return a.Path == b.Path }
	if r.AgentName == "" || !r.Agent.HasProfile() || earlier == nil || !slices.EqualFunc(r.Agent.Attachments, earlier.Attachments, samePath) {
		return r.Command
	}
	placed := *r.Agent
	placed.Attachments = earlier.Attachments
	placed.Directories = earlier.Directories
	return agent.Command(&placed, placed.Profile.Start, "")
}

func digestOf(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }

// resolveLinks leaves a path that has gone as it is.
func resolveLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}

func pinAttachment(given string) (task.Attachment, error) {
	fail := func(err error) (task.Attachment, error) {
		return task.Attachment{}, fault.Invalidf("cannot attach %s: %w", textutil.Quote(given), fault.Reason(err))
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return fail(err)
	}
	digest, err := digestFile(path)
	if err != nil {
		return fail(err)
	}
	return task.Attachment{Path: textutil.Bytes(path), Digest: digest}, nil
}

func digestFile(path string) (string, error) {
	info, err := os.Stat(path) // first, because opening a FIFO would block
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return "", err
	}
	return digestOf(sum), nil
}
