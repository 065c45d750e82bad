package commands

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// watchInterval paces ls --watch. Its times move even when no task does, so it keeps a clock
// instead of waiting for changes.
const watchInterval = 500 * time.Millisecond

// lister lists the tasks as they are now.
type lister func() (*exec.List, error)

func (a *app) watchList(ctx context.Context, m *exec.Manager, o *lsOptions, filter exec.Filter) error {
	live := a.screen().Redraws && !a.structured()
	list := func() (*exec.List, error) {
		visible := filter
		if height := a.screen().Height; live && (filter.Limit == units.Unset || filter.Limit > height) {
			visible.Limit = height
		}
		m.Reconcile()
		return m.List(visible)
	}
	if live {
		return a.watchOnScreen(catchInterrupts(ctx), list, o.layout)
	}
	return a.watchAsStream(a.whileRead(ctx), list, o)
}

// watchAsStream prints the list again whenever it has changed.
func (a *app) watchAsStream(ctx context.Context, list lister, o *lsOptions) error {
	var last []byte
	for tick := time.Tick(watchInterval); ; {
		tasks, err := list()
		if err != nil {
			return err
		}
		if document, err := textutil.JSONLine(tasks); !bytes.Equal(document, last) {
			if last != nil && !a.structured() {
				a.println("")
			}
			if err = cmp.Or(err, a.printList(tasks, o), a.out.Flush()); err != nil {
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

func (a *app) watchOnScreen(ctx context.Context, list lister, layout render.Layout) error {
	tasks, err := list() // first, so that its warnings stay on the ordinary screen
	if err != nil {
		return err
	}
	resized, keys := make(chan os.Signal, 1), make(chan byte)
	signal.Notify(resized, syscall.SIGWINCH)
	display := &render.Display{Keyboard: a.In, Terminal: a.Out}
	if display.Enter() {
		go readKeys(a.In, keys)
	}
	defer display.Leave()
	for tick := time.Tick(watchInterval); err == nil; {
		if err := display.Draw(func(s render.Screen) string { return render.Frame(s, tasks, layout, time.Now()) }); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-resized:
		case <-tick:
			tasks, err = list()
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
	return err
}

func readKeys(keyboard *os.File, keys chan<- byte) {
	for key := make([]byte, 1); ; keys <- key[0] {
		if _, err := keyboard.Read(key); err != nil {
			return
		}
	}
}

// suspend does what Ctrl-Z does outside raw mode, and returns when the shell resumes the job.
func suspend(display *render.Display) {
	display.Leave()
	_ = syscall.Kill(0, syscall.SIGTSTP)
	// The stop may come a moment later, or, with no shell to resume the job, never.
	time.Sleep(watchInterval / 5)
	display.Enter()
}
