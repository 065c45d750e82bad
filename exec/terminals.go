package exec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"tasks/exec/engine"
	"tasks/exec/output"
	"tasks/exec/terminal"
	"tasks/exec/terminal/screen"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// TerminalService reaches the terminals of the tasks that have one.
type TerminalService struct{ *session }

// HasTerminal reports whether the task was run with --tty.
func (t *Task) HasTerminal() bool { return t.record.TTY }

// IsInteractive reports whether the task was run with -i.
func (t *Task) IsInteractive() bool { return t.record.Interactive }

func (s TerminalService) observeTerminal(key task.Key) (*Task, error) {
	t, err := s.observe(key)
	if err == nil && !t.HasTerminal() {
		return nil, fault.Refusedf("task %s has no terminal", t.ID).Hintf("run it with -t")
	}
	return t, err
}

// Screen is a page whose output is a task's screen, as plain text.
func (s TerminalService) Screen(ctx context.Context, key task.Key) (*Page, error) {
	t, err := s.observeTerminal(key)
	if err != nil {
		return nil, err
	}
	query := output.NewQuery()
	query.MaxBytes = replayedBytes
	excerpt, err := OutputService(s).excerpt(t, query, output.Position{})
	if err != nil {
		return nil, err
	}
	page := t.blankPage()
	page.NextCursor = excerpt.End()
	page.Output, err = s.screenText(ctx, t)
	if err == nil || excerpt.Empty() { // with no output, the screen is blank
		return page, nil
	}
	page.Warning = "the screen was rebuilt from the log, and may not be exact"
	page.Output, err = replay(excerpt)
	return page, err
}

// screenText asks the supervisor, or else reads what it saved before it stopped listening.
func (s TerminalService) screenText(ctx context.Context, t *Task) (string, error) {
	files := s.root.Dir(t.key).Terminal()
	if conn, err := files.Dial(); err == nil {
		if text, err := terminal.ReadScreen(ctx, conn); err == nil {
			return text, nil
		}
	}
	return files.SavedScreen()
}

// replayedBytes of the log stand in for a screen whose supervisor was lost, is of the first
// release, or cannot be reached from here.
const replayedBytes = 256 << 10

func replay(excerpt *Excerpt) (string, error) {
	var log bytes.Buffer
	if err := excerpt.Copy(output.Destination{Stdout: &log, Stderr: &log}); err != nil {
		return "", err
	}
	replayed := screen.New(screen.Size{})
	replayed.Write(bytes.ReplaceAll(log.Bytes(), []byte("\n"), []byte("\r\n")))
	return replayed.Text(), nil
}

// Press types keys, named as in tmux, after the messages that were sent before. They are not
// stored, so the receipt has no number.
func (s TerminalService) Press(ctx context.Context, ref, keys string) (*Receipt, error) {
	names := strings.Fields(keys)
	if len(names) == 0 {
		return nil, fault.Invalidf("no keys to press").Hintf("name them as in tmux, such as 'Down Enter' or C-c")
	}
	if err := checkMessage(keys); err != nil {
		return nil, err
	}
	key, err := s.resolve(ref)
	if err != nil {
		return nil, err
	}
	t, err := s.observeTerminal(key)
	if err != nil {
		return nil, err
	}
	if t.Status != task.Running {
		return nil, errTakesNoKeys(t)
	}
	if err := s.awaitMessages(ctx, t); err != nil {
		return nil, err
	}
	conn, t, err := s.connect(ctx, t.ref())
	switch {
	case err != nil:
		return nil, err
	case conn == nil:
		return nil, errTakesNoKeys(t)
	}
	err = terminal.Press(ctx, conn, names)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w; the keys may still be pressed", context.Cause(ctx))
	}
	if err != nil {
		return nil, errKeysNotTaken(t, err)
	}
	return &Receipt{ID: t.ID}, nil
}

func errKeysNotTaken(t *Task, cause error) error {
	return fault.Refusedf("task %s did not take the keys: %v", t.ID, cause)
}

func errTakesNoKeys(t *Task) error {
	return fault.Refusedf("task %s is %s, and only a running task takes keys", t.ID, t.Status)
}

// awaitMessages keeps keys from overtaking messages. It waits only a little: the keys may be the
// C-c for a command that has stopped reading. That time starts once the supervisor answers.
func (s TerminalService) awaitMessages(ctx context.Context, t *Task) error {
	inbox := t.record.Inbox
	if !t.record.ReadsMessages() || inbox.Delivered >= inbox.Sent {
		return nil
	}
	if conn, err := s.root.Dir(t.key).Terminal().Dial(); err == nil { // else connect has the answer
		_, err := terminal.ReadScreen(ctx, conn)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, terminal.ErrNoReply) {
			return errKeysNotTaken(t, err)
		}
	}
	ctx, release := context.WithTimeout(ctx, engine.SupervisorTimeout)
	defer release()
	_ = InboxService(s).AwaitDelivery(ctx, &Receipt{Seq: inbox.Sent, task: t.ref()}) // the keys go regardless
	return nil
}

// Attach joins the user's terminal to a task's, once that has started, and returns when the task
// has finished. It returns terminal.ErrDetached if the user leaves first. Of a task that finishes
// before it can be joined, it prints the last screen.
func (s TerminalService) Attach(ctx context.Context, key task.Key, console terminal.Console) error {
	first, err := s.observeTerminal(key)
	if err != nil {
		return err
	}
	for shown := false; ; {
		conn, t, err := s.connect(ctx, first.ref())
		switch {
		case err != nil:
			return err
		case conn == nil && shown:
			return nil
		case conn == nil:
			return s.printScreen(ctx, key, console)
		}
		err = terminal.Attach(ctx, conn, console)
		if refusal, ok := errors.AsType[terminal.Refusal](err); ok {
			return fault.Refusedf("cannot attach to task %s: %v", t.ID, refusal)
		}
		if err != nil && !errors.Is(err, terminal.ErrNoReply) {
			return err
		}
		shown = shown || err == nil
	}
}

func (s TerminalService) printScreen(ctx context.Context, key task.Key, console terminal.Console) error {
	page, err := s.Screen(ctx, key)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(console.Out, page.Output)
	return err
}

// connect waits for a task's supervisor to listen. It returns no connection if the task finishes
// first.
func (s TerminalService) connect(ctx context.Context, ref taskfs.Ref) (conn *net.UnixConn, t *Task, err error) {
	key := ref.Key
	if key == s.enclosingKey() {
		return nil, nil, fault.Refusedf("a task cannot use its own terminal in this way")
	}
	files := s.root.Dir(key).Terminal()
	err = s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		t, err = s.observeAgain(ref)
		switch {
		case err != nil || t.Result != nil:
			return true, err
		case t.Host != "":
			return true, fault.Refusedf("task %s runs on %s, and its terminal can be reached only from there", t.ID, t.Host)
		case t.PID != 0 && !files.Served():
			return true, fault.Refusedf("the terminal of task %s cannot be reached", t.ID).
				Hintf("the first release of tasks started it, or its supervisor could not make a socket")
		}
		conn, err = files.Dial()
		if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) { // not yet, or no longer
			s.warnIfStranded(t)
			w.Activity(key)
			return false, nil
		}
		return true, err
	})
	return conn, t, err
}
