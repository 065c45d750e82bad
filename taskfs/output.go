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
)

// Output goes around the journal. The log of a task that has run for syncedAfter is synced
// before its outcome; for a quicker one that would cost more than the task.
const (
	syncedAfter = time.Second
	syncMargin  = 100 * time.Millisecond // for the time between the sync and the outcome's date
)

// SyncOutput makes the log of a task that has ended durable, unless it was quick. Call it
// before the outcome is stored, and without the root's lock.
func (d Dir) SyncOutput(record *task.Record) error {
	if time.Since(record.StartedAt).Abs() < syncedAfter-syncMargin {
		return nil
	}
	if err := tasklog.Sync(d.path); err != nil {
		return err
	}
	if log, err := d.Output(); err != nil || !log.HasFiles() {
		return err
	}
	// A replay would make the directory again, but empty.
	shard := filepath.Dir(d.path)
	owner := filepath.Dir(shard)
	for _, dir := range []string{shard, owner, filepath.Dir(owner), filepath.Dir(filepath.Dir(owner))} {
		if err := disk.SyncDir(dir); err != nil {
			return err
		}
	}
	return nil
}

// OutputOf opens a task's log, with all that its record and result, if any, know of it.
func (d Dir) OutputOf(record *task.Record, result *task.Result) (*tasklog.Log, error) {
	log, err := d.Output()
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
func (d Dir) PreviewsOutput(record *task.Record) bool {
	answer, err := d.Answer()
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
			_ = r.Dir(record.Key()).noteLostOutput(record, &result)
		}
	}
	return nil
}

func (d Dir) noteLostOutput(record *task.Record, result *task.Result) error {
	log, err := d.OutputOf(record, result)
	if err != nil {
		return err
	}
	endedInText := result.Output != "" && !strings.HasSuffix(result.Output, "\x00") && d.PreviewsOutput(record)
	if endedInText || record.Agent != nil {
		if err := log.TrimZeros(); err != nil {
			return err
		}
	}
	if !log.Unexplained() {
		return nil
	}
	cause := tasklog.PowerCut
	if stored, err := d.Result(); err == nil && stored != nil && !log.HasFiles() { // what was written later has survived
		cause = tasklog.PowerCutOrRemoved
	}
	if err := disk.MakeDirs(d.path); err != nil {
		return err
	}
	return tasklog.NoteCrash(d.path, cause)
}
