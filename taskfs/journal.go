package taskfs

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
)

// Journal is the upkeep of a root's journal, and what it tells a reader who holds no lock.
type Journal struct{ root *Root }

// Journal returns that of the root.
func (r *Root) Journal() Journal { return Journal{r} }

// CheckpointIfLong empties the journal if it has grown long, unless another process is doing so.
// The sign of that is a flock on the journal. Without it, each of a crowd of supervisors that end
// together would queue for the root's lock twice more.
func (j Journal) CheckpointIfLong() error {
	if !journal.SeemsLong(&j.root.tree) {
		return nil
	}
	return disk.With(journal.Path(&j.root.tree), unix.O_RDWR, func(file disk.File) error {
		if errors.Is(file.TryLock(unix.LOCK_EX), unix.EWOULDBLOCK) { // after any other error, it can do without
			return nil
		}
		return j.Checkpoint()
	})
}

// Checkpoint drops what the journal holds now. It waits for the disk without the lock.
func (j Journal) Checkpoint() error {
	var mark journal.Mark
	err := j.root.exclusively(func(open *journal.Journal) error {
		mark = open.Mark()
		return nil
	})
	if err != nil {
		return err
	}
	if err := disk.SyncAll(j.root.path); err != nil {
		return err
	}
	return j.root.exclusively(func(open *journal.Journal) error { return open.CheckpointAt(mark) })
}

// hopeless is how long a transaction must have been held up for readers to stop waiting for it.
const hopeless = 5 * stallTimeout

// AwaitPublished returns when the transaction that is showing its changes, if one is, has shown
// them all. A reader who has seen a task end can then see what its end started.
func (j Journal) AwaitPublished() {
	entry := journal.Publishing(&j.root.tree)
	if entry == 0 || !j.writtenWithin(hopeless) {
		return
	}
	goesOn := func() bool { return journal.Publishing(&j.root.tree) == entry && j.root.txLock.Busy() }
	for began := time.Now(); goesOn() && time.Since(began) < stallTimeout; { // its writer may be stopped
		time.Sleep(200 * time.Microsecond)
	}
}

func (j Journal) writtenWithin(span time.Duration) bool {
	info, err := os.Stat(journal.Path(&j.root.tree))
	return err == nil && time.Since(info.ModTime()).Abs() < span
}

// maxReadings bounds ReadBetweenCommits, which a stream of commits could otherwise hold up for good.
const maxReadings = 100

// ReadBetweenCommits calls read again if a transaction showed its changes meanwhile. It is for a
// short reading whose parts must add up: midway, a slot shows both its old task and its next one.
// A writer that is stopped midway is seen there.
func (j Journal) ReadBetweenCommits(read func()) {
	for range maxReadings {
		if !j.commitsDuring(read) {
			return
		}
	}
}

// commitsDuring calls read, and reports whether a transaction showed its changes meanwhile.
func (j Journal) commitsDuring(read func()) bool {
	before := j.Revision()
	read()
	j.AwaitPublished()
	return j.Revision() != before
}

// Revision stands for all the transactions so far. Two are equal if none came between them.
type Revision journal.Mark

// Revision takes no lock. Take it before reading what it is to stand for.
func (j Journal) Revision() Revision { return Revision(journal.Position(&j.root.tree)) }
