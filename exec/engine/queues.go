package engine

import (
	"maps"
	"slices"

	"tasks/exec/backend/registry"
	"tasks/exec/request/option"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// maxComparedQueues bounds the time that a batch with a queue for each task holds the lock.
const maxComparedQueues = 16

// PutQueue stores a queue's settings. If it is new, and its name looks like a typo of
// another's, the caller is warned after the commit.
func (tx *Tx) PutQueue(name string, queue task.Queue) error {
	queues, err := tx.Queues()
	if err != nil {
		return err
	}
	if _, known := queues[name]; !known && name != task.DefaultQueue && !queue.Transient {
		tx.warnOfLookalike(name, queues)
	}
	queues[name] = queue
	tx.SetQueues(queues)
	return nil
}

func (tx *Tx) warnOfLookalike(name string, queues task.Queues) {
	tx.newQueues++
	if tx.newQueues > maxComparedQueues {
		return
	}
	for _, other := range append(slices.Sorted(maps.Keys(queues)), task.DefaultQueue) {
		if option.IsTypo(name, other) {
			warning := fault.Invalidf("the queue %s is new, and its name is nearly that of %s", textutil.Quote(name), textutil.Quote(other)).
				Hintf("if that is a typo, tasks queue rm forgets it once it has no active task")
			tx.afterCommit = append(tx.afterCommit, func() { tx.engine.Warn(warning) })
			return
		}
	}
}

// checkFits refuses a task that its queue could never start.
func (a *admitter) checkFits(spec *task.Spec) error {
	queues, err := a.Queues()
	if err != nil {
		return err
	}
	queue := queues.For(spec)
	if err := queue.CheckWeight(spec.Queue, spec.Weight); err != nil {
		return err
	}
	return registry.For(queue.Placement).CheckSpec(spec)
}

// CheckQueuedFit refuses to shrink a queue so far that a task which waits there could never start.
func (tx *Tx) CheckQueuedFit(name string, slots int) error {
	for _, owner := range tx.Owners() {
		for ref := range tx.Oldest(taskfs.WithStatus(owner, task.Queued)) {
			// Not through the transaction, which would keep every record in memory.
			record, err := tx.engine.root.Load(ref.Key)
			tx.engine.WarnUnlessRemoved(err)
			if err == nil && record.Queue == name && record.Weight > slots {
				return fault.Refusedf("queue %s cannot shrink that far: task %s is queued there with a weight of %d, and could never start", name, record.ID, record.Weight).
					Hintf("leave it %d slots, cancel it, or move it with tasks edit", record.Weight)
			}
		}
	}
	return nil
}

// ensureQueue makes a queue on its first use.
func (a *admitter) ensureQueue(spec *task.Spec) error {
	queues, err := a.Queues()
	if err != nil {
		return err
	}
	if _, known := queues[spec.Queue]; known || spec.Queue == task.DefaultQueue {
		return nil
	}
	return a.PutQueue(spec.Queue, queues.For(spec))
}

// dropIdleQueues removes each transient queue that has no active task.
func (tx *Tx) dropIdleQueues() {
	queues, err := tx.Queues()
	if err != nil { // whoever needs the queues reports that
		return
	}
	count := len(queues)
	maps.DeleteFunc(queues, func(name string, queue task.Queue) bool { return queue.Transient && !tx.hasActive(name) })
	if len(queues) < count {
		tx.SetQueues(queues)
	}
}

func (tx *Tx) hasActive(queue string) bool {
	if tx.QueuedIn(queue) > 0 {
		return true
	}
	for _, run := range tx.Running() {
		if run.Queue == task.FileName(queue) {
			return true
		}
	}
	return false
}
