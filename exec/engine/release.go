package engine

import (
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Release ends the hold or the delay of queued tasks, and returns those that it released. Any of
// them may have started since the caller saw it, so applies is asked of each under the lock.
func (e *Engine) Release(refs []taskfs.Ref, applies func(*task.Record) bool) ([]*task.Record, error) {
	var released []*task.Record
	err := e.Transact(func(tx *Tx) error {
		for record := range tx.Find.Each(refs) {
			if applies(record) {
				record.Release()
				tx.Save(record)
				released = append(released, record)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return released, nil
}
