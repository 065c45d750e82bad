package commands

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/terminal"
	"tasks/taskfs/task"
)

// attachTo attaches to a task's terminal. The signals that would otherwise end this process with
// the console still raw detach it.
func (p *printer) attachTo(ctx context.Context, m *exec.Manager, t *exec.Task, console terminal.Console) error {
	return untilQuit(ctx, func(ctx context.Context) error {
		if t.Status == task.Queued {
			p.note("waiting for task %s to start", t.ID)
		}
		return m.Terminals.Attach(ctx, t.Key(), console)
	})
}

// untilQuit makes QUIT, which is what Ctrl-\ sends while a terminal is not raw, a detach.
func untilQuit(parent context.Context, attend func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(parent, syscall.SIGQUIT, syscall.SIGABRT)
	defer stop()
	err := attend(ctx)
	switch {
	case parent.Err() != nil:
		return context.Cause(parent)
	case ctx.Err() != nil:
		return terminal.ErrDetached
	}
	return err
}

// noteDetached turns a detach into an exit code, and passes any other error on.
func (p *printer) noteDetached(m *exec.Manager, t *exec.Task, code exitCode, err error) error {
	if !errors.Is(err, terminal.ErrDetached) {
		return err
	}
	if t.Status == task.Queued { // it may have started since
		if current, err := m.Current(t); err == nil {
			t = current
		}
	}
	p.note("%s", render.Detached(t))
	return code
}
