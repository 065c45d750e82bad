package engine

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Measure returns what each of the running tasks is using.
func (e *Engine) Measure(running []*task.Record) []proc.Usage {
	if len(running) == 0 {
		return nil
	}
	tag := e.root.Tag()
	trees := make([]*proc.Tree, len(running))
	for i, record := range running {
		trees[i] = &proc.Tree{Mark: runMark(tag, record.Key(), record.Run.Token), Run: *record.Run}
	}
	return proc.Measure(trees)
}
