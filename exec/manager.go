// Package exec is the front for the command line and the MCP server: what one owner can ask
// of one root, and the JSON documents that answer. It finds tasks, waits for them and words
// what it sees. Every change to a task's lifecycle is made by package engine.
package exec

import (
	"cmp"
	"sync"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// DefaultOwner is the owner of a caller who names none.
const DefaultOwner = task.DefaultOwner

// Options says who is calling, and on what root.
type Options struct {
	Dir       string // empty for the default root
	Owner     string
	Umask     int            // the caller's, for the commands that it submits
	Requester task.Requester // who a top-level caller's stops are attributed to
	Warn      func(error)    // told of trouble that does not fail the request
	// Postpone, if set, is given the marking of a wait's tasks as seen, for a caller whose reader
	// gets the outcomes later or never.
	Postpone func(markSeen func())
}

// Manager acts on one root for one owner. Its own methods submit, show, stop and remove
// tasks, and its services do the rest. It is safe for concurrent use.
type Manager struct {
	*session
	Select    SelectService
	Lists     ListService
	Waits     WaitService
	Output    OutputService
	Events    EventService
	Inbox     InboxService
	Terminals TerminalService
	Queues    QueueService
	Leases    LeaseService
	Settings  SettingService
	Projects  ProjectService
}

// Open checks the root and reconciles it with what is alive.
func Open(options Options) (*Manager, error) {
	m, err := OpenUnreconciled(options)
	if err != nil {
		return nil, err
	}
	m.Reconcile()
	return m, nil
}

// OpenUnreconciled is Open with no side effect.
func OpenUnreconciled(options Options) (*Manager, error) {
	options.Owner = cmp.Or(options.Owner, DefaultOwner)
	options.Requester = cmp.Or(options.Requester, task.ByUser)
	if err := task.CheckName("owner", options.Owner); err != nil {
		return nil, err
	}
	if options.Dir == "" {
		dir, err := taskfs.DefaultPath()
		if err != nil {
			return nil, err
		}
		options.Dir = dir
	}
	e, err := engine.Open(options.Dir, options.Warn)
	if err != nil {
		return nil, err
	}
	s := &session{engine: e, root: e.Root(), identity: identity{options: options}}
	s.enclosing = sync.OnceValue(func() string { return e.Enclosing(options.Owner) })
	s.root.TxLock().SetInside(s.enclosingKey)
	return &Manager{
		s, SelectService{s}, ListService{s}, WaitService{s}, OutputService{s}, EventService{s}, InboxService{s},
		TerminalService{s}, QueueService{s}, LeaseService{s}, SettingService{s}, ProjectService{s},
	}, nil
}

// Reconcile brings the records in line with what is alive.
func (m *Manager) Reconcile() { m.reconcile() }

// Owner is whose tasks the manager sees.
func (m *Manager) Owner() string { return m.options.Owner }

// Resolve finds the owner's task that ref names.
func (m *Manager) Resolve(ref string) (task.Key, error) { return m.resolve(ref) }
