// Package exec is the manager: it locks, observes, decides, writes and spawns. The
// command line, the MCP server and supervisors all go through it.
//
// Invariants:
//   - Intent before effect: processes are started and woken only after the transaction
//     that calls for it has committed (change.go).
//   - Whoever frees a slot starts what comes next, in the same transaction (dispatch.go).
//   - A task is settled in one place, and only if it is still active (settle.go).
//   - A lost task's processes are killed before it is settled (lost.go).
//   - Nothing waits for a process while it holds the root's lock.
package exec

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// DefaultOwner is the owner of a caller who names none.
const DefaultOwner = "default"

// Options says who is calling, and on what root.
type Options struct {
	Dir       string // empty for the default root
	Owner     string
	Umask     int            // the caller's, for the commands that it submits
	Requester task.Requester // who a top-level caller's stops are attributed to
	Warn      func(error)    // told of trouble that does not fail the request
}

// Manager acts on one root for one owner. It is safe for concurrent use.
type Manager struct {
	root    *taskfs.Root
	options Options
	here    task.Space

	// enclosing is the id of the task that the caller is inside, or empty.
	enclosing func() string
	warned    sync.Map
	outage    outage
}

// Open checks the root and reconciles it with what is alive.
func Open(options Options) (*Manager, error) {
	m, err := OpenUnreconciled(options)
	if err == nil {
		m.Reconcile()
	}
	return m, err
}

// OpenUnreconciled is Open with no side effect.
func OpenUnreconciled(options Options) (m *Manager, err error) {
	options.Owner, options.Requester = cmp.Or(options.Owner, DefaultOwner), cmp.Or(options.Requester, task.ByUser)
	if err := task.CheckName("owner", options.Owner); err != nil {
		return nil, err
	}
	if options.Dir == "" {
		if options.Dir, err = taskfs.DefaultPath(); err != nil {
			return nil, err
		}
	}
	if err := checkNotRemote(options.Dir); err != nil {
		return nil, err
	}
	m = &Manager{options: options, here: proc.Here()}
	m.enclosing = sync.OnceValue(m.findEnclosing)
	if m.root, err = taskfs.Open(options.Dir, taskfs.Host{Boot: m.here.Boot, Stuck: stoppedHolder}); err != nil {
		return nil, err
	}
	return m, nil
}

// stoppedHolder ends a wait for the lock that would last until someone notices.
func stoppedHolder(lock string) error {
	if pid := proc.StoppedHolder(lock); pid != 0 {
		return fault.Errorf(fault.Storage, "its holder is stopped (pid %d)", pid).Hintf("let it go on with: kill -CONT %d", pid)
	}
	return nil
}

// Owner is whose tasks the manager sees.
func (m *Manager) Owner() string { return m.options.Owner }

func (m *Manager) ownerName() string { return task.FileName(m.options.Owner) }

func (m *Manager) key(id string) task.Key { return task.KeyOf(m.options.Owner, id) }

// warn passes on each distinct trouble once.
func (m *Manager) warn(err error) {
	if err == nil || m.options.Warn == nil {
		return
	}
	if _, repeated := m.warned.LoadOrStore(err.Error(), true); !repeated {
		m.options.Warn(err)
	}
}

// warnUnlessReadOnly is for upkeep that a reading command does in passing.
func (m *Manager) warnUnlessReadOnly(err error) {
	if !taskfs.IsReadOnly(err) && !errors.Is(err, taskfs.ErrNoRoot) {
		m.warn(err)
	}
}

func (m *Manager) findEnclosing() string {
	id := os.Getenv(envID)
	if id == "" || cmp.Or(os.Getenv(envOwner), DefaultOwner) != m.Owner() {
		return ""
	}
	tag := m.root.Tag()
	if dir := os.Getenv(envDir); dir != "" && taskfs.TagOf(dir) != tag || givenElsewhere(os.Environ(), tag, m.key(id)) {
		return ""
	}
	if _, err := m.root.Load(m.key(id)); errors.Is(err, taskfs.ErrNoTask) {
		return ""
	}
	return id
}

// inside returns the key of the caller's task, for a verb that makes sense only there.
func (m *Manager) inside(verb string) (task.Key, error) {
	if id := m.enclosing(); id != "" {
		return m.key(id), nil
	}
	return "", fault.Invalidf("%s works only inside a task", verb).Hintf("it needs the %s, %s and %s that the task was given", envID, envDir, envOwner)
}

func (m *Manager) requester() task.Requester {
	if id := m.enclosing(); id != "" && m.options.Requester == task.ByUser {
		return task.ByTask(id)
	}
	return m.options.Requester
}
