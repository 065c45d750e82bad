package taskfs

import (
	"fmt"
	"os"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// Runtime is the files that a task has only while it is active.
type Runtime struct{ dir Dir }

// isTransient reports whether a name in a task's directory goes when the task settles.
func isTransient(name string) bool {
	switch name {
	case inboxDir, outboxDir, reportFile, wakeFIFO, relayFIFO, witnessFIFO, unlaunchedMark, disownedMark,
		terminalSocket, terminalSocket + ipc.PendingSuffix, attachingMark,
		stopMarker, deadlineMarker, exitMarker, noCommandMarker:
		return true
	}
	return strings.HasPrefix(name, launchedPrefix)
}

// Alive reports whether anyone holds the right to run the task.
func (r Runtime) Alive() (bool, error) { return disk.ProbeLock(r.dir.Path()) }

// Notify wakes the task's supervisor, and reports whether there is one.
func (r Runtime) Notify(n ipc.Notification) bool { return ipc.Notify(r.dir.file(wakeFIFO), n) }

// launchedFormat is PID.START.SESSION.
const launchedFormat = launchedPrefix + "%d.%d.%s"

// MarkLaunched removes the proof that the task's command never started. Call it before the
// fork. The mark's new name identifies the supervisor, which the record of a quick command
// never does.
func (r Runtime) MarkLaunched(run *task.Run) error {
	name := fmt.Sprintf(launchedFormat, run.Supervisor.PID, run.Supervisor.Start, run.Session)
	return disk.IgnoreMissing(disk.Rename(r.dir.file(unlaunchedMark), r.dir.file(name)))
}

// LaunchedBy returns run, with its supervisor taken from that mark if it names none.
func (r Runtime) LaunchedBy(run task.Run) task.Run {
	// If the mark cannot be read, the supervisor stays unknown.
	names, _ := disk.ReadNames(r.dir.Path())
	for _, name := range names {
		if strings.HasPrefix(name, launchedPrefix) && run.Supervisor.PID == 0 {
			_, _ = fmt.Sscanf(name, launchedFormat, &run.Supervisor.PID, &run.Supervisor.Start, &run.Session) // a run may have no session
		}
	}
	return run
}

// Unlaunched reports whether MarkLaunched has yet to be called. That call is not synced, so
// this proves nothing about a run of an earlier boot.
// Nor does a mark that came back from a backup: it is no longer a link to the FIFO, or it is
// younger than its own date.
func (r Runtime) Unlaunched() bool {
	mark := r.dir.file(unlaunchedMark)
	info, err := os.Lstat(mark)
	return err == nil && hardLinked(mark) && birthTime(mark) <= info.ModTime().UnixNano()
}

// OpenWitness returns a named pipe for the command's stdout. A caller who cannot see the
// task's processes can then still ask whether any is left.
func (r Runtime) OpenWitness() (read, write *os.File, err error) {
	return ipc.OpenPipe(r.dir.file(witnessFIFO))
}

// Witnessed reports whether some process still holds that pipe.
func (r Runtime) Witnessed() bool { return ipc.HasWriter(r.dir.file(witnessFIFO)) }

// JoinRelay returns nil if nobody is waiting for the task's output.
func (r Runtime) JoinRelay() *ipc.RelayWriter { return ipc.JoinRelay(r.dir.file(relayFIFO)) }

// RuntimeTx is what a transaction does to the Runtime of tasks.
type RuntimeTx struct{ tx *Tx }

// Runtime returns that of the transaction.
func (tx *Tx) Runtime() RuntimeTx { return RuntimeTx{tx} }

// AcquireRun takes the right to run a task. The result is usable once the transaction commits.
func (r RuntimeTx) AcquireRun(record *task.Record) *ipc.Live {
	dir := r.tx.root.Dir(record.Key())
	live := &ipc.Live{}
	r.tx.onAbort = append(r.tx.onAbort, live.Close)
	r.tx.alongside = append(r.tx.alongside, func() error {
		wake := dir.file(wakeFIFO)
		if err := live.Acquire(dir.Path(), wake); err != nil {
			return err
		}
		mark := dir.file(unlaunchedMark)
		return disk.Replacing(mark, func() error { return disk.Link(wake, mark) })
	})
	return live
}

// OpenRelay makes a new task's relay. The result is usable once the transaction commits.
func (r RuntimeTx) OpenRelay(record *task.Record) *ipc.RelayReader {
	path := r.tx.root.Dir(record.Key()).file(relayFIFO)
	relay := &ipc.RelayReader{}
	r.tx.onAbort = append(r.tx.onAbort, relay.Close)
	r.tx.alongside = append(r.tx.alongside, func() error { return relay.Open(path) })
	return relay
}

// Wake notifies a task's supervisor as part of the transaction, so that it is woken even if
// this process is killed after the commit.
func (r RuntimeTx) Wake(key task.Key) {
	r.tx.last.add(journal.Wake, taskFile(key, wakeFIFO))
}
