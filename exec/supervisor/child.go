package supervisor

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// child is one process of the task's command, with all that it starts.
type child struct {
	pid     int
	exit    *task.Exit
	capture *capture
	feeder  *feeder // nil unless messages go to its stdin
	// announceAt is when to store its pid, or 0 once that is done.
	announceAt task.Uptime
}

const (
	// announceDelay spares a quick command a transaction. A caller who wants the pid
	// sooner pokes the supervisor.
	announceDelay = units.Duration(20 * time.Millisecond)
	// sweepInterval paces the search for survivors during a stop, in case the last to die
	// is not the supervisor's own child.
	sweepInterval = units.Duration(200 * time.Millisecond)
)

// runCommand runs one process to its end, and clears away what it leaves.
func (j *job) runCommand(args []textutil.Bytes, in input) task.Ending {
	c, err := j.start(args, in)
	if err != nil {
		return startFailed(err)
	}
	j.child = c
	j.site.awaitStart()
	for c.exit == nil && !j.stopping() {
		j.await(c.announceAt, j.deadline())
		j.keepTime()
	}
	j.site.clear()
	j.child = nil
	c.feeder.stop()
	return j.site.judge(task.Ending{Exit: *c.exit, Report: c.capture.finish(j.orphaned)})
}

func (j *job) reap() {
	pid := 0
	if j.child != nil {
		pid = j.child.pid
	}
	if exit, found := proc.Reap(pid, &j.resources); found {
		j.child.exit, j.child.pid = &exit, 0
	}
}

// deadline is the earlier of the attempt's deadline and the end of its idle time, or 0.
func (j *job) deadline() task.Uptime {
	record := j.record()
	if record.IdleTimeout == 0 || record.Run.Waiting != "" {
		return record.Run.Deadline
	}
	now, active := proc.Now(), j.child.capture.lastActive()
	if event := j.run.Root().Dir(record.Key()).LastEventAt(); !event.After(now.Time) {
		active = max(active, now.Uptime.Add(units.Duration(event.Sub(now.Time))))
	}
	idle := active.Add(record.IdleTimeout)
	if record.Run.Deadline == 0 {
		return idle
	}
	return min(idle, record.Run.Deadline)
}

// keepTime acts on what has come due, unless the command has ended meanwhile.
func (j *job) keepTime() {
	now, c := proc.Now().Uptime, j.child
	if deadline := j.deadline(); deadline != 0 && deadline <= now {
		if j.reap(); c.exit == nil {
			j.run.Stop(task.OriginDeadline)
		}
	} else if c.announceAt != 0 && c.announceAt <= now && c.exit == nil {
		j.announce()
		j.errands.Go(func() { _ = j.run.Root().Checkpoint() })
	}
}

func (j *job) announce() {
	if j.child.announceAt != 0 {
		j.child.announceAt = 0
		j.run.Update(func(*task.Record, task.Moment) {})
	}
}

// heed answers a poke while there is a child.
func (j *job) heed(poke ipc.Notification) {
	j.child.feeder.checkMail()
	if poke.Signal != 0 {
		j.site.signal(unix.Signal(poke.Signal))
	}
	if !j.stopping() {
		j.announce()
	}
}

// forward sends a caller's signal as a terminal would, to the command's process group;
// but pausing and continuing reach every process.
func (j *job) forward(sig unix.Signal) {
	sent := false
	// Under the lock, so that no process of the task is paused while it holds that lock.
	j.run.Update(func(record *task.Record, _ task.Moment) {
		pauses := noteSignal(record, sig)
		if sent {
			return
		}
		sent = true
		members := j.run.Family().Members()
		if !pauses {
			proc.Broadcast(proc.InGroup(members, record.Run.Process), sig)
			return
		}
		proc.Broadcast(members, sig)
		proc.Broadcast(j.run.Family().Members(), sig) // those forked meanwhile
	})
}

// noteSignal records that a caller's signal was served, and reports whether it pauses or continues.
func noteSignal(record *task.Record, sig unix.Signal) (pauses bool) {
	record.Run.Signals++
	if pauses = sig == unix.SIGSTOP || sig == unix.SIGCONT; pauses {
		record.Run.Paused = sig == unix.SIGSTOP
	}
	return pauses
}

// endOrphans gives a stop that came after the command had exited its due: what
// --keep-orphans had spared.
func (j *job) endOrphans() {
	if !j.orphaned {
		return
	}
	if j.run.Refresh(ipc.Notification{}); j.stopping() {
		j.child = &child{exit: &task.Exit{}}
		j.endFamily()
		j.child = nil
	}
}

// endFamily sends TERM and CONT, then KILL when the grace is over, until nothing is left.
func (j *job) endFamily() {
	c, family, leftovers := j.child, j.run.Family(), !j.stopping()
	killAt := proc.Now().Uptime.Add(j.record().Grace)
	asked := map[task.Process]bool{}
	for first := true; ; first = false {
		// What is left of a dying parent comes back to the supervisor, perhaps in mid-search.
		members := family.Members()
		if j.reap(); len(members) == 0 {
			if members = family.Members(); len(members) == 0 && c.exit != nil {
				return
			}
		}
		if at := j.record().Run.KillAt; at != 0 && (!leftovers || at < killAt) {
			killAt = at
		}
		now := proc.Now().Uptime
		// While the command lives, what it starts after TERM is its way of cleaning up.
		if first || c.exit != nil {
			j.ask(members, asked, leftovers, now < killAt)
		}
		switch {
		case now < killAt:
			j.await(killAt, now.Add(sweepInterval))
		case proc.Broadcast(members, unix.SIGKILL) == 0 && len(members) > 0 && c.exit != nil:
			j.warning, j.orphaned = fmt.Sprintf("%d of its processes belong to another user, and could not be stopped", len(members)), true
			return
		default:
			j.await(now.Add(sweepInterval))
		}
	}
}

// ask tells each process, once, to end. With no grace left there is no point in TERM.
func (j *job) ask(members []task.Process, asked map[task.Process]bool, leftovers, graceLeft bool) {
	for _, p := range members {
		if asked[p] {
			continue
		}
		asked[p] = true
		if leftovers {
			j.leftovers++
		}
		if graceLeft {
			_ = proc.Signal(p, unix.SIGTERM)
			_ = proc.Signal(p, unix.SIGCONT)
		}
	}
}
