package main

import "tasks/commands/render"

// appendix is what a manual says beyond the help of each command.
func appendix() []render.Section {
	return []render.Section{
		values, environment, taskEnvironment, settings, exitStatus, waitStatus, documents, taskFields, resultFields, profileFields, selectorFields,
	}
}

var values = render.Section{Heading: "Values", Entries: []render.Entry{
	{Term: "TASK", Text: "an id, a name (the newest task with it), @ (the newest task; @2 is the one before), or the first four or more characters of a generated id"},
	{Term: "DURATION", Text: "90, 90s, 250ms, 1.5h, 1h30m, 2d or 2w, in any letter case; a bare number is seconds"},
	{Term: "TIME", Text: "18:30 or 3am (the next one), 'tomorrow 9:00', '2030-01-31 18:30' or RFC 3339; local, by a TZ that names a zone or is in POSIX form; in a skipped hour, 2:30 means 3:30"},
	{Term: "SIZE", Text: "4096, 64k, 10MB or 1GiB, in any letter case; every unit is a power of 1024"},
	{Term: "N", Text: "a number, which is decimal even with a leading 0"},
	{Term: "STATUS", Text: "queued, running, completed, failed or cancelled"},
}}

var environment = render.Section{Heading: "Environment", Entries: []render.Entry{
	{Term: "TASKS_DIR", Text: "the state root; without it, $XDG_STATE_HOME/tasks or ~/.local/state/tasks"},
	{Term: "TASKS_OWNER", Text: "the default of --owner"},
	{Term: "TASKS_BIND_PID", Text: "the default of run --bind-pid"},
	{Term: "NO_COLOR", Text: "if not empty, turns colour off"},
}}

var taskEnvironment = render.Section{Heading: "Environment of a task", Entries: []render.Entry{
	{Term: "TASKS_ID, TASKS_OWNER, TASKS_DIR", Text: "its id, its owner, and the root as an absolute path"},
	{Term: "TASKS_BIN", Text: "the path of the program that submitted it"},
	{Term: "TASKS_SCRATCH", Text: "a private directory, kept until the task is removed, and shared with its resumes"},
	{Term: "TASKS_ATTEMPT", Text: "the attempt, from 1"},
	{Term: "TASKS_INDEX", Text: "the number of its item, from 1, if it has one"},
	{Term: "TASKS_SLOT", Text: "its lowest slot in its queue, from 0, if it has one"},
	{Term: "TASKS_RESUMED_FROM", Text: "the task that it continues, if any"},
	{Term: "TASKS_RUN_*", Text: "a mark by which its processes are found; leave it in place"},
}}

var settings = render.Section{Heading: "Settings", Entries: []render.Entry{
	{Term: "max_depth", Text: "how deep a tree of tasks may be (default 8, at most 1,000)"},
	{Term: "owner_limit", Text: "how many tasks each owner may have running, children included (default 0, for no limit)"},
	{Term: "max_queued", Text: "how many tasks may be queued in the root (default 100,000)"},
	{Term: "max_waiting_messages", Text: "how many undelivered messages a task may have (default 16, at most 10,000)"},
	{Term: "max_output", Text: "the default of --max-output (256MiB)"},
	{Term: "grace", Text: "the default of --grace (10s)"},
	{Term: "agent_timeout", Text: "the default of --timeout for an agent (30m)"},
	{Term: "shell", Text: "the shell of every shell line (by default, /bin/sh or bash as the line needs)"},
	{Term: "scope", Text: "on gives each task a systemd scope, to outlive a logout (default off)"},
	{Term: "keep_for, keep_bytes", Text: "how long, and how much, to keep of finished tasks (by default, all for ever)"},
	{Term: "agents", Text: "more agent profiles, by name"},
}}

var exitStatus = render.Section{Heading: "Exit status", Entries: []render.Entry{
	{Term: "0", Text: "done"},
	{Term: "64", Text: "wrong usage, or bad input; under --json, error.code is invalid_input"},
	{Term: "66", Text: "unknown task (unknown_task)"},
	{Term: "69", Text: "a limit, a held lease, a conflict or the wrong state (refused)"},
	{Term: "74", Text: "the state root could not be read or written (storage)"},
	{Term: "75", Text: "waiting timed out, and the task goes on (timeout)"},
	{Term: "127", Text: "run was given a command that does not exist (command_not_found)"},
}}

var waitStatus = render.Section{Heading: "Exit status of a wait", Entries: []render.Entry{
	{Term: "124", Text: "the task passed its deadline"},
	{Term: "130", Text: "it was stopped, or cancelled by its own worker"},
	{Term: "126, 127", Text: "it could not be started"},
	{Term: "128+N", Text: "signal N ended it"},
	{Term: "1 to 255", Text: "its own exit code"},
	{Term: "125", Text: "it did not complete for another reason, such as a lost supervisor"},
}}
