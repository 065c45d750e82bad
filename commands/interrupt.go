package commands

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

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
