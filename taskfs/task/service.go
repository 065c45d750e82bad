package task

import (
	"math/bits"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// A service is a task whose attempts go on: all else about it is as for --retries.

// FeatureService is --restart, a readiness check, or another way of stopping.
const FeatureService Feature = "service"

// FeatureAfterReady is --after-ready, which an older build would take for --after.
const FeatureAfterReady Feature = "after-ready"

// RestartPolicy says after which attempts a service is run again. Any other task has none.
type RestartPolicy string

// The policies.
const (
	RestartOnFailure RestartPolicy = "on-failure"
	RestartAlways    RestartPolicy = "always"
)

// ParseRestartPolicy reads --restart. "no" takes back a policy that a batch or a record gave.
func ParseRestartPolicy(text string) (RestartPolicy, error) {
	policy := RestartPolicy(strings.ToLower(text))
	switch policy {
	case RestartOnFailure, RestartAlways:
		return policy, nil
	case "no":
		return "", nil
	}
	return "", fault.Invalidf("%s is not a restart policy", textutil.Quote(text)).Hintf("write on-failure, always or no")
}

// Service is the part of a Spec that a long-running server needs.
type Service struct {
	Restart    RestartPolicy `json:"restart,omitempty"`
	Ready      ReadyCheck    `json:"ready_check,omitzero"`
	StopSignal int           `json:"stop_signal,omitempty"` // 0 is TERM
	StopLeader bool          `json:"stop_leader,omitempty"`
}

// IsService reports whether the task has a restart policy.
func (s *Service) IsService() bool { return s.Restart != "" }

func (s *Spec) checkService() error {
	if s.IsService() && s.Agent.HasProfile() {
		return fault.Invalidf("--restart would give an agent the same prompt without end").Hintf("try it again a few times with --retries N")
	}
	return s.Ready.check()
}

// MaxAttempts is how many attempts the task may make, or 0 if there is no bound.
func (s *Spec) MaxAttempts() int {
	if s.IsService() && s.Retries == 0 && !s.ZeroRetries {
		return 0
	}
	return s.Retries + 1
}

// HasAttemptsLeft reports whether the bound allows an attempt after the current one.
func (r *Record) HasAttemptsLeft() bool { return r.MaxAttempts() == 0 || r.Attempt < r.MaxAttempts() }

const (
	firstPause   = units.Duration(time.Second)
	longestPause = units.Duration(time.Minute)
	steadyRun    = units.Duration(time.Minute)
)

// Pause is the time to wait after an attempt that ran for so long. previous is the pause
// before that attempt, or 0.
func (s *Spec) Pause(previous, ran units.Duration) units.Duration {
	first := s.Backoff
	if !s.IsService() {
		return first
	}
	if first == 0 && !s.ZeroBackoff {
		first = firstPause
	}
	if ran >= steadyRun || first >= longestPause {
		return first
	}
	return max(first, min(2*previous, longestPause))
}

// AttemptEnd is how an attempt ended that was not the task's last.
type AttemptEnd struct {
	Attempt  int       `json:"attempt"`
	ExitCode *int      `json:"exit_code,omitempty"`
	Signal   string    `json:"signal,omitempty"`
	Error    *Failure  `json:"error,omitempty"`
	EndedAt  time.Time `json:"ended_at"`
	RetryAt  time.Time `json:"retry_at"`
}

// NoteAttemptEnd remembers how the current attempt ended. It must come before EndAttempt,
// which forgets the attempt's deadline.
func (r *Record) NoteAttemptEnd(end Ending, at time.Time, pause units.Duration) {
	_, failure := end.judge(r.Stop)
	if failure != nil {
		failure.Message = textutil.Clip(failure.Message, MaxFailureLength)
	}
	r.LastAttempt = &AttemptEnd{
		Attempt: r.Attempt, ExitCode: end.Exit.Code, Signal: end.Exit.SignalName, Error: failure,
		EndedAt: at, RetryAt: at.Add(time.Duration(pause)),
	}
}

// KeptAttempts bounds what a service's attempts leave behind: its record has the log offsets
// of the latest so many, and its event log the events of the first.
const KeptAttempts = 100

// AttemptStart is where attempt n begins in the log, if that is known.
func (r *Record) AttemptStart(n int) (offset int64, known bool) {
	if n <= 1 {
		return 0, true
	}
	i := len(r.RetryOffsets) - 1 - (r.Attempt - n)
	if i < 0 || i >= len(r.RetryOffsets) {
		return 0, false
	}
	return r.RetryOffsets[i], true
}

// DropsEvent reports whether an event that each attempt may repeat is left out of the log. Past
// KeptAttempts, a service logs only the attempts whose number is a power of two.
func (r *Record) DropsEvent(eventType string) bool {
	if !r.IsService() || r.Attempt <= KeptAttempts || bits.OnesCount(uint(r.Attempt)) == 1 {
		return false
	}
	return eventType == EventStarted || eventType == EventStopRequested && r.Stop != nil && !r.Stop.Final
}
