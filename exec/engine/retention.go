package engine

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// retentionSubject stands where another helper has its task or its context.
const retentionSubject = "retention"

// Retention says when old tasks are to be removed, and starts the helper that removes them.
type Retention struct {
	*warner
	root     *taskfs.Root
	contexts *Contexts
	spawner  spawner
}

// Due returns the settings of retention, and whether they call for a pass.
func (r *Retention) Due() (settings task.Retention, due bool) {
	config, err := r.root.Settings().Config()
	if err != nil { // with unknown bounds, nothing may be removed
		return task.Retention{}, false
	}
	return config.Retention, r.root.Retention().IsDue(config.Retention, time.Now())
}

// StartIfDue starts the helper if a pass is due. While retention is off, it only reads config.json.
func (r *Retention) StartIfDue() {
	if _, due := r.Due(); due {
		r.start()
	}
}

// start starts the helper unless it is at work already, and reports whether it did.
func (r *Retention) start() (started bool) {
	if r.contexts.retired() || !r.root.Exists() {
		return false
	}
	lock, err := r.root.Retention().Lock()
	r.WarnUnlessReadOnly(err)
	if lock == nil {
		return false
	}
	defer lock.Close()
	err = r.spawner.startHelper(RoleRetention, []*os.File{lock}, retentionSubject)
	r.Warn(err)
	return err == nil
}

// InheritRetention opens the root for that helper, which holds the lock as descriptor 3 until it exits.
func InheritRetention(dir string) (*Engine, error) {
	unix.CloseOnExec(3)
	return openAsHelper(dir, retentionSubject)
}
