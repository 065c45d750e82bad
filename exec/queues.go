package exec

import (
	"cmp"
	"maps"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// QueueService shows and changes queues, which all owners share.
type QueueService struct{ *session }

// Queue is a queue as callers see it. The values of its slot variables are environment
// values, and so are not shown.
type Queue struct {
	Name      string   `json:"name"`
	Slots     int      `json:"slots"`
	SlotsUsed int      `json:"slots_used"`
	Running   int      `json:"running"`
	Queued    int      `json:"queued"`
	Paused    bool     `json:"paused"`
	SlotEnv   []string `json:"slot_env"`
	task.Placement
}

// List lists the queues by name, with the default one first.
func (s QueueService) List() (list []Queue, err error) {
	s.root.Journal().ReadBetweenCommits(func() { list, err = s.describeAll() })
	return list, err
}

func (s QueueService) describeAll() (list []Queue, err error) {
	f := s.engine.Finder()
	scheduler, err := s.engine.Scheduler(f)
	if err != nil {
		return nil, err
	}
	list = append(list, describeQueue(f, scheduler, task.DefaultQueue))
	for _, name := range slices.Sorted(maps.Keys(scheduler.Queues)) {
		if name != task.DefaultQueue {
			list = append(list, describeQueue(f, scheduler, name))
		}
	}
	return list, f.Err()
}

// OwnSlots is the slots of a queue that was made by hand, which -j leaves alone, and otherwise 0.
func (s QueueService) OwnSlots(name string) (int, error) {
	queues, err := s.root.Settings().Queues()
	if err != nil || queues[name].Transient {
		return 0, err
	}
	return queues[name].Slots, nil
}

func describeQueue(f engine.Finder, scheduler *task.Scheduler, name string) Queue {
	settings := scheduler.Queues.Get(name)
	queue := Queue{
		Name: name, Slots: settings.Slots, SlotsUsed: len(scheduler.Taken(name)), Queued: f.QueuedIn(name),
		Paused: settings.Paused, SlotEnv: []string{}, Placement: settings.Placement,
	}
	for _, claim := range scheduler.Claims {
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
	Placement    *task.Placement
}

// Set makes or changes a queue. Given slot variables and no count, it has a slot for each value.
func (s QueueService) Set(name string, settings QueueSettings) (Queue, error) {
	return s.alter(name, true, func(tx *engine.Tx, queue *task.Queue) error {
		if len(settings.SlotEnv) > 0 || settings.ClearSlotEnv {
			queue.SlotEnv = settings.SlotEnv
		}
		if len(settings.SlotEnv) > 0 {
			settings.Slots = cmp.Or(settings.Slots, len(settings.SlotEnv[0].Values))
		}
		if settings.Placement != nil {
			queue.Placement = *settings.Placement
		}
		shrinks := settings.Slots != 0 && settings.Slots < queue.Slots
		queue.Slots = cmp.Or(settings.Slots, queue.Slots)
		if err := queue.Check(); err != nil || !shrinks {
			return err
		}
		return tx.CheckQueuedFit(name, queue.Slots)
	})
}

// Pause stops or resumes the starting of a queue's tasks.
func (s QueueService) Pause(name string, paused bool) (Queue, error) {
	return s.alter(name, paused, func(_ *engine.Tx, queue *task.Queue) error {
		queue.Paused = paused
		return nil
	})
}

// Remove forgets a queue that has no active task.
func (s QueueService) Remove(name string) (described Queue, err error) {
	if name == task.DefaultQueue {
		return Queue{}, fault.Refusedf("the default queue cannot be removed")
	}
	err = s.transact(name, false, func(tx *engine.Tx, queues task.Queues) error {
		scheduler, err := tx.Scheduler()
		if err != nil {
			return err
		}
		described = describeQueue(tx.Find, scheduler, name)
		if active := described.Running + described.Queued; active > 0 {
			return fault.Refusedf("queue %s still has active tasks (%d)", name, active).Hintf("wait for them, or cancel them")
		}
		delete(queues, name)
		tx.SetQueues(queues)
		return nil
	})
	return described, err
}

// alter changes a queue, and describes it once all has started that then can.
func (s QueueService) alter(name string, create bool, alter func(*engine.Tx, *task.Queue) error) (described Queue, err error) {
	err = s.transact(name, create, func(tx *engine.Tx, queues task.Queues) error {
		queue := queues.Get(name)
		if err := alter(tx, &queue); err != nil {
			return err
		}
		if err := tx.PutQueue(name, queue); err != nil {
			return err
		}
		if err := tx.Dispatch(); err != nil {
			return err
		}
		scheduler, err := tx.Scheduler()
		if err != nil {
			return err
		}
		described = describeQueue(tx.Find, scheduler, name)
		return nil
	})
	return described, err
}

// transact runs a transaction about one queue, which must exist unless create is set.
func (s QueueService) transact(name string, create bool, decide func(*engine.Tx, task.Queues) error) error {
	if err := task.CheckName("queue name", name); err != nil {
		return err
	}
	if err := s.root.Create(); err != nil {
		return err
	}
	return s.engine.Transact(func(tx *engine.Tx) error {
		queues, err := tx.Queues()
		if err != nil {
			return err
		}
		if _, known := queues[name]; !known && !create && name != task.DefaultQueue {
			return fault.Invalidf("there is no queue %s", textutil.Quote(name)).Hintf("tasks queue ls lists them")
		}
		return decide(tx, queues)
	})
}
