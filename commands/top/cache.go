package top

import (
	"slices"
	"sync"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// A list is read anew now and then even without a commit, since time alone changes what a task
// waits for and what a selector matches. It is kept keepFactor times as long as it took to read.
const keepFactor, longestKeep = 1000, 2 * time.Minute

// listCache spares an idle view the reading of a long queue and of many records. Between commits
// it reads only the running tasks, whose output and ports change without one.
type listCache struct {
	mu       sync.Mutex
	filter   exec.Filter
	revision exec.Revision
	expires  time.Time
	list     exec.List
}

// read is ListService.List, for filters that differ only in their statuses and limit.
func (c *listCache) read(m *exec.Manager, filter exec.Filter) (exec.List, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	revision := m.Lists.Revision()
	start := time.Now()
	sameFilter := filter.Limit == c.filter.Limit && slices.Equal(filter.Statuses, c.filter.Statuses)
	usable := sameFilter && revision == c.revision && start.Before(c.expires)
	if usable {
		usable = c.refreshRunning(m)
	}
	if !usable {
		list, err := m.Lists.List(filter)
		if err != nil {
			return exec.List{}, err
		}
		c.filter = filter
		c.revision = revision
		c.expires = start.Add(min(keepFactor*time.Since(start), longestKeep))
		c.list = *list
	}
	list := c.list
	list.Tasks = slices.Clone(list.Tasks)
	return list, nil
}

// refreshRunning reports false if one of them can no longer be listed as running.
func (c *listCache) refreshRunning(m *exec.Manager) bool {
	if !slices.ContainsFunc(c.list.Tasks, isRunning) {
		return true
	}
	filter := exec.Filter{Selector: c.filter.Selector}
	filter.Statuses = []task.Status{task.Running}
	filter.Active = false
	running, err := m.Lists.List(filter)
	if err != nil { // the whole reading will meet it too
		return false
	}
	byID := map[string]*exec.Task{}
	for _, t := range running.Tasks {
		byID[t.ID] = t
	}
	for i, t := range c.list.Tasks {
		if current, found := byID[t.ID]; found {
			c.list.Tasks[i] = current
		} else if isRunning(t) {
			return false
		}
	}
	return true
}

func isRunning(t *exec.Task) bool { return t.Status == task.Running }
