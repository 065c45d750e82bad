package taskfs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// Repair rebuilds the index and moves what is unreadable to damaged/. It deletes
// nothing else, and returns the problems that it set out to mend.
func (r *Root) Repair(progress func(done, total int)) (found []Problem, err error) {
	err = r.exclusively(func(j *journal) error {
		findings, err := r.check(progress)
		if err != nil {
			return err
		}
		found = findings.Problems
		// With the index marked as lost, a crash in mid-repair ends in a rebuild.
		if err := inOrder(func() error { return disk.Remove(r.abs(counterPath(seqCounter))) }, func() error { return r.checkpoint(j) }); err != nil {
			return err
		}
		for _, problem := range found {
			if problem.fix != nil {
				err = errors.Join(err, disk.IgnoreMissing(problem.fix()))
			}
		}
		return errors.Join(err, r.rebuildIndex(j))
	})
	if errors.Is(err, ErrNoRoot) {
		return nil, nil
	}
	return found, err
}

// setAside returns the fix that moves path to damaged/.
func (r *Root) setAside(path string) func() error {
	return func() error {
		name := damagedDir + "/" + strings.ReplaceAll(path, "/", "-")
		name = name[:min(len(name), 200)]
		free := name
		for n := 2; disk.Exists(r.abs(free)); n++ {
			free = fmt.Sprintf("%s.%d", name, n)
		}
		return r.inDir(free, func(to string) error { return disk.Rename(r.abs(path), to) })
	}
}

// restoreResult takes a result from its copy in the event log. Without that, the
// outcome is unknown, and the whole task is set aside.
func (r *Root) restoreResult(record *task.Record) error {
	key := record.Key()
	var settled task.Envelope
	_, err := r.Dir(key).Events(0, func(event StoredEvent) error {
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
func (r *Root) mendEvents(record *task.Record) error {
	log := &eventLog{}
	_, err := r.Dir(record.Key()).Events(0, func(event StoredEvent) error {
		if event.Seq > log.seq && event.Type != task.EventSettled {
			log.seq, log.added = event.Seq, append(log.added, event.Line...)
		}
		return nil
	})
	if result, _ := r.Dir(record.Key()).Result(); err == nil && result != nil {
		err = log.add(record, task.NewEvent(task.EventSettled, result), result.CreatedAt)
	}
	if err != nil {
		return err
	}
	return r.supersede(taskFile(record.Key(), eventsFile), log.added)
}

// supersede replaces a file, and keeps the old one in damaged/.
func (r *Root) supersede(path string, data []byte) error {
	if err := disk.IgnoreMissing(r.setAside(path)()); err != nil {
		return err
	}
	return disk.ReplaceDurably(r.abs(path), data)
}
