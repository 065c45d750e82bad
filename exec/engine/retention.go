package engine

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// retentionSubject stands where another helper has its task or its context.
const retentionSubject = "retention"

// RetentionDue returns the settings of retention, and whether they call for a pass.
func (e *Engine) RetentionDue() (settings task.Retention, due bool) {
	config, err := e.root.Config()
	if err != nil { // with unknown bounds, nothing may be removed
		return task.Retention{}, false
	}
	return config.Retention, e.root.RetentionIsDue(config.Retention, time.Now())
}

// StartRetention starts the helper that removes old tasks, if a pass is due and it is not at work
// already. It reports whether it did. While retention is off, it only reads config.json.
func (e *Engine) StartRetention() (started bool) {
	if _, due := e.RetentionDue(); !due || e.Contexts.retired() || !e.root.Exists() {
		return false
	}
	lock, err := e.root.LockRetention()
	e.WarnUnlessReadOnly(err)
	if lock == nil {
		return false
	}
	defer lock.Close()
	err = e.startHelper(RoleRetention, []*os.File{lock}, retentionSubject)
	e.Warn(err)
	return err == nil
}

// InheritRetention opens the root for that helper, which holds the lock as descriptor 3 until it exits.
func InheritRetention(dir string) (*Engine, error) {
	unix.CloseOnExec(3)
	return openAsHelper(dir, retentionSubject)
}
