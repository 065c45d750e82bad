package commands

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// catchInterrupts ends a context at the first TERM, INT or HUP, with the exit code that the
// signal would have caused. A second one is not caught.
func catchInterrupts(parent context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(parent)
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, signals...)
	go func() {
		sig, _ := (<-caught).(syscall.Signal) // on Unix every signal is one
		cancel(exitCode(task.ExitSignalBase + int(sig)))
		time.Sleep(repeatedSignal)
		signal.Stop(caught)
	}()
	return ctx
}

// repeatedSignal is how soon another signal counts as the same one: timeout(1) and closing
// terminals send two, and the stop must be stored before the second can kill.
const repeatedSignal = time.Second

// whileRead ends a context when stdout is a pipe that has lost its reader. A follower would
// otherwise learn that only at its next write, and `-f | grep -m1 ready` would hang.
func (p *printer) whileRead(parent context.Context) context.Context {
	if !isPipe(p.Out) {
		return parent
	}
	ctx, cancel := context.WithCancelCause(parent)
	pipe := []unix.PollFd{{Fd: int32(p.Out.Fd()), Events: unix.POLLHUP}} // macOS watches only what is asked for
	go func() {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(pipe, -1)
		}
		if pipe[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			cancel(unix.EPIPE)
		}
	}()
	return ctx
}
