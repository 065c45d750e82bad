package supervisor

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// command is one process of the task, and the goroutines that serve its streams.
type command struct {
	child
	capture   *capture
	heldStdin *os.File // nil unless it is a service with no other input
	feeder    *feeder  // nil unless messages go to its stdin

	conversation *conversation // nil unless it speaks ACP
}

// storePIDDelay spares a quick command a transaction. A caller who wants the pid sooner
// notifies the supervisor.
const storePIDDelay = units.Duration(20 * time.Millisecond)

// runCommand runs one process to its end, and clears away what it leaves.
func (j *job) runCommand(args []textutil.Bytes, in input) task.Ending {
	c, err := j.start(args, in)
	if err != nil {
		return startFailed(err)
	}
	c.onNotification = func(n ipc.Notification) {
		c.feeder.checkInbox()
		if c.conversation.awaitsAnswer() { // its idle time starts with the answer
			c.capture.touch()
		}
		c.conversation.notify(j.record())
		if n.Signal != 0 {
			j.driver.Signal(unix.Signal(n.Signal))
		}
	}
	j.loop.child = &c.child
	j.driver.AwaitStart()
	c.conversation.start() // only now: a job may be pending for longer than an agent has to answer
	readiness := j.watchReadiness()
	for c.exit == nil && !readiness.failed() && !j.stopping() {
		j.loop.Await(c.storePIDAt, j.deadline(c), c.conversation.exitDue(), readiness.due())
		j.actOnTime(c)
		readiness.advance()
	}
	readiness.stop()
	j.run.CommandOver()
	if c.exit != nil && !j.stopping() {
		j.loop.attributeExit(*c.exit)
	}
	j.cancelTurn(c)
	j.stopProcesses() // this is where a stop sends its signals
	j.run.Ended()
	j.loop.child = nil
	c.feeder.stop()
	closeAll(c.heldStdin)
	j.disconnectTerminal()
	report := c.capture.finish(j.cleanup.Survivors)
	end := task.Ending{Exit: *c.exit, Report: report, Diagnosis: c.capture.stream.Diagnosis(), Resources: j.loop.resources}
	end = j.driver.Judge(end)
	end = c.conversation.finish(end)
	if readiness.failed() {
		end.Failure = readiness.failure
	}
	j.loop.resources = end.Resources
	return end
}

// startFailed gives a command that could not be started the exit code that a shell would.
func startFailed(err error) task.Ending {
	if errors.Is(err, proc.ErrNotFound) {
		return task.StartFailed(task.ExitNotFound, err)
	}
	return task.StartFailed(task.ExitNotExecutable, err)
}

// deadline is the earlier of the attempt's deadline and the end of its idle time, or 0.
func (j *job) deadline(c *command) task.Uptime {
	record := j.record()
	if record.IdleTimeout == 0 || !record.Run.InCommand() || c.conversation.awaitsAnswer() {
		return record.Run.Deadline
	}
	now := proc.Now()
	active := c.capture.lastActive()
	if j.run.Dir().Runtime().AwaitsLock() { // asked first: the end of such a wait shows as an event would
		active = now.Uptime
	}
	if event := j.run.Dir().Events().LastAt(); !event.After(now.Time) {
		active = max(active, now.Uptime.Add(units.Duration(event.Sub(now.Time))))
	}
	idle := active.Add(record.IdleTimeout)
	if record.Run.Deadline == 0 {
		return idle
	}
	return min(idle, record.Run.Deadline)
}

// actOnTime does what has come due, unless the command has ended meanwhile.
func (j *job) actOnTime(c *command) {
	now := proc.Now().Uptime
	due := func(at task.Uptime) bool { return at != 0 && at <= now }
	switch {
	case due(j.deadline(c)) && !j.loop.ChildExited():
		j.run.Stop(task.OriginDeadline)
	case due(c.conversation.exitDue()) && !j.loop.ChildExited():
		j.dismiss(c.conversation)
	case due(c.storePIDAt) && c.exit == nil:
		j.loop.storePID()
		j.background.Go(j.run.Checkpoint) // the command is a long one, so nobody waits for this
	}
}
