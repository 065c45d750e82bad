package engine

import (
	"sync"
	"time"

	"tasks/taskfs"
)

// commandGap tells other processes when no command of a task runs. Its record may not say so for as
// long as the lock is busy, and they would take its supervisor for one that has missed a
// deadline, and kill it. A short gap costs no file.
type commandGap struct {
	engine  *Engine
	runtime taskfs.Runtime

	mu     sync.Mutex
	timer  *time.Timer // nil while a command runs
	marked bool
}

func (l *commandGap) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer == nil {
		l.timer = time.AfterFunc(lockTimeout, l.mark)
	}
}

func (l *commandGap) mark() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil && !l.marked {
		err := l.runtime.MarkNoCommand()
		l.engine.Warn(err)
		l.marked = err == nil
	}
}

// end is for the start of a command.
func (l *commandGap) end() {
	l.freeze()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.marked {
		l.engine.Warn(l.runtime.UnmarkNoCommand())
		l.marked = false
	}
}

// freeze leaves the marker as it is, for the settling of the task to remove.
func (l *commandGap) freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}
