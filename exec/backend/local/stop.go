package local

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Stop ends the task's processes, unless the command exited by itself under --keep-orphans.
func (d driver) Stop() backend.Cleanup {
	record := d.Record()
	requested := record.Stop != nil || !d.ChildExited()
	if record.KeepOrphans && !requested {
		return backend.Cleanup{Survivors: true}
	}
	t := &termination{
		Supervisor: d.Supervisor,
		tree:       d.Tree(),
		requested:  requested,
		killAt:     proc.Now().Uptime.Add(record.Grace),
		signalled:  map[task.Process]bool{},
	}
	cleanup := t.run()
	if !t.requested {
		cleanup.Leftovers = len(t.signalled)
	}
	cleanup.Survivors = cleanup.Survivors || record.KeepOrphans
	return cleanup
}

// termination is the ending of one process tree.
type termination struct {
	backend.Supervisor
	tree      *proc.Tree
	requested bool // by a stop or the supervisor; otherwise the command has exited, and these are its leftovers
	killAt    task.Uptime
	signalled map[task.Process]bool
}

// run sends the stop signal and CONT, then KILL when the grace is over, until nothing is left.
func (t *termination) run() backend.Cleanup {
	for first := true; ; first = false {
		members := t.tree.Members()
		exited := t.ChildExited()
		if len(members) == 0 {
			// The children of a parent that died during the search have only now come back.
			members = t.tree.Members()
		}
		if exited && len(members) == 0 {
			return backend.Cleanup{Warning: t.tree.DoubtMembers()}
		}
		t.followRequest()
		now := proc.Now().Uptime
		// While the command lives, what it starts after TERM is its way of cleaning up.
		switch {
		case exited:
			t.terminate(members, now)
		case first:
			t.terminate(t.firstToHear(members), now)
		}
		if now < t.killAt {
			t.Await(t.killAt, now.Add(backend.SweepInterval))
			continue
		}
		permitted := proc.Broadcast(members, unix.SIGKILL)
		if exited && permitted == 0 {
			warning := fmt.Sprintf("%d of its processes belong to another user, and could not be stopped", len(members))
			return backend.Cleanup{Survivors: true, Warning: warning}
		}
		t.Await(now.Add(backend.SweepInterval))
	}
}

// firstToHear is all the members or, under --stop-leader, the command alone.
func (t *termination) firstToHear(members []task.Process) []task.Process {
	record := t.Record()
	if !record.StopLeader {
		return members
	}
	proc.Broadcast(members, unix.SIGCONT) // the command may wait for one that is paused
	return slices.DeleteFunc(slices.Clone(members), func(p task.Process) bool { return p.PID != record.Run.PID })
}

// followRequest takes the time of the KILL from a stop, which can only hasten that of leftovers.
func (t *termination) followRequest() {
	if at := t.Record().Run.KillAt; at != 0 && (t.requested || at < t.killAt) {
		t.killAt = at
	}
}

// terminate tells each process, once, to end. With no grace left there is no point in that.
func (t *termination) terminate(members []task.Process, now task.Uptime) {
	var fresh []task.Process
	for _, p := range members {
		if !t.signalled[p] {
			t.signalled[p] = true
			fresh = append(fresh, p)
		}
	}
	if now < t.killAt {
		proc.Broadcast(fresh, backend.StopSignal(t.Record()))
		proc.Broadcast(fresh, unix.SIGCONT)
	}
}
