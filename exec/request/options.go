package request

import (
	"math"
	"slices"
	"time"

	"tasks/exec/request/option"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Options is the table of all that describes a task besides its command, bound to the fields
// of r. Each row is a flag of run, a key of a batch line and an argument of task_run.
func Options(r *Request, files Files) option.Set {
	readPrompt := func(name string) ([]byte, error) {
		r.PromptFile = name
		return files.ReadAll(name, "prompt", task.MaxPromptBytes)
	}
	env := &variables{env: &r.Env, fromFiles: &r.EnvFromFiles, files: files}
	return slices.Concat(
		option.Section("Naming", option.Set{
			IDOption(&r.ID),
			{Name: "name", Arg: "NAME", Usage: "a name to call it by, which at most one active task has", Details: "It can stand for the task's id.", Value: option.Word(&r.Name)},
			{Name: "description", Short: 'd', Arg: "TEXT", Usage: "what the task is for", Value: option.Text(&r.Description)},
			{Name: "meta", Arg: "KEY=VALUE", Usage: "a label for ls to filter on", Value: option.Map(&r.Meta)},
			{Name: "group", Arg: "GROUP", Usage: "a group to join, whose tasks --group selects", Value: option.Word(&r.Group)},
		}),
		option.Section("Directory and environment", option.Set{
			{Name: "cwd", Arg: option.ArgDir, Usage: "run in this directory", Value: option.Word(&r.Cwd)},
			{Name: "env", Short: 'e', Arg: "NAME=VALUE", Usage: "set a variable", Value: option.Clearing(&r.Env, option.MapFunc(env.set, env.put))},
			{Name: "env-file", Arg: option.ArgFile, Usage: "set the variables of a .env file", Value: option.Func(option.KindList, env.read)},
			{Name: "keep-env", Usage: "keep its environment until rm, and give it to every restart", Value: option.Switch(&r.KeepEnv)},
		}),
		option.Section("Stopping", option.Set{
			{Name: "timeout", Arg: "DURATION", Usage: "stop it this long after it starts (0 for never)", Details: "A command has no deadline by default, and an agent 30m.", Value: option.Duration(&r.Timeout)},
			{Name: "idle-timeout", Arg: "DURATION", Usage: "stop it after this long with no output or event", Value: option.Duration(&r.IdleTimeout)},
			{Name: "grace", Arg: "DURATION", Usage: "time between TERM and KILL (default 10s)", Value: option.Duration(&r.Grace)},
			{Name: "stop-signal", Arg: "SIGNAL", Usage: "stop it with this in place of TERM", Value: option.Parsed(option.KindText, &r.StopSignal, parseStopSignal)},
			{Name: "stop-leader", Usage: "signal the command alone, and the rest once it has exited", Value: option.Switch(&r.StopLeader)},
			{Name: "keep-orphans", Usage: "leave its other processes alive when it exits", Value: option.Switch(&r.KeepOrphans)},
			{Name: "always", Usage: "have --fail-fast spare it, and wait for it", Value: option.Switch(&r.Always)},
		}),
		option.Section("Input and output", option.Set{
			{Name: "interactive", Short: 'i', Usage: "write messages to its stdin", Value: option.Switch(&r.Interactive)},
			{Name: "stdin", Arg: option.ArgFile, Usage: "give it this file as its input", Value: option.Parsed(option.KindFile, &r.Input, files.input)},
			{Name: "tty", Short: 't', Usage: "give it a terminal, to attach to, or for a program that buffers without one", Value: option.Switch(&r.TTY)},
			{Name: "merge-stderr", Usage: "use one pipe for both streams, so that their order is exact", Value: option.Switch(&r.MergeStderr)},
			{Name: "max-output", Arg: "SIZE", Usage: "keep this much output (default 256MiB, 0 for all)", Value: option.Size(&r.MaxOutput)},
		}),
		option.Section("Limits", option.Set{
			{Name: "memory", Arg: "SIZE", Usage: "kill it if its processes together use more than this", Value: option.Parsed(option.KindSize, &r.Memory, task.ParseMemory)},
			{Name: "nice", Arg: "N", Usage: "add this to its niceness (19 yields the CPU most)", Value: option.Number(&r.Nice, task.MinNice, task.MaxNice)},
		}),
		option.Section("Queueing", option.Set{
			{Name: "queue", Arg: "QUEUE", Usage: "the queue to wait in (a new one has 1 slot)", Value: option.Word(&r.Queue)},
			{Name: "priority", Arg: "N", Usage: "higher starts first (default 0)", Value: option.Parsed(option.KindNumber, &r.Priority, ParsePriority)},
			{Name: "weight", Arg: "N", Usage: "take this many slots", Value: option.Number(&r.Weight, 1, math.MaxInt)},
			{Name: "lease", Aliases: []string{"leases"}, Arg: "NAME", Usage: "hold this exclusively while it runs", Value: option.List(&r.Leases, option.NotBlank)},
			{Name: "lease-ttl", Arg: "DURATION", Usage: "let its leases lapse after this long", Value: option.Duration(&r.LeaseTTL)},
			{Name: "no-queue", Usage: "refuse if it cannot start now", Value: option.Switch(&r.NoQueue)},
			{Name: "queue-timeout", Arg: "DURATION", Usage: "fail it if it is still queued after this long", Value: option.Duration(&r.QueueTimeout)},
		}),
		option.Section("Order and time", option.Set{
			{Name: "after", Arg: "TASK", Usage: "start once that task has completed", Value: dependencies(&r.After, task.Dependency{})},
			{Name: "after-any", Arg: "TASK", Usage: "start once that task has finished in any way", Value: dependencies(&r.After, task.Dependency{Any: true})},
			{Name: "after-ready", Arg: "TASK", Usage: "start once that task is ready", Value: dependencies(&r.After, task.Dependency{Ready: true})},
			{Name: "delay", Arg: "DURATION", Usage: "start no sooner than this from now", Value: option.Duration(&r.Delay)},
			{Name: "at", Arg: "TIME", Usage: "start no sooner than 18:30, 3am, 'tomorrow 9:00' or an RFC 3339 time", Value: option.Parsed(option.KindText, &r.At, parseTime)},
			{Name: "hold", Usage: "leave it queued until tasks start releases it", Details: "That is a command of the shell, and no tool.", Value: option.Switch(&r.Hold)},
		}),
		option.Section("Retries", retryOptions(&r.Spec)),
		option.Section("Readiness", readyOptions(&r.Ready)),
		option.Section("Ties", option.Set{
			{Name: "parent", Arg: "TASK", Usage: "make it that task's child", Value: option.Word(&r.Parent)},
			{Name: "no-parent", Usage: "inside a task, do not make it a child", Value: option.Switch(&r.NoParent)},
			{Name: "bind-pid", Arg: "PID", Usage: "stop it when this process ends (default $TASKS_BIND_PID)", Value: option.Parsed(option.KindNumber, &r.BindPID, parsePID)},
			{Name: "on-finish", Arg: "LINE", Usage: "run a shell line once it has settled, with its JSON on stdin", Value: option.Word(&r.OnFinish)},
		}),
		option.Section("Agents", option.Set{
			{Name: "agent", Arg: "AGENT", Usage: "run claude, codex, gemini, opencode, acp, a configured agent, or an envelope worker", Details: "With acp, the command is any agent that speaks the Agent Client Protocol. An envelope worker, named envelope, is a command that prints events.", Value: option.Word(&r.AgentName)},
			{Name: "prompt", Arg: "TEXT", Usage: "the agent's prompt", Excludes: []string{"prompt-file"}, Value: option.Parsed(option.KindText, &r.Prompt, parsePrompt)},
			{Name: "prompt-file", Arg: option.ArgFile, Usage: "read the prompt from a file", Value: option.Parsed(option.KindFile, &r.Prompt, readPrompt)},
			{Name: "model", Arg: "NAME", Usage: "the agent's model", Value: option.Word(&r.Model)},
			{Name: "allow", Arg: "LEVEL", Usage: "what the agent may do: read, edit (files in its directory too) or all (any command)", Details: "Without it the agent's own settings stand.", Value: option.Parsed(option.KindText, &r.Allow, task.ParseAllow)},
			{Name: "attach", Arg: option.ArgFile, Usage: "a file to go with the prompt", Value: option.List(&r.Attachments, option.NotBlank)},
			{Name: "worktree", Usage: "run in a git worktree of its own, and record a patch", Details: "Nothing is merged.", Value: option.Switch(&r.InWorktree)},
		}),
	)
}

// IDOption is the row for a task's id, which restart and resume take too.
func IDOption(id *string) *option.Option {
	return &option.Option{
		Name: "id", Arg: "ID", Usage: "run exactly once: the same id again returns the first task", Value: option.Word(id),
		Details: "It is made of letters, digits and ._-, and makes the call safe to retry.",
	}
}

// ParsePriority reads a task's priority.
func ParsePriority(text string) (int, error) {
	return units.ParseInt(text, -task.MaxPriority, task.MaxPriority)
}

func parseTime(text string) (time.Time, error) { return units.ParseTime(text, time.Now()) }

// parsePrompt never returns nil, which would mean that no prompt was given.
func parsePrompt(text string) ([]byte, error) { return append([]byte{}, text...), nil }

func dependencies(list *[]task.Dependency, kind task.Dependency) option.Value {
	return option.List(list, func(ref string) (task.Dependency, error) {
		return kind.For(ref), nil
	})
}
