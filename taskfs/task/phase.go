package task

import "time"

// Phase is what a running task is doing. It holds its slot in every phase, but its
// deadline runs only in PhaseCommand.
type Phase string

// The phases.
const (
	PhaseCommand  Phase = ""         // the command runs
	PhaseCheckout Phase = "checkout" // its worktree is being made
	PhasePending  Phase = "pending"  // the back end has yet to start the command
	PhaseRelease  Phase = "release"  // the back end is giving up what the command held
	PhaseBackoff  Phase = "backoff"  // between attempts
	PhaseCapture  Phase = "capture"  // the changes in its worktree are being recorded
)

// InCommand reports whether the run is in PhaseCommand. The first release stores no
// phase, and gives a detail in every other.
func (r *Run) InCommand() bool { return r.Phase == PhaseCommand && r.PhaseDetail == "" }

// atWork reports whether the task's command runs, and has not been told to stop.
func (r *Record) atWork() bool { return r.Status == Running && r.Stop == nil && r.Run.InCommand() }

// EnterPhase suspends the deadline while no command of the task runs. detail is the back
// end's own account of the phase, if it has one.
func (r *Record) EnterPhase(phase Phase, detail string) {
	r.Run.Phase = phase
	r.Run.PhaseDetail = detail
	r.Run.Deadline = 0
	if phase == PhaseRelease || phase == PhaseCapture {
		r.Run.KillAt = 0 // nothing is left to kill, and DeadlineAt stays for the record
		return
	}
	r.DeadlineAt = time.Time{}
}

// EnterCommand begins PhaseCommand, and with it the attempt's deadline.
func (r *Record) EnterCommand(now Moment) {
	r.Run.Phase = PhaseCommand
	r.Run.PhaseDetail = ""
	if r.Timeout > 0 {
		r.DeadlineAt = now.Time.Add(time.Duration(r.Timeout))
		r.Run.Deadline = now.Uptime.Add(r.Timeout)
	}
}
