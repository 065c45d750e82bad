package mcp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/ready"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

type waitArguments struct {
	TaskID      *string   `json:"task_id,omitempty" jsonschema:"A task's id or name. With no task named or selected, wait for your active tasks and the finished ones that no wait has seen."`
	TaskIDs     []string  `json:"task_ids,omitempty" jsonschema:"Several tasks."`
	Any         bool      `json:"any,omitempty" jsonschema:"Return the first to finish, instead of waiting for all."`
	Timeout     *duration `json:"timeout,omitempty" jsonschema:"How long to wait, such as 10s. The default and the most is 50s."`
	UntilOutput string    `json:"until_output,omitempty" jsonschema:"Wait only until one task's output matches this regular expression."`
	UntilPort   int       `json:"until_port,omitempty" jsonschema:"Wait only until one task is running and this loopback port accepts connections."`
	UntilReady  bool      `json:"until_ready,omitempty" jsonschema:"Wait only until one task is ready, by the ready_* checks that it was run with."`
	UntilIdle   bool      `json:"until_idle,omitempty" jsonschema:"Wait only until an agent needs an answer to its approval, or has ended its turn."`
	setArguments
}

// waited is the JSON of wait, and what its exit code would have told.
type waited struct {
	Tasks    []*exec.Task `json:"tasks"`
	TimedOut bool         `json:"timed_out" jsonschema:"The time ran out, and the tasks go on. Call again to wait longer."`
	Ready    *bool        `json:"ready,omitempty" jsonschema:"With until_ready, until_output or until_port, whether that came to hold."`
	Notes    []string     `json:"notes,omitempty" jsonschema:"What may have kept it from holding."`
}

const waitToolName = "task_wait"

func waitTool() tool {
	return newTool(waitToolName,
		"Wait for tasks to finish, and return each with its result and the end of its output. "+
			"After 50 seconds at most it returns them as they stand, with timed_out true: call it again to wait longer. It never stops a task.",
		sdk.ToolAnnotations{Title: "Wait for tasks", ReadOnlyHint: true, OpenWorldHint: new(false)},
		func(c *call, in waitArguments) (*waited, error) {
			tasks, err := in.tasks(c.m)
			if err != nil {
				return nil, err
			}
			ctx, release := c.beginWait(in.Timeout)
			defer release()
			if in.wantsReadiness() {
				return in.awaitReady(ctx, c.m, tasks)
			}
			done, err := in.await(ctx, c, tasks)
			if err != nil {
				return afterTimeout(c.m, tasks, err)
			}
			return &waited{Tasks: done.Tasks}, nil
		})
}

func (in *waitArguments) await(ctx context.Context, c *call, tasks []*exec.Task) (*exec.Waited, error) {
	if in.UntilIdle {
		return c.m.Waits.UntilIdle(ctx, tasks, in.Any)
	}
	return c.m.Waits.Wait(ctx, tasks, exec.WaitOptions{Any: in.Any, Progress: c.progress()})
}

// beginWait bounds a wait. A job holds no request open, so only its own timeout applies.
func (c *call) beginWait(timeout *duration) (context.Context, context.CancelFunc) {
	j := jobOf(c.ctx)
	if j == nil {
		return c.within(timeout)
	}
	close(j.detached)
	return exec.WithTimeout(c.ctx, timeout.or(units.Unset))
}

func (in *waitArguments) wantsReadiness() bool {
	return in.UntilReady || in.UntilOutput != "" || in.UntilPort != 0
}

func (in *waitArguments) tasks(m *exec.Manager) ([]*exec.Task, error) {
	refs := append(optional(in.TaskID), in.TaskIDs...)
	readiness := in.wantsReadiness()
	if in.UntilReady && (in.UntilOutput != "" || in.UntilPort != 0) {
		return nil, fault.Invalidf("until_ready cannot be used with until_output or until_port")
	}
	if readiness && in.UntilIdle {
		return nil, fault.Invalidf("until_idle cannot be used with until_ready, until_output or until_port")
	}
	if readiness && len(refs) != 1 {
		return nil, fault.Invalidf("until_ready, until_output and until_port need exactly one task")
	}
	selection, err := in.targets(refs...)
	if err != nil {
		return nil, err
	}
	return m.Select.ToAwait(selection)
}

func (in *waitArguments) readiness() (want exec.Readiness, err error) {
	if in.UntilPort < 0 || in.UntilPort > ready.MaxPort {
		return want, fault.Invalidf("until_port must be from 1 to %d", ready.MaxPort)
	}
	want.Port = in.UntilPort
	if in.UntilOutput != "" {
		want.Output, err = output.ParsePattern(in.UntilOutput)
	}
	return want, err
}

func (in *waitArguments) awaitReady(ctx context.Context, m *exec.Manager, tasks []*exec.Task) (*waited, error) {
	want, err := in.readiness()
	if err != nil {
		return nil, err
	}
	var notes []string
	now, isReady, err := m.Waits.Ready(ctx, tasks[0], want, func(note string) { notes = append(notes, note) })
	if err == nil {
		return &waited{Tasks: []*exec.Task{now}, Ready: &isReady, Notes: notes}, nil
	}
	answer, err := afterTimeout(m, tasks, err)
	if err != nil {
		return nil, err
	}
	answer.Notes = notes
	return answer, nil
}

// afterTimeout answers a wait that ended in err with the tasks' present state. Running out of time is no failure.
func afterTimeout(m *exec.Manager, tasks []*exec.Task, err error) (*waited, error) {
	if !timedOut(err) {
		return nil, err
	}
	for i, t := range tasks {
		tasks[i], err = m.Current(t)
		if err != nil {
			return nil, err
		}
	}
	return &waited{Tasks: tasks, TimedOut: true}, nil
}

// progress tells a job, or a caller who gave a token, of each change in how its tasks stand.
func (c *call) progress() func([]*exec.Task) {
	if j := jobOf(c.ctx); j != nil {
		return func(tasks []*exec.Task) { j.setMessage(progressMessage(tasks)) }
	}
	notice := sdk.ProgressNotificationParams{ProgressToken: c.request.Params.GetProgressToken()}
	if notice.ProgressToken == nil {
		return nil
	}
	return func(tasks []*exec.Task) {
		if message := progressMessage(tasks); message != notice.Message {
			// The number must rise, which a worker's own need not.
			notice.Message = message
			notice.Progress++
			_ = c.request.Session.NotifyProgress(c.ctx, new(notice)) // the wait goes on without it
		}
	}
}

func progressMessage(tasks []*exec.Task) string {
	var parts []string
	for _, t := range tasks {
		if t.Result != nil {
			continue
		}
		part := t.ID + ": " + standing(t)
		if t.Approval != nil { // first, so that it is not clipped away
			parts = slices.Insert(parts, 0, part)
		} else {
			parts = append(parts, part)
		}
	}
	return textutil.Clip(strings.Join(parts, "; "), task.MaxFailureLength)
}

func standing(t *exec.Task) string {
	switch {
	case t.Approval != nil:
		return "waits for task_approve of " + t.Approval.Title
	case t.Progress != nil && t.Progress.Message != "":
		return t.Progress.Message
	}
	return string(t.Status)
}
