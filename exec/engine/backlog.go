package engine

import (
	"math"
	"slices"
	"sync"
	"time"

	"tasks/taskfs/task"
)

// backlog is what a supervisor knows of its task, and the disk does not yet. A goroutine of
// its own waits for the root's lock and for room on the disk, however long that takes, so
// that the supervisor never has to. It is safe for concurrent use.
//
// The task as the supervisor knows it is the stored record, with the changes replayed on top.
type backlog struct {
	engine *Engine
	key    task.Key
	token  string
	writer sync.WaitGroup
	closed chan struct{} // the writer is to leave the rest to Finish

	// mu is held from the start of a transaction to its end, but never in the wait for the
	// root's lock. So a change is either on the disk or in the list, never in both.
	mu       sync.Mutex
	changes  []*change
	pending  pendingUpdate
	clears   int           // how often that has been emptied
	latest   *task.Record  // as last committed, until it is taken or the disk is read
	since    time.Time     // when the writer last started or stored something; zero if none runs
	tried    chan struct{} // closed, and replaced, when a transaction ends
	err      error         // of the last try
	failures int           // in a row
}

// change is one alteration of a running task.
type change struct {
	// alter, if set, is replayed on every copy of the record until the change is stored.
	alter func(*task.Record)
	// store, if set, is the part that needs a transaction. It runs at each try.
	store func(*Tx, *task.Record) error
	// lazy means that it waits for a transaction that something else calls for.
	lazy bool
	// last means that it ends an attempt, so nothing that the worker said may be stored later.
	last bool
	// done, if set, is called when it is stored, or never can be.
	done func()

	stored bool
}

const (
	// lockTimeout is how long a supervisor waits for a change to be stored before it goes on.
	lockTimeout = 100 * time.Millisecond
	forever     = time.Duration(math.MaxInt64)
)

func newBacklog(e *Engine, record *task.Record) *backlog {
	return &backlog{engine: e, key: record.Key(), token: record.Run.Token, closed: make(chan struct{}), tried: make(chan struct{})}
}

// add puts a change behind those that wait.
func (b *backlog) add(c *change) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changes = append(b.changes, c)
	if !c.lazy {
		b.startWriter()
	}
}

// submit adds a change, and reports whether it was stored within timeout.
func (b *backlog) submit(c *change, timeout time.Duration) (stored bool) {
	b.add(c)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.await(timeout, func() bool { return c.stored })
}

// submitUpdate adds what the worker has said, and gives it lockTimeout to be stored.
func (b *backlog) submitUpdate(update task.WorkerUpdate) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.await(forever, func() bool { return !b.pending.full() })
	b.pending.add(update)
	b.startWriter()
	clears := b.clears
	b.await(lockTimeout, func() bool { return b.clears > clears })
}

func (b *backlog) unstoredReport() task.Report {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.pending.waiting() {
		return task.Report{}
	}
	latest := b.engine.root.Dir(b.key).Outbox().LatestReport(b.pending.said)
	if latest == nil {
		return task.Report{}
	}
	return *latest
}

// takeUpOutbox has the task's outbox stored, if anything is in it. Any update takes it along.
func (b *backlog) takeUpOutbox() {
	if b.engine.root.Dir(b.key).Outbox().Empty() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending.add(task.WorkerUpdate{})
	b.startWriter()
}

// answerUnstored reports whether the answer on the disk is not the whole of it.
func (b *backlog) answerUnstored() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pending.answerCut || b.pending.hasAnswer
}

// forgetAnswer is for a new attempt, whose answer starts afresh.
func (b *backlog) forgetAnswer() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending.answerCut = false
}

// await waits, with mu held, until stored reports true, a try fails, or the writer has waited
// for that long. So once it has fallen behind, nobody waits at all.
func (b *backlog) await(timeout time.Duration, stored func() bool) bool {
	for !stored() && b.err == nil && time.Since(b.since) < timeout {
		tried := b.tried
		timeout := time.After(timeout - time.Since(b.since))
		b.mu.Unlock()
		select {
		case <-tried:
		case <-timeout:
		}
		b.mu.Lock()
	}
	return stored()
}

// failing reports whether the last try at storing failed.
func (b *backlog) failing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err != nil
}

// progress says whether a change is stored, or else why it never will be, if so.
func (b *backlog) progress(c *change) (stored bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !c.stored && b.since.IsZero() {
		return false, b.err
	}
	return c.stored, nil
}

// withdraw takes a change back, unless it has been stored.
func (b *backlog) withdraw(c *change) (stored bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changes = slices.DeleteFunc(b.changes, func(other *change) bool { return other == c })
	return c.stored
}

// peek returns the task as the supervisor knows it, with what others have stored.
func (b *backlog) peek() (*task.Record, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.load()
}

// read is peek for the owner of the Run, who then has no use for an earlier commit's record.
func (b *backlog) read() (*task.Record, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	record, err := b.load()
	if err == nil {
		b.latest = nil
	}
	return record, err
}

func (b *backlog) load() (*task.Record, error) {
	record, err := loadRun(b.engine.root.Load, b.key, b.token)
	if err != nil {
		return nil, err
	}
	return b.replay(record), nil
}

// takeLatest is read from the last commit's record, and not from the disk. It returns nil if
// there has been no commit since the last call of either.
func (b *backlog) takeLatest() *task.Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	record := b.latest
	if record == nil {
		return nil
	}
	b.latest = nil
	return b.replay(record)
}

func (b *backlog) replay(record *task.Record) *task.Record {
	for _, c := range b.changes {
		if c.alter != nil {
			c.alter(record)
		}
	}
	b.pending.replay(record)
	return record
}
