package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Sleep is the whole life of a sleeper: it acts when the next alarm is due or a bound
// process ends, and exits when no queued task waits on either.
func Sleep(dir string) error {
	post := ipc.InheritLauncherFIFO()
	m, err := openAsHelper(dir)
	if err != nil {
		return err
	}
	pokes := make(chan struct{}, 1)
	go func() {
		for range post.Notifications() {
			ipc.Nudge(pokes)
		}
	}()
	var retry Backoff
	for {
		m.reconcileRunning(m.root.View())
		var next watchList
		err := m.transact(func(c *change) error {
			if err := errors.Join(c.keepWatch(), c.dispatch()); err != nil {
				return err
			}
			c.watchChanged = false // it is this sleeper that would be told
			if next = c.watchList(); next.empty() {
				c.ReleaseLauncherFIFO(m.launcherName())
			}
			return nil
		})
		if errors.Is(err, taskfs.ErrNoRoot) || err == nil && next.empty() || !m.root.HasLauncher(m.launcherName()) {
			return err
		} else if err != nil {
			next = watchList{alarm: time.Now().Add(retry.Next())}
		}
		next.await(pokes)
	}
}

// keepWatch acts on the alarms that are due and the bound processes that have ended.
func (c *change) keepWatch() error {
	c.loosened = true
	var due []task.Key
	for at, key := range c.Alarms() {
		if !at.Before(c.now.Time) {
			break
		}
		due = append(due, key)
	}
	for _, set := range c.Bound() {
		if c.m.bindingEnded(c.binding(set)) {
			for _, ref := range slices.Collect(c.Oldest(set)) {
				due = append(due, ref.Key)
			}
		}
	}
	for _, record := range c.m.loadKeys(c.Load, due) {
		if record.Status != task.Queued {
			continue
		}
		if dropped, err := c.dropIfMoot(record); err != nil {
			return err
		} else if !dropped && record.NotBefore.Before(c.now.Time) {
			record.NotBefore = time.Time{}
			c.Save(record)
		}
	}
	return nil
}

// binding is the process that the tasks of a set are tied to.
func (c *change) binding(set taskfs.Set) *task.Binding {
	for ref := range c.Oldest(set) {
		if record, err := c.Load(ref.Key); err == nil {
			return record.Bind
		}
	}
	return nil
}

// watchList is what a sleeper sleeps on.
type watchList struct {
	alarm     time.Time
	processes []task.Process
}

func (w watchList) empty() bool { return w.alarm.IsZero() && len(w.processes) == 0 }

func (c *change) watchList() (list watchList) {
	for at := range c.Alarms() {
		if !at.Before(c.now.Time) { // an earlier one is that of an unreadable task
			list.alarm = at.Add(time.Microsecond)
			break
		}
	}
	for _, set := range c.Bound() {
		if bind := c.binding(set); bind != nil {
			if process, visible := proc.Locate(*bind); visible {
				list.processes = append(list.processes, process)
			}
		}
	}
	return list
}

func (w watchList) await(pokes <-chan struct{}) {
	ctx, wake := context.WithCancel(context.Background())
	defer wake()
	if !w.alarm.IsZero() {
		go func() {
			defer wake()
			proc.SleepUntil(ctx, w.alarm)
		}()
	}
	for _, process := range w.processes {
		go func() {
			defer wake()
			proc.AwaitExit(ctx, process)
		}()
	}
	select {
	case <-ctx.Done():
	case <-pokes:
	}
}

func (m *Manager) launcherName() string { return fmt.Sprint(m.here.Namespace) }
