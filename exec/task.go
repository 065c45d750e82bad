package exec

import (
	"cmp"
	"maps"
	"time"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Task is a task as callers see it, and as --json prints it.
type Task struct {
	ID            string            `json:"task_id"`
	Name          string            `json:"name,omitempty"`
	Owner         string            `json:"owner"`
	Type          string            `json:"task_type"`
	Agent         string            `json:"agent,omitempty"`
	Model         string            `json:"model,omitempty"`
	Description   string            `json:"description,omitempty"`
	Command       []string          `json:"command"`
	Cwd           string            `json:"cwd"`
	Meta          map[string]string `json:"meta"`
	Status        task.Status       `json:"status"`
	Paused        bool              `json:"paused"`
	Queue         string            `json:"queue"`
	Priority      int               `json:"priority"`
	Weight        int               `json:"weight"`
	WaitingFor    string            `json:"waiting_for,omitempty"`
	Parent        string            `json:"parent_task_id,omitempty"`
	Depth         int               `json:"depth"`
	ResumedFrom   string            `json:"resumed_from,omitempty"`
	Attempt       int               `json:"attempt"`
	PID           int               `json:"pid,omitempty"`
	SupervisorPID int               `json:"supervisor_pid,omitempty"`
	Job           *task.Job         `json:"slurm,omitempty"`
	CreatedAt     time.Time         `json:"created_at"`
	StartedAt     time.Time         `json:"started_at,omitzero"`
	DeadlineAt    time.Time         `json:"deadline_at,omitzero"`
	FinishedAt    time.Time         `json:"finished_at,omitzero"`
	Stop          *task.Cause       `json:"stop,omitempty"`
	Progress      *task.Progress    `json:"progress,omitempty"`
	Dir           string            `json:"dir"`
	Result        *task.Result      `json:"result,omitempty"`

	record    *task.Record
	recordKey task.Key
	unstored  error // why the outcome shown is not yet on the disk
}

// Tasks is the JSON of a verb that answers with several tasks.
type Tasks struct {
	Tasks []*Task `json:"tasks"`
}

func (m *Manager) describe(r *task.Record, result *task.Result) *Task {
	t := &Task{
		ID: r.ID, Name: r.Name, Owner: r.Owner, Type: "command", Description: r.Description,
		Command: textutil.Strings[string](r.Command), Cwd: string(r.Cwd), Meta: map[string]string{},
		Status: r.Status, Queue: r.Queue, Priority: r.Priority, Weight: r.Weight,
		Parent: r.Parent, Depth: r.Depth, ResumedFrom: r.ResumedFrom, Attempt: r.Attempt,
		CreatedAt: r.CreatedAt, StartedAt: r.StartedAt, DeadlineAt: r.DeadlineAt, FinishedAt: r.FinishedAt,
		Progress: r.Worker.Progress, Dir: m.root.Dir(r.Key()).Path(), Result: result, record: r, recordKey: r.Key(),
	}
	maps.Copy(t.Meta, r.Meta)
	if r.Agent != nil {
		t.Type, t.Agent, t.Model = "agent", r.Agent.Name, r.Agent.Model
	}
	if r.Run != nil {
		t.Job = r.Run.Job
	}
	if r.Stop != nil {
		t.Stop = &r.Stop.Cause
	}
	if r.Status == task.Running {
		t.PID, t.SupervisorPID, t.Paused, t.WaitingFor = r.Run.PID, r.Run.Supervisor.PID, r.Run.Paused, r.Run.Waiting
	}
	return t
}

func (t *Task) key() task.Key { return t.recordKey }

// Title is what the task is for: its description, else its prompt or its command.
func (t *Task) Title() string {
	var prompt string
	if t.record.Agent != nil {
		prompt = t.record.Agent.PromptPreview
	}
	return cmp.Or(t.Description, prompt, task.CommandLine(t.Command))
}

// Current is the task as it is now, with all its details.
func (m *Manager) Current(t *Task) (*Task, error) { return m.status(t.key()) }

// Attempts is how many attempts the task may make.
func (t *Task) Attempts() int { return t.record.Retries + 1 }
