package taskfs

import (
	"errors"
	"maps"
	"slices"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// The first release ignores "requires", and its supervisors outlive an upgrade. But it starts
// nothing while queues.json holds a queue that it finds invalid, and still settles its own
// tasks. So that file has one such entry, the fence, for as long as a queue, or a task that
// was left queued, requires a feature. Its name is too long to be a real queue's.
const fenceName = "~ This entry is not a queue. It keeps the first release of tasks from starting " +
	"what it does not understand, and it goes away when no task is queued."

// fence has a slot variable with no value, whose name ends up in that release's error message.
func fence() task.Queue {
	return task.Queue{Slots: 1, SlotEnv: []task.SlotEnv{{Name: "a newer release has queued tasks here, so upgrade tasks; its fence"}}}
}

// queuesOnDisk is queues.json as it was read.
type queuesOnDisk struct {
	queues task.Queues // less the fence
	fenced bool
	stored stored
}

func readQueues(r *Root) (queuesOnDisk, error) {
	path := r.abs(queuesFile)
	file := queuesOnDisk{queues: task.Queues{}}
	data, err := disk.ReadFile(path)
	if err != nil {
		return file, disk.IgnoreMissing(err)
	}
	var queues task.Queues
	file.stored, err = decodeStored(data, &queues)
	if err != nil {
		return file, damaged(path, err)
	}
	for name, queue := range queues {
		if name == fenceName {
			file.fenced = true
			continue
		}
		if err := queue.Check(); err != nil {
			return file, damaged(path, err)
		}
		file.queues[name] = queue
	}
	return file, nil
}

// Queues reads the settings of every queue that has been named.
func (s Settings) Queues() (task.Queues, error) {
	file, err := readQueues(s.root)
	if err != nil {
		return nil, err
	}
	return file.queues, nil
}

// SetQueues stores the settings of all queues. Each keeps the keys that this build does not know.
func (tx *Tx) SetQueues(queues task.Queues) {
	tx.queues = queues
	tx.changes.Schedule = true
}

// queueOps rewrites queues.json if the transaction has set the queues, or moves the fence.
func queueOps(tx *Tx) (ops opList, err error) {
	raise := tx.batch != nil && tx.Queued() > 0 || slices.ContainsFunc(tx.changed, func(d *draft) bool {
		return d.record.Status == task.Queued && len(d.record.Requires) > 0
	})
	drained := tx.hadQueued && tx.Queued() == 0
	raise = raise || tx.needsFence && tx.Queued() > 0
	if tx.queues == nil && !raise && !drained {
		return nil, nil
	}
	file, err := readQueues(tx.root)
	if errors.Is(err, ErrDamaged) && tx.queues == nil {
		return nil, nil // no build starts anything until it is repaired
	}
	if err != nil {
		return nil, err
	}
	queues := file.queues
	if tx.queues != nil {
		queues = maps.Clone(tx.queues)
	}
	fenced := raise || file.fenced && tx.Queued() > 0 || queues.RequireFeatures()
	if tx.queues == nil && fenced == file.fenced {
		return nil, nil
	}
	if fenced {
		queues[fenceName] = fence()
	}
	data, err := encodeStored(file.stored, queues)
	ops.put(queuesFile, data)
	return ops, err
}
