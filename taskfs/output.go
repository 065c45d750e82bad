package taskfs

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// Logs is a task's output, and an agent's answer.
type Logs struct{ dir Dir }

// Logs returns those of the task.
func (d Dir) Logs() Logs { return Logs{d} }

// Output opens the task's log.
func (l Logs) Output() (*tasklog.Log, error) { return tasklog.OpenOutput(l.dir.path) }

// Answer opens an agent's last message.
func (l Logs) Answer() (*tasklog.Log, error) { return tasklog.OpenAnswer(l.dir.path) }

// Both is Output and Answer, for the price of one listing.
func (l Logs) Both() (output, answer *tasklog.Log, err error) {
	names, err := disk.ReadNames(l.dir.path)
	if err != nil {
		return nil, nil, err
	}
	return tasklog.OpenListed(l.dir.path, names)
}

// NewWriter starts the task's log. A limit of 0 keeps everything.
func (l Logs) NewWriter(limit units.Size) *tasklog.Writer {
	return tasklog.NewWriter(l.dir.path, int64(limit))
}

// Output goes around the journal. The log of a task that has run for syncedAfter is synced
// before its outcome; for a quicker one that would cost more than the task.
const (
	syncedAfter = time.Second
	syncMargin  = 100 * time.Millisecond // for the time between the sync and the outcome's date
)

// Sync makes the log of a task that has ended durable, unless it was quick. Call it
// before the outcome is stored, and without the root's lock.
func (l Logs) Sync(record *task.Record) error {
	if time.Since(record.StartedAt).Abs() < syncedAfter-syncMargin {
		return nil
	}
	if err := tasklog.Sync(l.dir.path); err != nil {
		return err
	}
	if log, err := l.Output(); err != nil || !log.HasFiles() {
		return err
	}
	// A replay would make the directory again, but empty.
	shard := filepath.Dir(l.dir.path)
	owner := filepath.Dir(shard)
	for _, dir := range []string{shard, owner, filepath.Dir(owner), filepath.Dir(filepath.Dir(owner))} {
		if err := disk.SyncDir(dir); err != nil {
			return err
		}
	}
	return nil
}

// OutputOf opens a task's log, with all that its record and result, if any, know of it.
func (l Logs) OutputOf(record *task.Record, result *task.Result) (*tasklog.Log, error) {
	log, err := l.Output()
	if err != nil {
		return nil, err
	}
	log.History = tasklog.History{Limit: int64(record.MaxOutput), Growing: result == nil}
	if result != nil {
		log.End = max(log.End, result.OutputBytes)
		log.History.WriteError = tasklog.Cause(result.OutputError)
	}
	log.History.Written = log.End
	return log, nil
}

// PreviewsOutput reports whether a result's preview is of the log, and not of an answer.
func (l Logs) PreviewsOutput(record *task.Record) bool {
	answer, err := l.Answer()
	return record.Agent == nil && err == nil && answer.End == 0
}

// noteLostOutput looks, before the journal is replayed, at the logs that a power cut could have
// taken: those of the quick tasks that ended since the last checkpoint. Later, nothing would
// tell that from a removal.
func noteLostOutput(r *Root) error {
	ops, err := journal.Committed(&r.tree)
	if err != nil {
		return err
	}
	results := map[string][]byte{}
	for _, o := range ops {
		if o.Kind == journal.Put && filepath.Base(o.Path) == resultFile {
			results[o.Path] = o.Data
		}
	}
	for _, record := range recordsIn(ops) {
		var result task.Result
		if json.Unmarshal(results[taskFile(record.Key(), resultFile)], &result) != nil || result.OutputBytes == 0 {
			continue
		}
		if record.FinishedAt.Sub(record.StartedAt) < syncedAfter {
			// A note only explains. It must not keep a full disk from being recovered.
			_ = r.Dir(record.Key()).Logs().noteLostOutput(record, &result)
		}
	}
	return nil
}

func (l Logs) noteLostOutput(record *task.Record, result *task.Result) error {
	log, err := l.OutputOf(record, result)
	if err != nil {
		return err
	}
	endedInText := result.Output != "" && !strings.HasSuffix(result.Output, "\x00") && l.PreviewsOutput(record)
	if endedInText || record.Agent != nil {
		if err := log.TrimZeros(); err != nil {
			return err
		}
	}
	if !log.Unexplained() {
		return nil
	}
	cause := tasklog.PowerCut
	if stored, err := l.dir.Result(); err == nil && stored != nil && !log.HasFiles() { // what was written later has survived
		cause = tasklog.PowerCutOrRemoved
	}
	if err := disk.MakeDirs(l.dir.path); err != nil {
		return err
	}
	return tasklog.NoteCrash(l.dir.path, cause)
}
