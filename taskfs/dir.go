package taskfs

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Dir is the files of one task, which need not exist. It gives no access to other tasks.
type Dir struct {
	key  task.Key
	path string
}

// Dir returns a task's files.
func (r *Root) Dir(key task.Key) Dir { return Dir{key, r.abs(taskDir(key))} }

// Key identifies the task.
func (d Dir) Key() task.Key { return d.key }

// Path is the directory's absolute path.
func (d Dir) Path() string { return d.path }

func (d Dir) file(name string) string { return d.path + "/" + name }

// Inbox is the messages that were sent to the task.
func (d Dir) Inbox() Inbox { return Inbox{d} }

// Runtime is the files that exist only while the task is active.
func (d Dir) Runtime() Runtime { return Runtime{d} }

// WorktreePath is where a git worktree goes. Ask the Dir of a record's HomeKey: a resume
// chain uses one path, because agents file their conversations by directory.
func (d Dir) WorktreePath() string { return d.file(worktreeDir) }

// HasWorktree reports whether that worktree is there.
func (d Dir) HasWorktree() bool { return disk.Exists(d.WorktreePath()) }

// MakeScratch returns the private directory that a resume chain shares. Ask the Dir of a
// record's HomeKey.
func (d Dir) MakeScratch() (string, error) {
	path := d.file(scratchDir)
	return path, disk.MakeDir(path)
}

// Published reports whether readers can find a task's record.
func (d Dir) Published() bool { return disk.Exists(d.file(recordFile)) }

// Result reads a task's result, or returns nil if it has none.
func (d Dir) Result() (*task.Result, error) {
	path := d.file(resultFile)
	var result task.Result
	if found, err := readJSON(path, &result); !found {
		return nil, err
	}
	if !slices.Contains(task.Statuses(), result.Status) || result.Status.Active() {
		return nil, damaged(path, fmt.Errorf("%s is no final status", textutil.Quote(string(result.Status))))
	}
	if result.ShutdownOrigin != "" && !result.ShutdownOrigin.Known() {
		return nil, damaged(path, errors.New("it has an unknown origin"))
	}
	return &result, nil
}

// Report reads a running worker's latest turn.result. An unreadable one counts as none.
func (d Dir) Report() (report task.Report) {
	if latest := d.Outbox().LatestReport(nil); latest != nil { // first, so that one on the move is not missed
		return *latest
	}
	_, _ = readJSON(d.file(reportFile), &report)
	return report
}

// Cursors is how far `output --new` has read each stream of a task.
type Cursors struct {
	Stdout int64 `json:"stdout"`
	Stderr int64 `json:"stderr"`
	Answer int64 `json:"answer,omitempty"`
}

// Cursors reads a task's cursors.
func (d Dir) Cursors() (cursors Cursors, err error) {
	_, err = readJSON(d.file(cursorFile), &cursors)
	return cursors, err
}

// SetCursors stores a task's cursors.
func (tx *Tx) SetCursors(record *task.Record, cursors Cursors) error {
	return putJSON(tx, taskFile(record.Key(), cursorFile), cursors)
}

// PatchPath is the file that holds what a task changed in its worktree.
func (d Dir) PatchPath() string { return d.file(patchFile) }

// CreateHookLog opens the file for the output of a task's --on-finish.
func (d Dir) CreateHookLog() (*os.File, error) {
	return os.OpenFile(d.file(hookLogFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, disk.FileMode)
}

// Reserve lets one caller at a time report a finished task, until it calls release or dies.
// It reports false if another caller has the task, or the task has no result.
func (d Dir) Reserve() (release func(), ok bool) { return d.reserve(resultFile) }

// ReserveAttention is Reserve for a task that is running, and so has no result.
func (d Dir) ReserveAttention() (release func(), ok bool) { return d.reserve(eventsFile) }

func (d Dir) reserve(name string) (release func(), ok bool) {
	f, err := disk.Open(d.file(name), unix.O_RDONLY)
	if err != nil {
		return func() {}, false
	}
	if f.TryLock(unix.LOCK_EX) != nil {
		f.Close()
		return func() {}, false
	}
	return f.Close, true
}
