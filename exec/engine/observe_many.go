package engine

import (
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// Glance is Observe for many tasks that the index lists, on every processor. It only reads, so
// it may go on beside other work. It leaves a zero Observation wherever there is more to do.
func (e *Engine) Glance(keys []task.Key) []Observation {
	seen := make([]Observation, len(keys))
	_ = parallel.Each(len(keys), parallel.CoreWorkers(), func(i int) error { // it returns no error
		seen[i] = e.glance(keys[i])
		return nil
	})
	return seen
}

func (e *Engine) glance(key task.Key) Observation {
	record, err := e.root.LoadListed(key)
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
