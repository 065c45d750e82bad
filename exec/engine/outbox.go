package engine

import "tasks/taskfs/task"

// StoreOutbox stores a task's outbox now, without leaving that to its supervisor.
func (e *Engine) StoreOutbox(key task.Key) error { return e.reconciler().storeOutbox(key) }

// storeOutbox has a transaction of its own: a result is made from the files, and would not show
// an answer or a delivery of the same one.
func (r reconciler) storeOutbox(key task.Key) error {
	if r.root.Dir(key).Outbox().Empty() {
		return nil
	}
	return r.Transact(func(tx *Tx) error {
		record, err := tx.Load(key)
		if err != nil || record.Status != task.Running {
			return err
		}
		return tx.Worker().ApplyAll(record, nil, tx.Now.Time)
	})
}
