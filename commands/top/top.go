// Package top is the full-screen view of the tasks.
//
// Invariants:
//   - Lists and output are read, and tasks changed, beside the loop that takes keys.
//   - While nothing is committed, a reading is bounded by what is running (cache.go).
//   - A task's output is drawn as plain text, so it cannot steer the terminal.
//   - A question is about the task that was selected when it was asked.
package top

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/proc"
	"tasks/exec/terminal"
)

// Options says what to show, and where.
type Options struct {
	Manager            exec.Options
	Selector           exec.Selector
	Keyboard, Terminal *os.File
	// Attach is lent the terminal, in its ordinary state.
	Attach func(context.Context, *exec.Manager, *exec.Task) error
}

// frameRate is also how often the toolkit wakes when nothing happens.
const frameRate = 12

// Run shows the tasks until the user quits, or ctx ends.
func Run(ctx context.Context, options Options) error {
	warnings := make(chan error, 1)
	options.Manager.Warn = func(err error) {
		select {
		case warnings <- err:
		default: // the footer has room for one
		}
	}
	manager, err := exec.Open(options.Manager)
	if err != nil {
		return err
	}
	m := newModel(manager, options, warnings)
	defer m.actor.wait()
	for {
		if err := show(ctx, m, options); err != nil {
			return err
		}
		t, suspending := m.attachTo, m.suspending
		m.attachTo, m.suspending = nil, false
		switch {
		case suspending:
			proc.Suspend()
		case t != nil:
			noteAttachment(m, t, options.Attach(ctx, manager, t))
		default:
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}

// noteAttachment says in the footer how an attach ended.
func noteAttachment(m *model, t *exec.Task, err error) {
	switch {
	case errors.Is(err, terminal.ErrDetached):
		m.footer.say(render.Detached(t))
	case err != nil:
		m.footer.fail(err)
	}
}

// show holds the terminal until the model quits or a signal comes, and then restores it.
func show(ctx context.Context, m *model, options Options) error {
	signalled, stop := signal.NotifyContext(ctx, syscall.SIGQUIT, syscall.SIGABRT)
	defer stop()
	program := tea.NewProgram(m, tea.WithInput(options.Keyboard), tea.WithOutput(options.Terminal), tea.WithFPS(frameRate), tea.WithoutSignalHandler())
	defer context.AfterFunc(signalled, program.Quit)()
	_, err := program.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
