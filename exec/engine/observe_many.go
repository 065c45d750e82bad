package engine

import (
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// Glance is Observe for many tasks at once, on every processor. It only reads, so it may go on
// beside other work, and it leaves a zero Observation wherever there is more to do or to say.
func (e *Engine) Glance(keys []task.Key) []Observation {
	seen := make([]Observation, len(keys))
	_ = parallel.Each(len(keys), func(i int) error { // it returns no error
		seen[i] = e.glance(keys[i])
		return nil
	})
	return seen
}

func (e *Engine) glance(key task.Key) Observation {
	record, err := e.root.Load(key)
	if err != nil || record.Status == task.Running {
		return Observation{}
	}
	if record.Status == task.Queued {
		if record.Stop != nil {
			return Observation{}
		}
		return Observation{Record: record}
	}
	seen, err := e.Inspector.withResult(record)
	if err != nil {
		return Observation{}
	}
	return seen
}
