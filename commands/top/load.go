package top

import (
	"slices"
	"sync"
	"time"

	"tasks/commands/render"
	"tasks/exec"
)

// loadInterval is the least time between two measurements. The kernel counts CPU time in
// hundredths of a second, so a shorter one would show noise.
const loadInterval = time.Second

// loadMeter turns the CPU time of tasks into a rate.
type loadMeter struct {
	mu    sync.Mutex
	at    time.Time
	spent map[string]time.Duration
	loads map[string]render.Load // replaced, never changed: the view has it too
}

func (l *loadMeter) measure(m *exec.Manager, tasks []*exec.Task) map[string]render.Load {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.ContainsFunc(tasks, isRunning) {
		return nil
	}
	elapsed := time.Since(l.at)
	if elapsed < loadInterval {
		return l.loads
	}
	before := l.spent
	l.at = time.Now()
	l.spent = map[string]time.Duration{}
	l.loads = map[string]render.Load{}
	for i, usage := range m.Lists.Usage(tasks) {
		if usage.Processes == 0 {
			continue
		}
		id := tasks[i].ID
		load := render.Load{Memory: usage.Memory}
		if spent, known := before[id]; known {
			load.Cores = new(max(usage.CPU-spent, 0).Seconds() / elapsed.Seconds())
		}
		l.spent[id] = usage.CPU
		l.loads[id] = load
	}
	return l.loads
}
