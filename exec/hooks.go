package exec

import (
	"bytes"
	"fmt"
	"io"
	osexec "os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// hookLogBytes bounds what is kept of an --on-finish command's output.
const hookLogBytes = 1 << 20

// RunHooks is the whole life of a process that runs the --on-finish commands that are due.
// Each is claimed in a transaction before it starts, so that none runs twice.
func RunHooks(dir string) error {
	m, err := openAsHelper(dir)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	for {
		var record *task.Record
		var inherited []string
		var lost error
		err := m.transact(func(c *change) error {
			if record = m.nextHook(&c.View, c.Load); record != nil {
				inherited, lost = m.root.Environment(record)
				record.OnFinishIsDue = false
				c.Save(record)
			}
			return nil
		})
		if err != nil || record == nil {
			return err
		}
		running.Go(m.startHook(record, inherited, lost))
	}
}

// nextHook returns a task whose --on-finish is due, and may be started from here.
func (m *Manager) nextHook(view *taskfs.View, load loader) *task.Record {
	for ref := range view.Oldest(taskfs.DueHooks) {
		if record, err := load(ref.Key); err == nil && record.OnFinishIsDue && m.here.Covers(record.Caller.Space) {
			return record
		}
	}
	return nil
}

// startHook returns the function that waits for the command, and logs how it ended.
func (m *Manager) startHook(record *task.Record, inherited []string, err error) (wait func()) {
	log := &hookLog{to: io.Discard, room: hookLogBytes}
	file, logErr := m.root.Dir(record.Key()).CreateHookLog()
	if logErr == nil {
		log.to = file
	}
	result, _ := m.root.Dir(record.Key()).Result()
	document, _ := textutil.JSONLine(m.describe(record, result))
	shell := textutil.Strings[string](task.ShellCommand(string(record.OnFinish)))
	cmd := osexec.Command(shell[0], shell[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = string(record.Cwd), bytes.NewReader(document), log, log
	cmd.Env = m.environment(record, inherited, cmd.Dir, envFinished+"="+record.ID, mark(m.root.Tag(), helperMark))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err == nil {
		ours := unix.Umask(record.Caller.Umask)
		err = cmd.Start()
		unix.Umask(ours)
	}
	return func() {
		defer file.Close()
		if err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			_, _ = fmt.Fprintf(log.to, "tasks: --on-finish: %v\n", err)
		}
	}
}

// hookLog keeps the start of a hook's output, and never fails the hook.
type hookLog struct {
	to   io.Writer
	room int
}

func (l *hookLog) Write(data []byte) (int, error) {
	kept := min(len(data), l.room)
	l.room -= kept
	_, _ = l.to.Write(data[:kept])
	return len(data), nil
}
