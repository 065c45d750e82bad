package taskfs

import (
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/index"
	"tasks/taskfs/ipc"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Each context that has tasks waiting has a launcher, and each launcher a FIFO that is named
// after its context. The launcher is alive while that FIFO has a reader.

// Launchers is the FIFOs of a root's launchers.
type Launchers struct{ root *Root }

// Launchers returns those of the root.
func (r *Root) Launchers() Launchers { return Launchers{r} }

func launcherFile(id task.ContextID) string { return launchersDir + "/" + task.FileName(string(id)) }

// Path is that of a context's FIFO.
func (l Launchers) Path(id task.ContextID) string { return l.root.abs(launcherFile(id)) }

// Alive reports whether a context has a launcher.
func (l Launchers) Alive(id task.ContextID) bool { return ipc.HasReader(l.Path(id)) }

// all lists the contexts that have a FIFO. If that fails, the next invocation makes up for it.
func (l Launchers) all() []task.ContextID {
	names, _ := disk.ReadNames(l.root.abs(launchersDir))
	return textutil.Strings[task.ContextID](names)
}

// AnyAlive reports whether there is a launcher, other than that of the given context. A FIFO
// whose name is no context's is the first release's, whose process the fence may have disabled.
func (l Launchers) AnyAlive(except task.ContextID) bool {
	return slices.ContainsFunc(l.all(), func(id task.ContextID) bool { return id != except && id.Valid() && l.Alive(id) })
}

// NotifyAll wakes every launcher now, with no transaction.
func (l Launchers) NotifyAll() {
	for _, id := range l.all() {
		ipc.Notify(l.Path(id), ipc.Notification{})
	}
}

// LauncherTx is what a transaction does to launchers.
type LauncherTx struct{ tx *Tx }

// Launchers returns that of the transaction.
func (tx *Tx) Launchers() LauncherTx { return LauncherTx{tx} }

// Wake makes a context's launcher read the index again, once the transaction commits.
func (l LauncherTx) Wake(id task.ContextID) { l.tx.last.add(journal.Wake, launcherFile(id)) }

// WakeAll is Wake for every launcher.
func (l LauncherTx) WakeAll() {
	for _, id := range l.tx.root.Launchers().all() {
		l.Wake(id)
	}
}

// Create makes the FIFO to pass to a context's new launcher.
func (l LauncherTx) Create(id task.ContextID) (*ipc.LauncherFIFO, error) {
	var fifo *ipc.LauncherFIFO
	err := l.tx.root.tree.InDir(launcherFile(id), func(path string) (err error) {
		fifo, err = ipc.NewLauncherFIFO(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	l.tx.onAbort = append(l.tx.onAbort, fifo.Close)
	return fifo, nil
}

// Release removes a context's FIFO, if it has one. Call it in the transaction that found
// nothing left to do, so that the next task to need a launcher gets a new one.
func (l LauncherTx) Release(id task.ContextID) {
	if disk.Exists(l.tx.root.Launchers().Path(id)) {
		l.tx.last.add(journal.Remove, launcherFile(id))
	}
}

// Forget takes a task out of its context's set. The first release does not know that set,
// so a task that it settles stays in it.
func (l LauncherTx) Forget(id task.ContextID, ref Ref) {
	page, line := placeOf(ref)
	l.tx.index.Remove(index.Member{Set: string(WaitingIn(id)), Page: page, Line: line})
}

// hookSlots is how many hooks may be starting at once, in the whole root.
const hookSlots = 8

// TakeHookSlot returns the function that gives the slot back, or nil if none is free. A slot
// is a flock, so a launcher that dies frees its own.
func (l Launchers) TakeHookSlot() (release func(), err error) {
	for slot := range hookSlots {
		var file disk.File
		err := l.root.tree.InDir(hookSlotsDir+"/"+strconv.Itoa(slot), func(path string) (err error) {
			file, err = disk.Open(path, unix.O_RDWR|unix.O_CREAT)
			return err
		})
		if err != nil {
			return nil, err
		}
		if file.TryLock(unix.LOCK_EX) == nil {
			return file.Close, nil
		}
		file.Close()
	}
	return nil, nil
}
