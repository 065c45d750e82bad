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

func (g *commandGap) begin() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.timer == nil {
		g.timer = time.AfterFunc(lockTimeout, g.mark)
	}
}

func (g *commandGap) mark() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.timer != nil && !g.marked {
		err := g.runtime.MarkNoCommand()
		g.engine.Warn(err)
		g.marked = err == nil
	}
}

// end closes the gap when a command starts.
func (g *commandGap) end() {
	g.freeze()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.marked {
		g.engine.Warn(g.runtime.UnmarkNoCommand())
		g.marked = false
	}
}

// freeze leaves the marker as it is, for the settling of the task to remove.
func (g *commandGap) freeze() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.timer != nil {
		g.timer.Stop()
		g.timer = nil
	}
}
