package exec

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Usage is the CPU time and the memory of a running task's processes.
type Usage = proc.Usage

// Usage measures the tasks in one pass over the process table, and answers in their order. One
// that is not running on this machine, or cannot be seen from here, has no Processes.
func (s ListService) Usage(tasks []*Task) []Usage {
	var running []*task.Record
	var places []int
	for i, t := range tasks {
		if t.Status == task.Running && t.Host == "" && t.record.Run.Job == nil {
			running = append(running, t.record)
			places = append(places, i)
		}
	}
	usages := make([]Usage, len(tasks))
	for i, usage := range s.engine.Inspector.Measure(running) {
		usages[places[i]] = usage
	}
	return usages
}
