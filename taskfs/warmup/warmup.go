// Package warmup has the JSON package learn the types of a task's files, which takes most of a
// millisecond, while nobody waits for that. Importing it starts the work on another core, while
// the libraries are initialised.
package warmup

import (
	"sync"

	"tasks/taskfs/stack"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

func init() { go learnTypes() }

// learnTypes drops what it encodes. The types are in the order in which `run` needs them.
func learnTypes() {
	stack.Grow()
	_, _ = textutil.JSON(&task.Identity{})
	_, _ = textutil.JSON(&task.Queue{})
	_, _ = textutil.JSON(&task.Envelope{})
	_, _ = textutil.JSON(&task.Record{Run: &task.Run{}, Programs: []task.Program{{}}, Caller: task.Caller{Limits: task.Limits{Nice: 1}}})
}

// Result is for a process that is going to wait for a command, and then read or write its outcome.
var Result = sync.OnceFunc(func() {
	go func() {
		stack.Grow()
		_, _ = textutil.JSON(&task.Result{})
	}()
})
