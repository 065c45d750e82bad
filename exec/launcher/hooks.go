package launcher

import (
	"bytes"
	"cmp"
	"os"
	osexec "os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec"
	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/exec/shell"
	"tasks/taskfs/textutil"
)

// slotTime is how long a hook counts as starting. One that runs on holds nobody up.
const slotTime = 10 * time.Second

// hookRunner runs the --on-finish commands of one context, a few at a time.
type hookRunner struct {
	launcher   *engine.Launcher
	onFreeSlot func()
	running    sync.WaitGroup
	count      atomic.Int64 // of those that run
}

// startDue starts hooks for as long as there are slots. Each is claimed in a transaction
// before it starts, so that none runs twice.
func (h *hookRunner) startDue() error {
	for h.hasDescriptors() {
		release, err := h.launcher.Root().Launchers().TakeHookSlot()
		if release == nil {
			return err
		}
		hook, err := h.launcher.ClaimHook()
		if hook == nil {
			release()
			h.onFreeSlot() // the launcher may have nothing left to do
			return err
		}
		h.run(hook, release)
	}
	return nil
}

// hasDescriptors keeps a hook from being claimed that could not then be started.
func (h *hookRunner) hasDescriptors() bool {
	const reserved, perHook = 32, 5
	count := int(h.count.Load())
	return count == 0 || reserved+(count+1)*perHook <= proc.DescriptorLimit()
}

func (h *hookRunner) run(hook *engine.Hook, releaseSlot func()) {
	wait := startHook(h.launcher, hook)
	release := sync.OnceFunc(func() {
		releaseSlot()
		h.onFreeSlot()
	})
	timer := time.AfterFunc(slotTime, release)
	h.count.Add(1)
	h.running.Go(func() {
		wait()
		h.count.Add(-1)
		timer.Stop()
		release()
	})
}

// startHook returns the function that waits for the command, and logs how it ended.
func startHook(l *engine.Launcher, hook *engine.Hook) (wait func()) {
	file, err := l.Root().Dir(hook.Record.Key()).CreateHookLog()
	l.Warn(err) // the hook runs all the same
	log := &hookLog{file: file, room: hookLogBytes}
	cmd := hookCommand(l, hook)
	output, err := startPiped(cmd, hook)
	return func() {
		defer log.close()
		if err != nil {
			log.noteFailure(err)
			return
		}
		defer output.Close()
		stillHeld, err := log.capture(output, cmd)
		if err != nil {
			log.noteFailure(err)
		}
		if stillHeld {
			log.handOver(output, hook.Env)
		}
	}
}

// startPiped starts a hook's command, and returns the pipe that has its stdout and stderr.
func startPiped(cmd *osexec.Cmd, hook *engine.Hook) (output *os.File, err error) {
	if hook.EnvErr != nil {
		return nil, hook.EnvErr
	}
	output, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	cmd.Stdout = writeEnd
	cmd.Stderr = writeEnd
	ours := unix.Umask(hook.Record.Caller.Umask)
	defer unix.Umask(ours)
	if err := cmd.Start(); err != nil {
		output.Close()
		return nil, err
	}
	return output, nil
}

func hookCommand(l *engine.Launcher, hook *engine.Hook) *osexec.Cmd {
	record := hook.Record
	document, err := textutil.JSONLine(exec.NewTask(l.Root(), hook.Observation))
	l.Warn(err)
	config, err := l.Root().Settings().Config()
	l.Warn(err) // the line is judged as if no shell were set
	line := string(record.OnFinish)
	program := shell.NewChooser(config.Shell).Choose(line, hook.Env).Program
	cmd := osexec.Command(cmp.Or(shell.Find(program, hook.Env), program), "-c", line)
	cmd.Dir = string(record.Cwd)
	cmd.Env = hook.Env
	cmd.Stdin = bytes.NewReader(document)
	cmd.WaitDelay = pipeDelay // a daemon may hold the stdin, and never read it
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}
