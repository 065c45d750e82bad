package commands

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// watchInterval paces ls --watch. Its times move even when no task does, so it keeps a clock
// instead of waiting for changes.
const watchInterval = 500 * time.Millisecond

// listFunc lists the tasks as they are now.
type listFunc func() (*exec.List, error)

func (o *lister) watchList(ctx context.Context, m *exec.Manager, filter exec.Filter) error {
	live := o.screen().Redraws && !o.structured()
	list := func() (*exec.List, error) {
		visible := filter
		if height := o.screen().Height; live && (filter.Limit == units.Unset || filter.Limit > height) {
			visible.Limit = height
		}
		m.Reconcile()
		return o.list(m, visible)
	}
	if live {
		return o.watchOnScreen(catchInterrupts(ctx), list)
	}
	return o.watchAsStream(o.whileRead(ctx), list)
}

// watchAsStream prints the list again whenever it has changed.
func (o *lister) watchAsStream(ctx context.Context, list listFunc) error {
	var last []byte
	tick := time.Tick(watchInterval)
	for {
		tasks, err := list()
		if err != nil {
			return err
		}
		document, err := textutil.JSONLine(tasks)
		if err != nil {
			return err
		}
		if !bytes.Equal(document, last) {
			if last != nil && !o.structured() {
				o.println("")
			}
			if err := o.printList(tasks); err != nil {
				return err
			}
			if err := o.out.Flush(); err != nil {
				return err
			}
			last = document
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
		}
	}
}

// What a terminal in raw mode sends for these keys.
const (
	ctrlC = 0x03
	ctrlD = 0x04
	ctrlZ = 0x1a
)

func (o *lister) watchOnScreen(ctx context.Context, list listFunc) error {
	tasks, err := list() // first, so that its warnings stay on the ordinary screen
	if err != nil {
		return err
	}
	keys := make(chan byte)
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	display := &render.Display{Keyboard: o.In, Terminal: o.Out}
	if display.Enter() {
		go readKeys(o.In, keys)
	}
	defer display.Leave()
	tick := time.Tick(watchInterval)
	for {
		if err := display.Draw(func(s render.Screen) string { return render.Frame(s, tasks, o.layout, time.Now()) }); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-resized:
		case <-tick:
			tasks, err = list()
			if err != nil {
				return err
			}
		case key := <-keys:
			switch key {
			case 'q', ctrlD:
				return nil
			case ctrlC:
				return exitCode(task.ExitSignalBase + int(syscall.SIGINT))
			case ctrlZ:
				suspend(display)
			}
		}
	}
}

func readKeys(keyboard *os.File, keys chan<- byte) {
	key := make([]byte, 1)
	for {
		if _, err := keyboard.Read(key); err != nil {
			return
		}
		keys <- key[0]
	}
}

func suspend(display *render.Display) {
	if !proc.CanSuspend() {
		return
	}
	display.Leave()
	proc.Suspend()
	display.Enter()
}
