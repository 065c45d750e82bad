package engine

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Measure returns what each of the running tasks is using.
func (i *Inspector) Measure(running []*task.Record) []proc.Usage {
	if len(running) == 0 {
		return nil
	}
	tag := i.root.Tag()
	trees := make([]*proc.Tree, len(running))
	for n, record := range running {
		trees[n] = runTree(tag, record.Key(), *record.Run)
	}
	return proc.Measure(trees)
}
