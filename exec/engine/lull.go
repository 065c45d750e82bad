package engine

import (
	"sync"
	"time"

	"tasks/taskfs"
)

// lull tells other processes when no command of a task runs. Its record may not say so for as
// long as the lock is busy, and they would take its supervisor for one that has missed a
// deadline, and kill it. A short lull costs no file.
type lull struct {
	engine  *Engine
	runtime taskfs.Runtime

	mu     sync.Mutex
	timer  *time.Timer // nil outside a lull
	marked bool
}

func (l *lull) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer == nil {
		l.timer = time.AfterFunc(lockPatience, l.mark)
	}
}

func (l *lull) mark() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil && !l.marked {
		err := l.runtime.MarkLull()
		l.engine.Warn(err)
		l.marked = err == nil
	}
}

// end is for the start of a command.
func (l *lull) end() {
	l.freeze()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.marked {
		l.engine.Warn(l.runtime.UnmarkLull())
		l.marked = false
	}
}

// freeze leaves the marker as it is, for the settling of the task to remove.
func (l *lull) freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}
