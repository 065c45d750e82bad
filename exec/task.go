package exec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Task is a task as callers see it, and as --json prints it.
type Task struct {
	ID            string             `json:"task_id"`
	Name          string             `json:"name,omitempty"`
	Owner         string             `json:"owner"`
	Type          string             `json:"task_type"`
	Agent         string             `json:"agent,omitempty"`
	Model         string             `json:"model,omitempty"`
	Allow         task.Allow         `json:"allow,omitempty"`
	Description   string             `json:"description,omitempty"`
	Command       []string           `json:"command"`
	Cwd           string             `json:"cwd"`
	Meta          map[string]string  `json:"meta"`
	Group         string             `json:"group,omitempty"`
	Project       string             `json:"project,omitempty"` // its directory
	Item          []string           `json:"item,omitempty"`
	Index         int                `json:"index,omitempty"` // of its item, from 1
	Status        task.Status        `json:"status"`
	Paused        bool               `json:"paused"`
	Ready         bool               `json:"ready"`
	ReadyCheck    task.ReadyCheck    `json:"-"`     // its URL may hold a password
	Ports         []int              `json:"ports"` // filled in by ls and status only
	Restart       task.RestartPolicy `json:"restart,omitempty"`
	StopSignal    string             `json:"stop_signal,omitempty"` // if it was given one
	StopLeader    bool               `json:"-"`
	Held          bool               `json:"held"`
	Queue         string             `json:"queue"`
	Priority      int                `json:"priority"`
	Weight        int                `json:"weight"`
	Slot          *int               `json:"slot,omitempty"` // from 0, as in TASKS_SLOT
	SlotEnv       map[string]string  `json:"slot_env,omitempty"`
	Place         int                `json:"-"` // in its queue's line, from 1, in a list that was asked for that
	WaitingFor    string             `json:"waiting_for,omitempty"`
	Parent        string             `json:"parent_task_id,omitempty"`
	Depth         int                `json:"depth"`
	ResumedFrom   string             `json:"resumed_from,omitempty"`
	RestartOf     string             `json:"restart_of,omitempty"`
	RestartedAs   string             `json:"restarted_as,omitempty"`
	Attempt       int                `json:"attempt"`
	LastAttempt   *task.AttemptEnd   `json:"last_attempt,omitempty"` // how the one before ended
	PID           int                `json:"pid,omitempty"`
	SupervisorPID int                `json:"supervisor_pid,omitempty"`
	Host          string             `json:"host,omitempty"` // where it runs, if that is another host
	task.JobRef
	Limits
	CreatedAt     time.Time      `json:"created_at"`
	StartedAt     time.Time      `json:"started_at,omitzero"`
	DeadlineAt    time.Time      `json:"deadline_at,omitzero"`
	FinishedAt    time.Time      `json:"finished_at,omitzero"`
	Stop          *task.Cause    `json:"stop,omitempty"`
	Progress      *task.Progress `json:"progress,omitempty"`
	Activity      *task.Activity `json:"activity,omitempty"`
	Approval      *task.Approval `json:"approval,omitempty"`
	Spend         task.Spend     `json:"spend,omitzero"`
	DeniedActions int            `json:"denied_actions,omitempty"`
	Dir           string         `json:"dir"`
	Result        *task.Result   `json:"result,omitempty"`

	record     *task.Record
	key        task.Key
	unstored   error // why the outcome shown is not yet on the disk
	outOfReach bool  // see engine.Observation
}

// Tasks is the JSON of a verb that answers with several tasks.
type Tasks struct {
	Tasks []*Task `json:"tasks"`
}

