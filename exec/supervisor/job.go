package supervisor

import (
	"cmp"
	"fmt"

	"tasks/exec/backend"
	"tasks/exec/backend/registry"
	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/exec/terminal"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// job is one task under supervision, through all its attempts.
type job struct {
	*supervisor
	run      *engine.Run
	loop     *eventLoop
	driver   backend.Driver
	log      *tasklog.Writer
	relay    *ipc.RelayWriter // nil unless a caller is waiting for the output
	terminal *terminal.Server // nil unless the task has one
	dir      string           // where the command runs

	cleanup backend.Cleanup // of all its commands together
}

func newJob(p *supervisor, run *engine.Run) *job {
	record := run.Record()
	j := &job{
		supervisor: p,
		run:        run,
		loop:       newEventLoop(p, run),
		log:        run.Dir().Logs().NewWriter(record.MaxOutput),
		relay:      run.Dir().Runtime().JoinRelay(),
		dir:        string(record.Cwd),
	}
	j.driver = registry.For(record.Run.Placement).NewDriver(j.loop)
	return j
}

func (j *job) record() *task.Record { return j.run.Record() }

func (j *job) stopping() bool { return j.record().Stop != nil }

// perform runs the task to its end, and returns the evidence.
func (j *job) perform() (end task.Ending) {
	j.serveTerminal()
	switch {
	case j.stopping():
	case j.record().Worktree != nil:
		end = j.inWorktree(j.attempts)
	default:
		end = j.attempts()
	}
	j.log.Close()
	j.closeTerminal()
	end.Resources = j.loop.resources
	end.Leftovers = j.cleanup.Leftovers
	end.OutputBytes = j.log.Offset()
	end.OutputError = string(j.log.Failure())
	_ = j.run.Dir().Logs().Sync(j.record()) // the outcome must be stored regardless, and holds a preview
	end.Warning = cmp.Or(end.Warning, j.cleanup.Warning)
	end.Attended = j.relay.Attended()
	if j.relay != nil { // now, or its reader would wait for as long as the outcome cannot be stored
		j.background.Go(j.relay.Close)
	}
	return end
}

func (j *job) attempts() task.Ending {
	defer j.stopSurvivors()
	var pause units.Duration
	for {
		began := proc.Now().Uptime
		end := j.attempt()
		pause = j.record().Pause(pause, units.Duration(proc.Now().Uptime-began))
		retry, err := j.awaitRetry(end, pause)
		if err != nil {
			end.Warning = fmt.Sprintf("it was not retried, because that could not be stored: %v", err)
		}
		if !retry {
			return end
		}
	}
}

// awaitRetry reports whether another attempt follows one that ended so, once it is due.
func (j *job) awaitRetry(end task.Ending, pause units.Duration) (retry bool, err error) {
	ended := proc.Now().Uptime
	retry, err = j.run.EndAttempt(end, pause, j.loop)
	if !retry {
		return false, err
	}
	j.loop.reap()
	proc.ForgetEnded()
	resume := ended.Add(pause)
	for !j.stopping() && proc.Now().Uptime < resume {
		j.loop.Await(resume)
	}
	return j.run.NextAttempt(j.log.Offset(), j.loop)
}

// stopSurvivors kills what --keep-orphans spared, if a stop came after the command had exited.
func (j *job) stopSurvivors() {
	if !j.cleanup.Survivors {
		return
	}
	j.run.Refresh(ipc.Notification{})
	if j.stopping() {
		j.stopProcesses()
	}
}

func (j *job) stopProcesses() {
	cleanup := j.driver.Stop()
	j.cleanup.Leftovers += cleanup.Leftovers
	j.cleanup.Survivors = j.cleanup.Survivors || cleanup.Survivors
	j.cleanup.Warning = cmp.Or(cleanup.Warning, j.cleanup.Warning)
}

// mayCarryOn reports whether this process may go on to another task. One that has killed
// processes stays to tidy: a caller among them may have admitted a task, and not started it.
func (j *job) mayCarryOn() bool {
	_, cpuLimited := proc.CPUTimeLeft() // what it has used would count against the next task
	return !cpuLimited && !j.exiting() && !j.stopping() && !j.cleanup.Survivors && j.cleanup.Leftovers == 0
}
