package exec

import (
	"bytes"
	"fmt"
	"io"
	osexec "os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/exec/engine"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// hookLogBytes bounds what is kept of an --on-finish command's output.
const hookLogBytes = 1 << 20

// RunHooks is the whole life of a process that runs the --on-finish commands that are due.
// Each is claimed in a transaction before it starts, so that none runs twice.
func RunHooks(dir string) error {
	e, err := engine.OpenAsHelper(dir)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	for {
		hook, err := e.ClaimHook()
		if err != nil || hook == nil {
			return err
		}
		running.Go(startHook(e, hook))
	}
}

// startHook returns the function that waits for the command, and logs how it ended.
func startHook(e *engine.Engine, hook *engine.Hook) (wait func()) {
	log := &hookLog{to: io.Discard, room: hookLogBytes}
	file, err := e.Root().Dir(hook.Record.Key()).CreateHookLog()
	e.Warn(err) // the hook runs all the same
	if err == nil {
		log.to = file
	}
	cmd := hookCommand(e, hook, log)
	err = hook.EnvErr
	if err == nil {
		ours := unix.Umask(hook.Record.Caller.Umask)
		err = cmd.Start()
		unix.Umask(ours)
	}
	return func() {
		defer file.Close()
		if err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			_, _ = fmt.Fprintf(log.to, "tasks: --on-finish: %v\n", err) // there is nowhere else to say it
		}
	}
}

func hookCommand(e *engine.Engine, hook *engine.Hook, log io.Writer) *osexec.Cmd {
	record := hook.Record
	result, err := e.Root().Dir(record.Key()).Result()
	e.Warn(err) // the hook is given the task without it
	document, err := textutil.JSONLine(newTask(e.Root(), engine.Observation{Record: record, Result: result}))
	e.Warn(err)
	shell := textutil.Strings[string](task.ShellCommand(string(record.OnFinish)))
	cmd := osexec.Command(shell[0], shell[1:]...)
	cmd.Dir = string(record.Cwd)
	cmd.Env = hook.Env
	cmd.Stdin = bytes.NewReader(document)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// hookLog keeps the start of a hook's output, and never fails the hook.
type hookLog struct {
	to   io.Writer
	room int
}

func (l *hookLog) Write(data []byte) (int, error) {
	kept := min(len(data), l.room)
	l.room -= kept
	_, _ = l.to.Write(data[:kept]) // a full disk must not kill the hook
	return len(data), nil
}
