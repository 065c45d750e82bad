package engine

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Enclosing returns the id of the owner's task that this process is inside, or "".
func (e *Engine) Enclosing(owner string) string {
	id := os.Getenv(envID)
	if id == "" || cmp.Or(os.Getenv(envOwner), task.DefaultOwner) != owner {
		return ""
	}
	tag, key := e.root.Tag(), task.KeyOf(owner, id)
	if dir := os.Getenv(envDir); dir != "" && taskfs.TagOf(dir) != tag {
		return ""
	}
	if givenElsewhere(os.Environ(), tag, key) {
		return ""
	}
	if _, err := e.root.Load(key); errors.Is(err, taskfs.ErrNoTask) {
		return ""
	}
	return id
}

// InsideAnyTask reports whether this process's variables name a task, of whatever owner or root.
// One that has given itself another root or owner through them has left its task.
func (e *Engine) InsideAnyTask() bool {
	id := os.Getenv(envID)
	if id == "" {
		return false
	}
	dir := cmp.Or(os.Getenv(envDir), e.root.Path())
	key := task.KeyOf(cmp.Or(os.Getenv(envOwner), task.DefaultOwner), id)
	return taskfs.HasTask(dir, key) && !givenElsewhere(os.Environ(), taskfs.TagOf(dir), key)
}

// ErrNotInside refuses a verb that makes sense only inside a task.
func ErrNotInside(verb string) error {
	return fault.Invalidf("%s works only inside a task", verb).Hintf("it needs the %s, %s and %s that the task was given", envID, envDir, envOwner)
}

// givenElsewhere reports whether the marks in env show that the id in key came from a
// task of another root or owner, which happens to have a namesake here.
func givenElsewhere(env []string, rootTag string, key task.Key) (elsewhere bool) {
	_, id := key.Split()
	for _, setting := range env {
		if strings.HasPrefix(setting, mark(rootTag, "")) && strings.HasSuffix(setting, ":"+string(key)) {
			return false
		}
		elsewhere = elsewhere || strings.HasPrefix(setting, proc.MarkPrefix) && strings.HasSuffix(setting, "/"+id)
	}
	return elsewhere
}

// CallerIsWithin reports whether this process belongs to a task or to one of its descendants. It
// asks the process tree too, because some agents strip the environment of what they start.
func (e *Engine) CallerIsWithin(record *task.Record) bool {
	family := append(e.Finder().Descendants(record.Key()), record)
	enclosing := e.Enclosing(record.Owner)
	ancestors := proc.Ancestors()
	return slices.ContainsFunc(family, func(member *task.Record) bool {
		switch {
		case member.ID == enclosing:
			return true
		case member.Run == nil:
			return false
		case slices.Contains(os.Environ(), runMark(e.root.Tag(), member.Key(), member.Run.Token)):
			return true
		}
		return e.Inspector.Sees(member) && slices.Contains(ancestors, member.Run.Process)
	})
}
