package task

import "time"

// Origin is the cause of a stop. There are no others than these four.
type Origin string

// The origins.
const (
	OriginTargeted Origin = "targeted"
	OriginSession  Origin = "session"
	OriginProcess  Origin = "process"
	OriginDeadline Origin = "deadline"
)

// Message is the one sentence that explains the origin, or empty for an unknown one.
func (o Origin) Message() string {
	switch o {
	case OriginTargeted:
		return "stopped on request"
	case OriginSession:
		return "stopped because its session ended"
	case OriginProcess:
		return "stopped because the process in charge of it was told to exit"
	case OriginDeadline:
		return "stopped at its deadline; the output so far was kept"
	}
	return ""
}

// Known reports whether o is one of the four origins.
func (o Origin) Known() bool { return o.Message() != "" }

// Requester is who asked for a stop.
type Requester string

// The requesters that are not tasks.
const (
	ByUser   Requester = "user"
	ByMCP    Requester = "mcp"
	BySystem Requester = "system"
)

// ByTask names a task as the requester.
func ByTask(id string) Requester { return Requester("task:" + id) }

// Cause is the public part of a Stop.
type Cause struct {
	Origin      Origin    `json:"origin"`
	RequestedBy Requester `json:"requested_by"`
	RequestedAt time.Time `json:"requested_at"`
	Reason      string    `json:"reason,omitempty"` // for people: why the requester asked
}

// Stop is a request that a task end.
type Stop struct {
	Cause
	ByCancel bool `json:"by_cancel,omitempty"`     // its requester knows the outcome without waiting
	Final    bool `json:"final,omitempty"`         // no retry may follow
	Spares   bool `json:"spares_always,omitempty"` // it passes over tasks that are Always, and their descendants
	Unstored bool `json:"-"`                       // the stored record lacks it, and its event is still to be logged
}

// NewStop makes a request. Only a deadline leaves room for another attempt.
func NewStop(origin Origin, by Requester, now time.Time) Stop {
	return Stop{Cause: Cause{Origin: origin, RequestedBy: by, RequestedAt: now}, Final: origin != OriginDeadline}
}

// StoppedForGood reports whether a task has a stop that no retry may follow.
func (r *Record) StoppedForGood() bool { return r.Stop != nil && r.Stop.Final }

// FailFast makes s the request of a wait that gives up because a task did not complete.
func (s *Stop) FailFast(culprit *Record) {
	s.Spares = true
	s.Reason = "task " + culprit.ID + " failed"
	if culprit.Status == Cancelled {
		s.Reason = "task " + culprit.ID + " was cancelled"
	}
}

// ForDescendants is the request that the stop of task id passes down its tree.
func (s Stop) ForDescendants(id string) Stop {
	if s.Origin == OriginDeadline {
		s.Origin = OriginTargeted
	}
	s.RequestedBy = ByTask(id)
	s.Final = true
	return s
}

// RequestStop applies a request to an active task, and reports whether it was the
// first. A later one can only rule out a retry and bring the KILL forward.
func (r *Record) RequestStop(stop Stop, killAt Uptime) (first bool) {
	first = r.Stop == nil
	if first {
		r.Stop = &stop
	}
	r.Stop.Final = r.Stop.Final || stop.Final
	if r.Run != nil && killAt != 0 && (r.Run.KillAt == 0 || killAt < r.Run.KillAt) {
		r.Run.KillAt = killAt
	}
	return first
}
