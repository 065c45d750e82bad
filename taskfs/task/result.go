package task

import (
	"encoding/json"
	"time"
)

// Code names why a task did not complete. A worker may report codes of its own.
type Code string

// The codes that the tool assigns.
const (
	CodeShutdown         Code = "shutdown"
	CodeDeadline         Code = "deadline_exceeded"
	CodeExitStatus       Code = "exit_status"
	CodeSignaled         Code = "signaled"
	CodeStartFailed      Code = "start_failed"
	CodeWorkerLost       Code = "worker_lost"
	CodeQueueTimeout     Code = "queue_timeout"
	CodeDependencyFailed Code = "dependency_failed"
	CodeWorkerCancelled  Code = "worker_cancelled"
	CodeNotReady         Code = "not_ready"
	CodeTurnFailed       Code = "turn_failed"
	CodeContextLimit     Code = "context_limit"
)

// Failure is why a task did not complete.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Result is the outcome of a task: result.json.
type Result struct {
	Version        int      `json:"version"`
	ID             string   `json:"task_id"`
	Status         Status   `json:"status"`
	ExitCode       *int     `json:"exit_code,omitempty"`
	Signal         string   `json:"signal,omitempty"`
	SignalNumber   int      `json:"signal_number,omitempty"`
	Error          *Failure `json:"error,omitempty"`
	ShutdownOrigin Origin   `json:"shutdown_origin,omitempty"`

	Summary         string            `json:"summary,omitempty"`
	Output          string            `json:"output"`
	OutputTruncated bool              `json:"output_truncated"`
	OutputBytes     int64             `json:"output_bytes"`           // written by the command, kept or not
	OutputError     string            `json:"output_error,omitempty"` // why some of it could not be stored
	Structured      json.RawMessage   `json:"structured,omitempty"`
	Artifacts       []json.RawMessage `json:"artifacts"`
	ChangedFiles    []string          `json:"changed_files"`
	Usage           json.RawMessage   `json:"usage,omitempty"`
	Spend           Spend             `json:"spend,omitzero"`
	Resources       Resources         `json:"resources,omitzero"`
	KeptWorktree    string            `json:"kept_worktree,omitempty"`
	Warning         string            `json:"warning,omitempty"`

	LeftoversKilled     int       `json:"leftovers_killed"`
	UndeliveredMessages int       `json:"undelivered_messages"`
	DroppedEvents       int       `json:"dropped_events"`
	DeniedActions       int       `json:"denied_actions"`
	CreatedAt           time.Time `json:"created_at"`
}

// Resources is what a task's processes used.
type Resources struct {
	CPUSeconds      float64 `json:"cpu_seconds"`
	PeakMemoryBytes int64   `json:"peak_memory_bytes"`
}

// The exit codes of wait that are not the task's own.
const (
	ExitDeadline      = 124
	ExitOther         = 125
	ExitNotExecutable = 126
	ExitNotFound      = 127
	ExitSignalBase    = 128
	ExitStopped       = 130
)

// WaitCode is the exit code with which wait reports the result.
func (r *Result) WaitCode() int {
	switch {
	case r.ShutdownOrigin == OriginDeadline:
		return ExitDeadline
	case r.ShutdownOrigin != "", r.Error != nil && r.Error.Code == CodeWorkerCancelled:
		return ExitStopped
	case r.Error != nil && r.Error.Code == CodeNotReady: // whatever its command made of the signal
		return ExitOther
	case r.Error != nil && r.Error.Code == CodeMemoryLimit:
		return ExitMemoryLimit
	case r.SignalNumber != 0:
		return ExitSignalBase + r.SignalNumber
	case r.ExitCode != nil && *r.ExitCode != 0:
		return *r.ExitCode
	case r.Status != Completed:
		return ExitOther
	}
	return 0
}
