// Package warmup is imported for its side effect: the JSON package learns the types of a task's
// files, which takes most of a millisecond, on another core while the libraries are initialised.
package warmup

import (
	"tasks/taskfs/stack"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

func init() { go learnTypes() }

// learnTypes drops what it encodes. The types are in the order in which `run` needs them.
func learnTypes() {
	stack.Grow()
	_, _ = textutil.JSON(&task.Identity{})
	_, _ = textutil.JSON(&task.Envelope{})
	_, _ = textutil.JSON(&task.Record{Run: &task.Run{}, Programs: []task.Program{{}}, Caller: task.Caller{Limits: task.Limits{Nice: 1}}})
}
