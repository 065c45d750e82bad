package engine

import (
	"context"
	"errors"
	"strconv"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/ipc"
)

// launcherName is that of this process's launcher. There is one for each pid namespace that
// needs one, since a launcher can neither see nor start what belongs outside its own.
func (e *Engine) launcherName() string { return strconv.FormatUint(e.here.Namespace, 10) }

// RunLauncher is the whole life of a launcher: it starts and settles queued tasks as their
// timers fire, and exits when no timer is left.
func RunLauncher(dir string) error {
	fifo := ipc.InheritLauncherFIFO()
	e, err := OpenAsHelper(dir)
	if err != nil {
		return err
	}
	woken := make(chan struct{}, 1)
	go func() {
		for range fifo.Notifications() {
			ipc.Nudge(woken)
		}
	}()
	var retry Backoff
	for {
		reconciler{e}.checkRunning(e.Finder())
		var next timers
		err := e.Transact(func(tx *Tx) error {
			if err := tx.fireTimers(); err != nil {
				return err
			}
			tx.changes().Timers = false // it is this launcher that would be told
			next = tx.nextTimers()
			if next.empty() {
				tx.ReleaseLauncherFIFO(e.launcherName())
			}
			return nil
		})
		if errors.Is(err, taskfs.ErrNoRoot) || taskfs.AsForeign(err) != nil || err == nil && next.empty() || !e.root.HasLauncher(e.launcherName()) {
			return err
		}
		if err != nil {
			next = timers{alarm: time.Now().Add(retry.Next())}
		}
		ctx, cancel := context.WithCancel(context.Background())
		next.watch(ctx, cancel)
		select {
		case <-ctx.Done():
		case <-woken:
		}
		cancel()
	}
}