// NewTask words an observation for callers.
func NewTask(root *taskfs.Root, seen engine.Observation) *Task {
	r := seen.Record
	key := r.Key()
	t := &Task{
		ID: r.ID, Name: r.Name, Owner: r.Owner, Type: "command", Description: r.Description,
		Command: textutil.Strings[string](r.Command), Cwd: string(r.Cwd), Meta: map[string]string{}, Group: r.Group,
		Status: r.Status, Queue: r.Queue, Priority: r.Priority, Weight: r.Weight,
		Parent: r.Parent, Depth: r.Depth, ResumedFrom: r.ResumedFrom, Attempt: r.Attempt,
		RestartOf: r.RestartOf, RestartedAs: r.RestartedAs, Held: r.OnHold(),
		CreatedAt: r.CreatedAt, StartedAt: r.StartedAt, DeadlineAt: r.DeadlineAt, FinishedAt: r.FinishedAt,
		Progress: r.Worker.Progress, Dir: root.Dir(key).Path(), Result: seen.Result,
		Spend: r.Worker.Spend, DeniedActions: r.Worker.DeniedActions,
		Ready: r.IsReady(), ReadyCheck: r.Ready, Ports: []int{}, Restart: r.Restart, LastAttempt: r.LastAttempt,
		StopLeader: r.StopLeader, Limits: limitsOf(r),
		record: r, key: key, unstored: seen.Unstored, outOfReach: seen.OutOfReach,
	}
	maps.Copy(t.Meta, r.Meta)
	t.Project = r.ProjectDir()
	if r.StopSignal != 0 {
		t.StopSignal = proc.SignalName(syscall.Signal(r.StopSignal))
	}
	if r.Item != nil {
		t.Item = textutil.Strings[string](r.Item.Values)
		t.Index = r.Item.Index
	}
	if r.Agent != nil {
		t.Type = "agent"
		t.Agent = r.Agent.Name
		t.Model = r.Agent.Model
		t.Allow = r.Agent.Allow
	}
	if r.Agent != nil && r.Status == task.Running {
		t.Activity = r.Worker.Activity
		t.showApproval()
	}
	if r.Run != nil {
		t.JobRef = r.Run.Ref(r.Run.Job)
		t.showSlot(r.Run.Grant)
	}
	if r.Stop != nil {
		t.Stop = &r.Stop.Cause
	}
	if r.Status == task.Running {
		t.PID = r.Run.PID
		t.SupervisorPID = r.Run.Supervisor.PID
		t.Paused = r.Run.Paused
		t.WaitingFor = cmp.Or(r.Run.PhaseDetail, describePhase(r.Run.Phase))
	}
	return t
}

func (t *Task) showSlot(grant task.Grant) {
	if len(grant.Slots) == 0 {
		return
	}
	t.Slot = new(grant.Slots[0])
	t.SlotEnv = make(map[string]string, len(grant.SlotEnv))
	for _, setting := range grant.SlotEnv {
		name, value, _ := strings.Cut(setting, "=")
		t.SlotEnv[name] = value
	}
}

// describePhase completes "waiting for …" for a running task.
func describePhase(phase task.Phase) string {
	switch phase {
	case task.PhaseCheckout:
		return "its worktree"
	case task.PhaseBackoff:
		return "the backoff before its next attempt"
	case task.PhaseCapture:
		return "its changes to be recorded"
	default:
		return string(phase)
	}
}

// Key is the task's name in the root, among those of all owners.
func (t *Task) Key() task.Key { return t.key }

// ref tells the task from a later one with the same id.
func (t *Task) ref() taskfs.Ref { return taskfs.RefOf(t.record) }

// Job returns the name of the task's back end and its job there, or nil if it has none.
func (t *Task) Job() (backend string, job *task.Job) {
	if t.record.Run == nil {
		return "", nil
	}
	backend, _ = t.record.Run.Backend()
	return backend, t.record.Run.Job
}

// Title is what the task is for: its description, else its prompt or its command.
func (t *Task) Title() string {
	var prompt string
	if t.record.Agent != nil {
		prompt = t.record.Agent.PromptPreview
	}
	return cmp.Or(t.Description, prompt, t.CommandLine())
}

// CommandLine is the command as its user would have typed it.
func (t *Task) CommandLine() string { return t.record.CommandLine() }

// Shell is what runs the task's shell line, unless that is the default.
func (t *Task) Shell() string {
	if _, isLine := t.record.Line(); !isLine || t.Command[0] == task.DefaultShell {
		return ""
	}
	return t.Command[0]
}

// StartTime is when a queued task may start, if that is all that it is held for. Otherwise it is zero.
func (t *Task) StartTime() time.Time {
	if t.Status != task.Queued || t.record.After.Unmet() != nil {
		return time.Time{}
	}
	return t.record.NotBefore
}

// Labels is the task's labels as KEY=VALUE, in order.
func (t *Task) Labels() (labels []string) {
	for _, key := range slices.Sorted(maps.Keys(t.Meta)) {
		labels = append(labels, key+"="+t.Meta[key])
	}
	return labels
}

// Attempts is how many attempts the task may make, or 0 if there is no bound.
func (t *Task) Attempts() int { return t.record.MaxAttempts() }

// BetweenAttempts reports whether the task is in the pause before another attempt.
func (t *Task) BetweenAttempts() bool { return t.record.BetweenAttempts() }

// WidenedEdits lists the directories besides its own that attachments open to an agent that may edit.
func (t *Task) WidenedEdits() []textutil.Bytes {
	a := t.record.Agent
	if a == nil || a.Allow != task.AllowEdit && a.Allow != task.AllowAll {
		return nil
	}
	return a.Directories
}

// DroppedEvents is how many of its events were not stored.
func (t *Task) DroppedEvents() int { return t.record.Worker.DroppedEvents }

// OldestFirst orders tasks as they were admitted.
func OldestFirst(a, b *Task) int { return cmp.Compare(a.record.Seq, b.record.Seq) }
