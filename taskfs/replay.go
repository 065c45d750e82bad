package taskfs

import (
	"encoding/json"
	"path/filepath"
	"time"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// journaledRecords returns the records as a replay of the journal would leave them.
func journaledRecords(r *Root) ([]*task.Record, error) {
	ops, err := journal.Committed(&r.tree)
	return recordsIn(ops), err
}

func recordsIn(ops []journal.Op) (records []*task.Record) {
	for _, o := range ops {
		if o.Kind != journal.Put || filepath.Base(o.Path) != recordFile {
			continue
		}
		record := &task.Record{}
		if json.Unmarshal(o.Data, record) == nil && o.Path == taskFile(record.Key(), recordFile) {
			records = append(records, record)
		}
	}
	return records
}

// beforeReplay looks at the files as a reboot has left them.
func beforeReplay(r *Root, s survey) error {
	// Only in the directory where the journal was written does a missing task mean anything.
	if s.Stored != nil && s.Provenance == task.Original {
		if err := stopRemoved(r); err != nil {
			return err
		}
	}
	return noteLostOutput(r)
}

// stopRemoved keeps a replay from running a task whose directory was removed by hand.
//
// A power cut can take a directory too, but then also the task's line in the index, which was
// written later. Not every file system promises that order, so the task is not left out of the
// replay: it comes back with a request to stop, and is cancelled.
func stopRemoved(r *Root) error {
	records, err := journaledRecords(r)
	if err != nil {
		return err
	}
	view := r.View()
	for _, record := range records {
		dir := r.Dir(record.Key())
		if record.Status != task.Queued || disk.Exists(dir.path) || !view.lists(record) {
			continue
		}
		// The directory must not appear without its marker.
		staged := Dir{dir.key, dir.path + disk.StagedSuffix}
		if err := disk.MakeDirs(staged.path); err != nil {
			return err
		}
		if err := staged.Runtime().MarkStop(task.NewStop(task.OriginTargeted, task.BySystem, time.Now())); err != nil {
			return err
		}
		if err := disk.Rename(staged.path, dir.path); err != nil {
			return err
		}
	}
	return nil
}

// lists reports whether the index has a task among its owner's.
func (v *View) lists(record *task.Record) bool {
	owner, _ := record.Key().Split()
	for _, ref := range v.refs(string(AllOf(owner)), pageName(record.Seq>>pageBits)) {
		if ref == (Ref{record.Seq, record.Key()}) {
			return true
		}
	}
	return false
}
