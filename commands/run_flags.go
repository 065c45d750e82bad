package commands

import (
	"math"
	"time"

	"tasks/exec/request"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// taskFlags are the flags of run that describe one task, and so the keys of a batch line.
func (a *app) taskFlags(r *request.Request) []*option {
	after := func(anyOutcome bool) func(string) error {
		return onto(&r.After, func(ref string) (task.Dependency, error) { return task.Dependency{ID: ref, Any: anyOutcome}, nil })
	}
	at := func(text string) (time.Time, error) { return units.ParseTime(text, time.Now()) }
	prompt := func(text string) ([]byte, error) { return append([]byte{}, text...), nil }
	promptFile := func(name string) ([]byte, error) { return a.readAll(name, "prompt", task.MaxPromptBytes) }
	duration := units.ParseDuration
	return []*option{
		under("Naming", idFlag(&r.ID)),
		{name: "name", value: "NAME", usage: "a name that at most one active task has", set: into(&r.Name, notBlank)},
		{name: "description", short: 'd', value: "TEXT", usage: "what the task is for", set: into(&r.Description, asIs)},
		{name: "meta", value: "KEY=VALUE", usage: "a label for ls to filter on (repeatable)", set: labels(&r.Meta)},

		under("Directory and environment", &option{name: "cwd", value: "DIR", usage: "run in this directory", set: into(&r.Cwd, notBlank)}),
		{name: "env", short: 'e', value: "NAME=VALUE", usage: "set a variable (repeatable)", set: onto(&r.Env, asIs)},

		under("Stopping", &option{name: "timeout", value: "DURATION", usage: "stop it this long after it starts (0 for never)", set: into(&r.Timeout, duration)}),
		{name: "idle-timeout", value: "DURATION", usage: "stop it after this long with no output or event", set: into(&r.IdleTimeout, duration)},
		{name: "grace", value: "DURATION", usage: "time between TERM and KILL (default 10s)", set: into(&r.Grace, duration)},
		{name: "keep-orphans", usage: "leave its other processes alive when it exits", set: into(&r.KeepOrphans, parseBool)},

		under("Input and output", &option{name: "interactive", short: 'i', usage: "write messages to its stdin", set: into(&r.Interactive, parseBool)}),
		{name: "stdin", value: "FILE", usage: "give it this file as stdin (- for your own)", set: into(&r.Input, a.stdinFrom)},
		{name: "tty", usage: "give it a terminal, for a program that buffers or prompts without one", set: into(&r.TTY, parseBool)},
		{name: "merge-stderr", usage: "use one pipe for both streams, so that their order is exact", set: into(&r.MergeStderr, parseBool)},
		{name: "max-output", value: "SIZE", usage: "keep this much output (default 256MiB, 0 for all)", set: into(&r.MaxOutput, units.ParseSize)},

		under("Queueing", &option{name: "queue", value: "QUEUE", usage: "the queue to wait in (a new one has 1 slot)", set: into(&r.Queue, notBlank)}),
		{name: "priority", value: "N", usage: "higher starts first (default 0)", set: into(&r.Priority, parsePriority)},
		{name: "weight", value: "N", usage: "take this many slots", set: into(&r.Weight, between(1, math.MaxInt))},
		{name: "lease", value: "NAME", usage: "hold this exclusively while it runs (repeatable)", set: onto(&r.Leases, notBlank)},
		{name: "lease-ttl", value: "DURATION", usage: "let its leases lapse after this long", set: into(&r.LeaseTTL, duration)},
		{name: "no-queue", usage: "refuse if it cannot start now", set: into(&r.NoQueue, parseBool)},
		{name: "queue-timeout", value: "DURATION", usage: "fail it if it is still queued after this long", set: into(&r.QueueTimeout, duration)},

		under("Order and time", &option{name: "after", value: "TASK", usage: "start once that task has completed (repeatable)", set: after(false)}),
		{name: "after-any", value: "TASK", usage: "start once that task has finished in any way (repeatable)", set: after(true)},
		{name: "delay", value: "DURATION", usage: "start no sooner than this from now", set: into(&r.Delay, duration)},
		{name: "at", value: "TIME", usage: "start no sooner than 18:30, or an RFC 3339 time", set: into(&r.At, at)},

		under("Retries", &option{name: "retries", value: "N", usage: "try again this many times if it fails", set: into(&r.Retries, between(0, task.MaxRetries))}),
		{name: "backoff", value: "DURATION", usage: "pause between attempts", set: into(&r.Backoff, duration)},

		under("Ties", &option{name: "parent", value: "TASK", usage: "make it that task's child", set: into(&r.Parent, notBlank)}),
		{name: "no-parent", usage: "inside a task, do not make it a child", set: into(&r.NoParent, parseBool)},
		{name: "bind-pid", value: "PID", usage: "stop it when this process ends (default $TASKS_BIND_PID)", set: into(&r.BindPID, parsePID)},
		{name: "on-finish", value: "LINE", usage: "run a shell line once it has settled, with its JSON on stdin", set: into(&r.OnFinish, notBlank)},

		under("Agents", &option{name: "agent", value: "AGENT", usage: "run claude, codex, gemini, a configured agent, or an envelope worker", set: into(&r.AgentName, notBlank)}),
		{name: "prompt", value: "TEXT", usage: "the agent's prompt", set: into(&r.Prompt, prompt)},
		{name: "prompt-file", value: "FILE", usage: "read the prompt from a file (- for stdin)", set: into(&r.Prompt, promptFile)},
		{name: "model", value: "NAME", usage: "the agent's model", set: into(&r.Model, notBlank)},
		{name: "attach", value: "FILE", usage: "a file to go with the prompt (repeatable)", set: onto(&r.Attachments, notBlank)},
		{name: "worktree", usage: "run in a git worktree of its own, and record a patch", set: into(&r.InWorktree, parseBool)},
	}
}

func idFlag(id *string) *option {
	return &option{name: "id", value: "ID", usage: "run exactly once: the same id again returns the first task", set: into(id, notBlank)}
}

func parsePID(text string) (int, error) { return units.ParseInt(text, 1, math.MaxInt32) }
