// Package supervisor runs one task at a time: it starts the command, captures its output,
// delivers its messages, stops it when asked, and settles it.
//
// A job (job.go) is one task. It makes attempts (attempt.go), each of which runs a command
// (command.go) through the driver of the task's back end.
//
// Invariants:
//   - The proof that a command never started is given up before the fork.
//   - A stop is stored, or at worst left in a fallback marker, before any signal is sent.
//   - The task is settled only when its processes are gone and its output is in the log.
//   - One goroutine makes every decision and reaps every child (loop.go). It waits on
//     events and on one timer, so an idle supervisor never wakes. It never waits for the
//     root's lock while the task has anything left to do.
package supervisor

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/warmup"
)

// supervisor is what outlasts a task, when one supervisor carries on with the next.
type supervisor struct {
	childEnded  chan os.Signal
	exitSignals chan os.Signal
	// toldToExit gets the same signals, and is never drained, so that any goroutine may ask.
	toldToExit chan os.Signal
	// background is the work that may go on after its task has settled.
	background sync.WaitGroup
}

func (p *supervisor) exiting() bool { return len(p.toldToExit) > 0 }

// exitRequests are the signals that tell a supervisor to stop its task and exit.
var exitRequests = []os.Signal{unix.SIGTERM, unix.SIGINT, unix.SIGHUP}

// logoutTime is ample for a logout or a shutdown to signal every process that it is going to.
const logoutTime = 500 * time.Millisecond

// Main is the whole life of a supervisor that is started for a task.
func Main(dir string, key task.Key) error {
	p := newSupervisor()
	run, err := engine.InheritRun(dir, key)
	if err != nil {
		return err
	}
	p.supervise(run)
	return nil
}

// StandBy is the whole life of one that is started ahead of its task, and may stay for others.
func StandBy(dir, address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), exitRequests...)
	defer stop()
	p := newSupervisor()
	standby, err := engine.InheritStandby(dir, address)
	if err != nil {
		return err
	}
	run, err := standby.First(ctx)
	for run != nil && p.supervise(run) {
		run, err = standby.Next(ctx)
	}
	return err
}

func newSupervisor() *supervisor {
	p := &supervisor{childEnded: make(chan os.Signal, 1), exitSignals: make(chan os.Signal, 1), toldToExit: make(chan os.Signal, 1)}
	signal.Notify(p.toldToExit, exitRequests...)
	signal.Notify(p.exitSignals, exitRequests...)
	signal.Notify(p.childEnded, unix.SIGCHLD)
	proc.AdoptOrphans()
	warmup.Result()
	return p
}

// supervise runs a task, and those that it carries on with. It reports whether this process is
// then fit for another.
func (p *supervisor) supervise(run *engine.Run) (fit bool) {
	run.RetireWhen(p.exiting, logoutTime)
	for {
		j := newJob(p, run)
		end := j.perform()
		next := run.Finish(end, j.mayCarryOn())
		j.loop.close()
		if next == nil {
			run.Tidy()
			p.background.Wait()
			j.keepSurvivors()
			// The orphans of a helper that it has started would come back among the next task's.
			return j.mayCarryOn() && !proc.HasChildren()
		}
		run = next
	}
}
