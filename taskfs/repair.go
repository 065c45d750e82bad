package taskfs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// Repair rebuilds the index and moves what is unreadable to damaged/. It deletes
// nothing else, and returns the problems that it set out to mend.
func (d Doctor) Repair(progress func(done, total int)) (found []Problem, err error) {
	err = d.root.exclusively(func(j *journal.Journal) error {
		findings, err := checkRoot(d.root, progress)
		if err != nil {
			return err
		}
		found = findings.Problems
		// With the index marked as lost, a crash in mid-repair ends in a rebuild.
		if err := invalidateIndex(d.root, j); err != nil {
			return err
		}
		// One fix that fails must not hold back the others, or the rebuild.
		var failures []error
		for _, problem := range found {
			if problem.fix != nil {
				failures = append(failures, disk.IgnoreMissing(problem.fix()))
			}
		}
		failures = append(failures, rebuildIndex(d.root, j))
		return errors.Join(failures...)
	})
	if errors.Is(err, ErrNoRoot) {
		return nil, nil
	}
	return found, err
}

// repairer has the fixes that a Problem can carry.
type repairer struct{ root *Root }

// setAside returns the fix that moves path to damaged/.
func (r repairer) setAside(path string) func() error {
	return func() error {
		name := damagedDir + "/" + strings.ReplaceAll(path, "/", "-")
		name = name[:min(len(name), 200)]
		free := name
		for n := 2; disk.Exists(r.root.abs(free)); n++ {
			free = fmt.Sprintf("%s.%d", name, n)
		}
		return r.root.tree.InDir(free, func(to string) error { return disk.Rename(r.root.abs(path), to) })
	}
}

// restoreResult takes a result from its copy in the event log. Without that, the
// outcome is unknown, and the whole task is set aside.
func (r repairer) restoreResult(record *task.Record) error {
	key := record.Key()
	var settled task.Envelope
	_, err := r.root.Dir(key).Events().Read(0, func(event StoredEvent) error {
		if event.Type != task.EventSettled {
			return nil
		}
		return json.Unmarshal(event.Line, &settled)
	})
	var result task.Result
	if err != nil || json.Unmarshal(settled.Payload, &result) != nil || result.Status != record.Status {
		return r.setAside(taskDir(key))()
	}
	return r.supersede(taskFile(key, resultFile), append(settled.Payload, '\n'))
}

// mendEvents keeps the lines of an event log that are sound, and ends a finished
// task's with its result.
func (r repairer) mendEvents(record *task.Record) error {
	log := &eventLog{}
	_, err := r.root.Dir(record.Key()).Events().Read(0, func(event StoredEvent) error {
		if event.Seq > log.seq && event.Type != task.EventSettled {
			log.seq = event.Seq
			log.last = timestampOf(event.Line)
			log.added = append(log.added, event.Line...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// An unreadable result is a problem of its own, with its own fix.
	if result, _ := r.root.Dir(record.Key()).Result(); result != nil {
		if err := log.addSettled(record, task.NewEvent(task.EventSettled, result).Payload, result.CreatedAt); err != nil {
			return err
		}
	}
	return r.supersede(taskFile(record.Key(), eventsFile), log.added)
}

// supersede replaces a file, and keeps the old one in damaged/.
func (r repairer) supersede(path string, data []byte) error {
	if err := disk.IgnoreMissing(r.setAside(path)()); err != nil {
		return err
	}
	return disk.ReplaceDurably(r.root.abs(path), data)
}
