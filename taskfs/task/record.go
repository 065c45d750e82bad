package task

import (
	"slices"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Version is the format of records, results and envelopes.
const Version = 1

// Status is where a task is in its life.
type Status string

// A task moves down this list. The last three are final.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Statuses lists every status.
func Statuses() []Status { return []Status{Queued, Running, Completed, Failed, Cancelled} }

// Active reports whether the task is queued or running.
func (s Status) Active() bool { return s == Queued || s == Running }

// Record is all that is known of a task apart from its result: task.json.
type Record struct {
	Version   int    `json:"version"`
	ID        string `json:"task_id"`
	Owner     string `json:"owner"`
	Status    Status `json:"status"`
	Seq       int64  `json:"seq"` // order of admission in the root
	Generated bool   `json:"generated_id,omitempty"`
	Batch     int64  `json:"batch,omitempty"` // the large batch that staged it, until it is first changed
	Spec
	Submitted *Spec `json:"submitted,omitempty"` // as it was before an edit changed its command

	Caller   Caller    `json:"caller"`
	Requires Features  `json:"requires,omitempty"`
	Programs []Program `json:"programs,omitempty"` // the files that its command stood for at its admission

	Parent      string       `json:"parent_task_id,omitempty"`
	Depth       int          `json:"depth"`
	ResumedFrom string       `json:"resumed_from,omitempty"`
	Chain       string       `json:"chain,omitempty"` // the first task of a resume chain
	Home        string       `json:"home,omitempty"`  // the earlier task whose scratch directory it shares
	After       Dependencies `json:"after,omitempty"`
	NotBefore   time.Time    `json:"not_before,omitzero"` // cleared once it has passed
	Bind        *Binding     `json:"bind,omitempty"`
	FailFast    FailFast     `json:"fail_fast,omitzero"` // ties the tasks of one each or batch

	// The two ends of a restart are stored in one transaction. When that stops a running task,
	// RestartedAs is therefore there before the task ends. Either task may since have been removed.
	RestartOf    string `json:"restart_of,omitempty"`
	RestartedAs  string `json:"restarted_as,omitempty"`  // the newest, if there were several
	SuccessorSeq int64  `json:"successor_seq,omitempty"` // the Seq of RestartedAs
	// OnceAfter is the dependencies that earlier restarts have dropped. They order a later one of both tasks.
	OnceAfter Dependencies `json:"once_after,omitempty"`

	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	DeadlineAt time.Time `json:"deadline_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// ProjectUpAt is since when its project had had an active task, as this one was made.
	ProjectUpAt time.Time `json:"project_up_at,omitzero"`
	// ReplacedAt is when the running task that this one restarts had gone.
	ReplacedAt time.Time `json:"replaced_at,omitzero"`
	// ReprievedUntil takes the place of a queue timeout that came while the root's lock was busy.
	ReprievedUntil time.Time `json:"reprieved_until,omitzero"`

	Run           *Run        `json:"run,omitempty"`
	Attempt       int         `json:"attempt,omitempty"`
	RetryOffsets  []int64     `json:"retry_offsets,omitempty"` // where the latest attempts, but for the first, begin in the log
	LastAttempt   *AttemptEnd `json:"last_attempt,omitempty"`
	Stop          *Stop       `json:"stop,omitempty"`
	Inbox         Inbox       `json:"inbox,omitzero"`
	Worker        Worker      `json:"worker,omitzero"`
	OnFinishIsDue bool        `json:"on_finish_due,omitempty"`
	Ack           AckState    `json:"notice"`

	// EnvironmentKept is set as a task with KeepEnv settles. An older build that settles it drops
	// the environment, and leaves this unset.
	EnvironmentKept bool `json:"environment_kept,omitempty"`

	ReportedAttention string `json:"reported_attention,omitempty"` // the last Attention that updates told of
}

// Caller is what a command inherits from whoever submitted it.
type Caller struct {
	Space       Space     `json:"space"`
	Context     ContextID `json:"context,omitempty"`
	Limits      Limits    `json:"limits,omitzero"`
	Umask       int       `json:"umask"`
	Environment int64     `json:"environment"` // names the stored environment, which a batch shares
}

// ConfinedAs reports whether two callers are in the same kind of sandbox, or in none, as far as is
// known. The first release recorded no context.
func (c Caller) ConfinedAs(other Caller) bool {
	return c.Context == "" || other.Context == "" || c.Context.ConfinedAs(other.Context)
}

// Escapes reports whether the other is in a sandbox or container, and c is not confined as that is.
func (c Caller) Escapes(other Caller) bool { return other.Context.Confined() && !c.ConfinedAs(other) }

// Run is one grant of the right to run, and the processes that use it.
type Run struct {
	Token string `json:"token"` // marks the run's processes, through their environment
	Space Space  `json:"space"`
	Grant

	Supervisor Process `json:"supervisor,omitzero"`
	Session    string  `json:"session,omitempty"` // tells the supervisor's session from a later one of that number
	Process
	Job *Job `json:"job,omitempty"`

	Listeners []uint32 `json:"listeners,omitempty"` // the sockets that were listening before Process started

	MemoryEnforcer Enforcer `json:"memory_enforced_by,omitempty"`

	StartedUptime Uptime `json:"started_uptime,omitempty"` // at the record's StartedAt

	Deadline    Uptime    `json:"deadline_uptime,omitempty"`
	KillAt      Uptime    `json:"kill_uptime,omitempty"` // when a stop's grace ends
	Phase       Phase     `json:"phase,omitempty"`       // why no command is running, if none is
	PhaseDetail string    `json:"waiting,omitempty"`     // for people: completes "waiting for …"
	Readiness   Readiness `json:"readiness,omitempty"`
	Paused      bool      `json:"paused,omitempty"`
	Signals     int       `json:"signals,omitempty"` // how many `tasks signal` requests were served
}

// Inbox counts a task's messages. They are delivered in order.
type Inbox struct {
	Sent      int  `json:"sent,omitempty"`
	Delivered int  `json:"delivered,omitempty"` // the newest delivered seq
	Closed    bool `json:"closed,omitempty"`
}

// AckState is how far a task's end has been acknowledged. It is one digit, so
// that raising it takes no room on a full disk.
type AckState int

// An AckState only rises.
const (
	Unacknowledged AckState = iota
	Reported                // by updates
	Seen                    // by wait or run --wait
)

// Key identifies the task in its root.
func (r *Record) Key() Key { return KeyOf(r.Owner, r.ID) }

// Sibling is the key of another task of the same owner.
func (r *Record) Sibling(id string) Key { return KeyOf(r.Owner, id) }

// ChainID is the id of the first task of the resume chain that r is in.
func (r *Record) ChainID() string {
	if r.Chain != "" {
		return r.Chain
	}
	return r.ID
}

// HomeKey is the task whose directory holds r's scratch directory and worktree.
func (r *Record) HomeKey() Key {
	if r.Home != "" {
		return r.Sibling(r.Home)
	}
	return r.Key()
}

// Needs lists the tasks that must not be removed while r is active.
func (r *Record) Needs() []string {
	ids := []string{r.ResumedFrom, r.Chain, r.Home}
	for _, dependency := range r.After {
		if !dependency.Met || !r.Replaces(dependency.ID) {
			ids = append(ids, dependency.ID)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })
}

// NeedsEnvironment reports whether a process has yet to end, or to start, with the inherited environment.
func (r *Record) NeedsEnvironment() bool { return r.Status.Active() || r.OnFinishIsDue }

// HasEnvironment reports whether the inherited environment must stay on disk.
func (r *Record) HasEnvironment() bool { return r.NeedsEnvironment() || r.EnvironmentKept }

// Unseen reports whether a wait with no ids must answer for this finished task.
func (r *Record) Unseen() bool {
	return !r.Status.Active() && r.Ack < Seen && (r.Stop == nil || !r.Stop.ByCancel)
}

// Unreported reports whether updates must still tell of this task's end.
func (r *Record) Unreported() bool { return !r.Status.Active() && r.Ack < Reported }

// Check refuses a decoded record that the rules could not have produced.
func (r *Record) Check() error {
	switch {
	case r.Version > Version:
		return fault.Errorf(fault.Storage, "it has format %d, and this build reads format %d", r.Version, Version)
	case r.Version < 1 || r.ID == "" || r.Owner == "" || r.Seq < 1 || len(r.Command) == 0 || r.Weight < 1:
		return fault.Errorf(fault.Storage, "it lacks required fields")
	case !slices.Contains(Statuses(), r.Status):
		return fault.Errorf(fault.Storage, "it has the unknown status %s", textutil.Quote(string(r.Status)))
	case r.Status == Running && (r.Run == nil || r.Run.Token == ""):
		return fault.Errorf(fault.Storage, "it is running, but names no run")
	case r.Stop != nil && !r.Stop.Origin.Known():
		return fault.Errorf(fault.Storage, "it has the unknown origin %s", textutil.Quote(string(r.Stop.Origin)))
	}
	return nil
}
