package engine

import (
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// ObserveListed is Observe for many tasks that the index lists, on every processor. It only reads, so
// it may go on beside other work. It leaves a zero Observation wherever there is more to do.
func (i *Inspector) ObserveListed(keys []task.Key) []Observation {
	seen := make([]Observation, len(keys))
	_ = parallel.Each(len(keys), parallel.CoreWorkers(), func(n int) error { // it returns no error
		seen[n] = i.observeListed(keys[n])
		return nil
	})
	return seen
}

func (i *Inspector) observeListed(key task.Key) Observation {
	record, err := i.root.LoadListed(key)
	if err != nil || record.Status == task.Running {
		return Observation{}
	}
	if record.Status == task.Queued {
		if record.Stop != nil {
			return Observation{}
		}
		return Observation{Record: record}
	}
	seen, err := i.withResult(record)
	if err != nil {
		return Observation{}
	}
	return seen
}
