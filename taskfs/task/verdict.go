package task

import (
	"time"

	"tasks/taskfs/fault"
)

// Presence is whether a supervisor holds a task's liveness lock.
type Presence int

// The answers to that.
const (
	PresenceUnknown Presence = iota
	Present
	Absent
)

// Evidence is all that can be seen of a task whose record says that it is running.
type Evidence struct {
	Here       Space // who is looking
	Now        Moment
	Supervisor Presence
	Exit       *Ending // from the fallback marker of an outcome that could not be stored
	ExitedAt   time.Time
	NoCommand  bool // no command of it runs, which its supervisor may be unable to store

	// These are gathered only if the supervisor is Absent.
	MayBeForeign  bool   // the root is a copy or another host's, or that cannot be ruled out
	Disowned      string // why its processes are not this root's, although the root has been adopted
	RecordChanged bool   // the task has settled, or begun another attempt, since its record was read
	Unlaunched    bool   // the proof that the command was never forked still stands
	ContextEnded  bool   // it was submitted from a sandbox that has gone
	WitnessHeld   bool   // some process still holds the command's stdout
}

// Condition is what has become of a running task.
type Condition int

// The conditions. Each says what is to be done about the task.
const (
	// Supervised: all is well.
	Supervised Condition = iota
	// Undetermined: it cannot be told from here, so nothing may change.
	Undetermined
	// Outdated: the record is no longer current, and must be read again.
	Outdated
	// Overdue: it is past its deadline or a stop, and the grace. Its supervisor is late.
	Overdue
	// Storing: it has ended, and its supervisor is still trying to store that.
	Storing
	// Unstarted: its command never ran, and its supervisor has gone. Requeue it.
	Unstarted
	// Ended: nothing of it is left, and its supervisor has gone. Settle it.
	Ended
	// Lost: its supervisor has gone. Kill what is left, then settle it.
	Lost
	// Vanished: Lost, in a sandbox that took all its local processes along.
	Vanished
	// OutOfSight: Lost, but its processes cannot be reached from here. It keeps its slot.
	OutOfSight
)

// Verdict is a Condition, and how and when the task ended if it has.
type Verdict struct {
	Condition Condition
	Ending    Ending
	At        time.Time
}

// Assess decides what has become of a running task. Nothing else does.
func (r *Record) Assess(e Evidence) Verdict {
	switch {
	case e.RecordChanged:
		return Verdict{Condition: Outdated}
	case e.MayBeForeign:
		return Verdict{Condition: Undetermined}
	case e.Exit != nil && e.Supervisor == Absent:
		return Verdict{Ended, *e.Exit, e.ExitedAt}
	case e.Exit != nil:
		return Verdict{Storing, *e.Exit, e.ExitedAt}
	case e.Supervisor == PresenceUnknown:
		return Verdict{Condition: Undetermined}
	case e.Disowned != "": // not Lost, so that no process is signalled
		return Verdict{Ended, Endedf(CodeWorkerLost, "%s", e.Disowned), e.Now.Time}
	case e.Supervisor == Absent:
		return Verdict{e.lossCondition(r), e.lossEnding(r), e.Now.Time}
	case e.Here.OtherBoot(r.Run.Space): // so on another machine, whose clock this is not
		return Verdict{Condition: Supervised}
	case r.Overdue() != 0 && r.Overdue() <= e.Now.Uptime && !e.NoCommand:
		return Verdict{Condition: Overdue}
	}
	return Verdict{Condition: Supervised}
}

func (e Evidence) lossCondition(r *Record) Condition {
	space := r.Run.Space
	boot := r.BootOfRun(e.Here, e.Now)
	// The proof is given up without a sync, so it proves nothing after a reboot.
	neverRan := e.Unlaunched && boot == SameBoot
	switch {
	case neverRan && r.Stop != nil:
		return Ended
	case neverRan && e.ContextEnded: // not Decided: a caller who can still reach the context would requeue it
		return Vanished
	case neverRan:
		return Unstarted
	case boot == EarlierBoot, e.Here.CanManage(space):
		return Lost
	case space.Sandboxed() && !e.WitnessHeld:
		return Vanished
	}
	return OutOfSight
}

func (e Evidence) lossEnding(r *Record) Ending {
	const died = "its supervisor died before it could store an outcome"
	space := r.Run.Space
	boot := r.BootOfRun(e.Here, e.Now)
	switch {
	case boot == EarlierBoot:
		return Endedf(CodeWorkerLost, "the machine restarted while it was running")
	case boot == BootUnknown:
		return Endedf(CodeWorkerLost, died+"; the boot id is hidden, so it is not known whether a reboot was the cause")
	case space.Sandboxed() && !space.Is(e.Here):
		return Endedf(CodeWorkerLost, died+"; it ran in a sandbox (another pid namespace), and a sandbox that ends kills all that was started in it; "+fault.SandboxHint)
	}
	if _, seconds := r.Caller.Limits.Rlimit("cpu"); seconds != Unlimited {
		return Endedf(CodeWorkerLost, died+"; it had its submitter's limit of %d s of CPU time (ulimit -t), which much output can use up", seconds)
	}
	return Endedf(CodeWorkerLost, died)
}

// Stale reports whether the task has left the state that its record shows.
func (c Condition) Stale() bool { return c == Storing || c.Unsupervised() }

// Unsupervised reports whether it falls to whoever is looking to put the record right.
func (c Condition) Unsupervised() bool {
	return c == Unstarted || c == Ended || c == Lost || c == Vanished || c == OutOfSight
}

// Decided reports whether readers may already have been shown an outcome that no stop
// can alter any more.
func (c Condition) Decided() bool { return c == Storing || c == Ended }
