package exec

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Queue is a queue as callers see it. The values of its slot variables are environment
// values, and so are not shown.
type Queue struct {
	Name      string      `json:"name"`
	Slots     int         `json:"slots"`
	SlotsUsed int         `json:"slots_used"`
	Running   int         `json:"running"`
	Queued    int         `json:"queued"`
	Paused    bool        `json:"paused"`
	SlotEnv   []string    `json:"slot_env"`
	Slurm     *task.Slurm `json:"slurm,omitempty"`
}

// Queues lists the queues by name, with the default one first.
func (m *Manager) Queues() (list []Queue, err error) {
	view := m.root.View()
	board, err := m.board(view, nil, time.Now())
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(board.Queues)), func(name string) bool { return name == task.DefaultQueue })
	for _, name := range append([]string{task.DefaultQueue}, others...) {
		list = append(list, describeQueue(view, board, name))
	}
	return list, view.Err()
}

func describeQueue(view *taskfs.View, board *task.Board, name string) Queue {
	settings := board.Queues.Get(name)
	queue := Queue{Name: name, Slots: settings.Slots, SlotsUsed: len(board.Taken(name)), Queued: view.QueuedIn(name), Paused: settings.Paused, SlotEnv: []string{}, Slurm: settings.Slurm}
	for _, claim := range board.Claims {
		if claim.Queue == task.FileName(name) {
			queue.Running++
		}
	}
	for _, env := range settings.SlotEnv {
		queue.SlotEnv = append(queue.SlotEnv, env.Name)
	}
	return queue
}

// QueueSettings is what `queue set` changes. A zero field stays as it is.
type QueueSettings struct {
	Slots        int
	SlotEnv      []task.SlotEnv
	ClearSlotEnv bool
	Slurm        *task.Slurm
	Local        bool // no longer on Slurm
}

// SetQueue makes or changes a queue. Given slot variables and no count, it has a slot for
// each value.
func (m *Manager) SetQueue(name string, settings QueueSettings) (Queue, error) {
	if settings.Slurm != nil && settings.Local {
		return Queue{}, fault.Invalidf("--slurm and --local exclude each other")
	}
	return m.changeQueue(name, true, func(c *change, queue *task.Queue) error {
		if len(settings.SlotEnv) > 0 || settings.ClearSlotEnv {
			queue.SlotEnv = settings.SlotEnv
		}
		if len(settings.SlotEnv) > 0 {
			settings.Slots = cmp.Or(settings.Slots, len(settings.SlotEnv[0].Values))
		}
		if settings.Slurm != nil || settings.Local {
			queue.Slurm = settings.Slurm
		}
		shrinks := settings.Slots != 0 && settings.Slots < queue.Slots
		queue.Slots = cmp.Or(settings.Slots, queue.Slots)
		if err := queue.Check(); err != nil || !shrinks {
			return err
		}
		return c.checkQueuedFit(name, queue.Slots)
	})
}

func (c *change) checkQueuedFit(name string, slots int) error {
	for _, owner := range c.Owners() {
		for ref := range c.Oldest(taskfs.WithStatus(owner, task.Queued)) {
			if record, err := c.m.root.Load(ref.Key); err == nil && record.Queue == name && record.Weight > slots {
				return fault.Refusedf("task %s is queued there with a weight of %d, and could never start", record.ID, record.Weight).
					Hintf("cancel it, or move it with tasks edit")
			}
		}
	}
	return nil
}

// PauseQueue stops or resumes the starting of a queue's tasks.
func (m *Manager) PauseQueue(name string, paused bool) (Queue, error) {
	return m.changeQueue(name, paused, func(_ *change, queue *task.Queue) error {
		queue.Paused = paused
		return nil
	})
}

// RemoveQueue forgets a queue that has no active task.
func (m *Manager) RemoveQueue(name string) (Queue, error) {
	if name == task.DefaultQueue {
		return Queue{}, fault.Refusedf("the default queue cannot be removed")
	}
	return m.changeQueue(name, false, nil)
}

// changeQueue alters a queue, or removes it if alter is nil, and returns it as it then is.
func (m *Manager) changeQueue(name string, create bool, alter func(*change, *task.Queue) error) (described Queue, err error) {
	if err := task.CheckName("queue name", name); err != nil {
		return Queue{}, err
	}
	if err := m.root.Create(); err != nil {
		return Queue{}, err
	}
	err = m.transact(func(c *change) (err error) {
		if c.queues, err = m.root.Queues(); err != nil {
			return err
		}
		if _, known := c.queues[name]; !known && !create && name != task.DefaultQueue {
			return fault.Invalidf("there is no queue %s", textutil.Quote(name)).Hintf("tasks queue ls lists them")
		}
		if alter != nil {
			queue := c.queues.Get(name)
			err = alter(c, &queue)
			c.queues[name], c.loosened = queue, true
		}
		if err != nil {
			return err
		}
		if described, err = c.dispatchAndDescribe(name); err != nil {
			return err
		}
		if alter == nil {
			if active := described.Running + described.Queued; active > 0 {
				return fault.Refusedf("queue %s still has active tasks (%d)", name, active).Hintf("wait for them, or cancel them")
			}
			delete(c.queues, name)
		}
		return c.SetQueues(c.queues)
	})
	return described, err
}

func (c *change) dispatchAndDescribe(name string) (Queue, error) {
	if err := c.dispatch(); err != nil {
		return Queue{}, err
	}
	board, err := c.board()
	if err != nil {
		return Queue{}, err
	}
	return describeQueue(&c.View, board, name), nil
}

// Edit changes a queued task's priority, if that is not nil, and its queue, if that is not empty.
func (m *Manager) Edit(ref string, priority *int, queue string) (*Task, error) {
	var key task.Key
	err := m.onTask(ref, func(c *change, record *task.Record) (err error) {
		if key = record.Key(); record.Status != task.Queued {
			return fault.Refusedf("task %s is %s, and only a queued task can be edited", record.ID, record.Status)
		}
		if priority != nil {
			record.Priority = *priority
		}
		if queue != "" {
			record.Queue = queue
			err = c.joinQueue(record)
		}
		c.Save(record)
		c.loosened = true
		return err
	})
	if err != nil {
		return nil, err
	}
	return m.status(key)
}

func (c *change) joinQueue(record *task.Record) (err error) {
	if c.queues, err = c.m.root.Queues(); err != nil {
		return err
	}
	queue := c.queues.Get(record.Queue)
	c.queues[record.Queue] = queue
	return cmp.Or(task.CheckName("queue name", record.Queue), queue.CheckWeight(record.Queue, record.Weight), c.SetQueues(c.queues))
}
