// Package launcher is the process that waits on behalf of one context's tasks. It starts
// those that others have made room for, acts on timers, and runs --on-finish hooks. All that
// it forks inherits the context of the caller who started it.
//
// Invariants:
//   - It lives while a task of its context is queued or has a hook to come, and until the
//     hooks that it started have ended. It does not wait for what they leave behind.
//   - It catches no signal: told to end, it starts nothing more.
//   - It waits on events, so an idle launcher never wakes.
package launcher

import (
	"context"
	"encoding/json"
	"time"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// StandIn becomes the launcher of a context that has gone, with the limits that it had.
func StandIn(dir string, id task.ContextID, encodedLimits string) error {
	var limits task.Limits
	if err := json.Unmarshal([]byte(encodedLimits), &limits); err != nil {
		return err
	}
	return proc.ExecWithLimits(limits, []string{engine.RoleLauncher, dir, string(id)})
}

// Main is the whole life of a launcher.
func Main(dir string, id task.ContextID) error {
	hold, err := engine.InheritLauncher(dir, id)
	if err != nil {
		return err
	}
	l := &launcher{Launcher: hold, woken: make(chan struct{}, 1)}
	l.hooks = &hookRunner{launcher: hold, onFreeSlot: l.wake}
	go func() {
		for range hold.Notifications() {
			l.wake()
		}
	}()
	ctx, cancel := context.WithCancel(context.Background())
	go l.watchRoot(ctx)
	err = l.serve()
	cancel()
	l.hooks.running.Wait()
	return err
}

type launcher struct {
	*engine.Launcher
	hooks *hookRunner
	woken chan struct{}
}

func (l *launcher) wake() { ipc.Nudge(l.woken) }

func (l *launcher) serve() error {
	var retry engine.Backoff
	for !l.Replaced() {
		if left, limited := proc.CPUTimeLeft(); limited && left < 0.5 {
			return l.Respawn()
		}
		agenda, err := l.Step()
		if err == nil && agenda.HookIsDue {
			err = l.hooks.startDue()
		}
		switch {
		case taskfs.AsForeign(err) != nil: // another host has taken the root over
			return err
		case engine.IsOwnLimit(err): // the next invocation may make a better one
			return err
		case err != nil:
			l.Warn(err)
			l.await(engine.Agenda{Alarm: time.Now().Add(retry.Next())})
		case agenda.Done:
			return nil
		default:
			retry = 0
			l.await(agenda)
		}
	}
	return nil
}

// watchRoot wakes the launcher when its root is removed or moved.
func (l *launcher) watchRoot(ctx context.Context) {
	for ctx.Err() == nil && !l.Replaced() {
		proc.AwaitRemoval(ctx, l.Root().Path(), l.FIFOPath())
	}
	l.wake()
}

// hookSlotInterval paces the wait for a slot that another context's hook holds.
const hookSlotInterval = 200 * time.Millisecond

// await returns when the launcher is woken, or something on its agenda has happened.
func (l *launcher) await(agenda engine.Agenda) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	on := func(event func()) {
		go func() {
			event()
			cancel()
		}()
	}
	if !agenda.Alarm.IsZero() {
		on(func() { proc.SleepUntil(ctx, agenda.Alarm) })
	}
	if agenda.HookIsDue {
		on(func() { proc.SleepUntil(ctx, time.Now().Add(hookSlotInterval)) })
	}
	for _, process := range agenda.Processes {
		on(func() { proc.AwaitExit(ctx, process) })
	}
	if len(agenda.OldRuns) > 0 {
		on(func() { l.awaitAnyEnd(ctx, agenda.OldRuns) })
	}
	select {
	case <-ctx.Done():
	case <-l.woken:
	}
}

func (l *launcher) awaitAnyEnd(ctx context.Context, keys []task.Key) {
	watcher := l.Root().NewWatcher()
	defer watcher.Close()
	for {
		for _, key := range keys {
			// One that cannot be probed counts as ended: the next step looks into it.
			if alive, _ := l.Root().Dir(key).Runtime().Alive(); !alive && watcher.MayHaveChanged(key) {
				return
			}
			watcher.Outcome(key)
		}
		if _, err := watcher.Next(ctx); err != nil {
			return
		}
	}
}
