package main

import "tasks/commands/render"

var documents = render.Section{Heading: "JSON documents", Entries: []render.Entry{
	{Term: "status, edit, start, signal", Text: "a task; or, of several, of a set or with --dry-run, tasks"},
	{Term: "run, restart, resume", Text: "a task, with admission: admitted or replayed; for restart of several or of a set, tasks"},
	{Term: "wait", Text: "tasks"},
	{Term: "run --batch, each", Text: "tasks, and their group if they have one; each --dry-run has items"},
	{Term: "ls", Text: "tasks, total (how many are listed), active (listed or not), more"},
	{Term: "output", Text: "task_id, task_type, agent, status, output, next_cursor, truncated, dropped_bytes; once finished, exit_code, error, shutdown_origin, structured; of several, tasks"},
	{Term: "up", Text: "tasks, each with admission"},
	{Term: "cancel, down", Text: "task_id, cancelled, cancelled_ids, cancelled_count, replayed, persistence_warning, dry_run"},
	{Term: "msg", Text: "task_id, seq, depth"},
	{Term: "msg --list, recv", Text: "messages, each with seq, text, eof, sent_at, delivered_at"},
	{Term: "events", Text: "an envelope a line: version, type, seq, message_id, agent_id, turn_id, timestamp, payload"},
	{Term: "updates", Text: "tasks, attention, more; a task has its long fields cut, and gains task, cause, preview and output_command; a result past 4 KiB loses structured, usage and artifacts"},
	{Term: "queue ls, lease ls", Text: "queues, leases"},
	{Term: "rm, prune", Text: "removed_ids, removed_count, dry_run"},
	{Term: "doctor", Text: "ok, tasks_checked, problems, repaired, notes, size_bytes, and logout if one would kill tasks"},
}}

var taskFields = render.Section{Heading: "Fields of a task", Entries: []render.Entry{
	{Term: "task_id, name, owner, description, meta, group, project", Text: "what it is called"},
	{Term: "task_type, agent, model, command, cwd", Text: "what it runs; the type is command or agent"},
	{Term: "status, paused, held, waiting_for, attempt, progress", Text: "how it stands"},
	{Term: "activity, spend, approval", Text: "what an agent is doing, has cost, and asks for; an approval has id, kind, title, at and any offer"},
	{Term: "restart, ready, ports, stop_signal, last_attempt", Text: "how a service stands; last_attempt has attempt, exit_code or signal, error, ended_at and retry_at"},
	{Term: "queue, priority, weight", Text: "where it waits"},
	{Term: "memory_limit_bytes, memory_enforced_by, nice", Text: "its limits, if it has any"},
	{Term: "slot, slot_env", Text: "its first slot, from 0, and the slot variables that it got; both stay after it ends"},
	{Term: "parent_task_id, depth, resumed_from, restart_of, restarted_as", Text: "its relatives"},
	{Term: "pid, supervisor_pid", Text: "its processes, while it runs; on Slurm, pid is that of srun"},
	{Term: "slurm", Text: "job_id and node of its latest Slurm job"},
	{Term: "created_at, started_at, deadline_at, finished_at", Text: "its times"},
	{Term: "stop", Text: "origin, requested_by, requested_at and any reason, once it was asked to stop"},
	{Term: "dir", Text: "its directory"},
	{Term: "result", Text: "its result, once it has finished"},
}}

var resultFields = render.Section{Heading: "Fields of a result", Entries: []render.Entry{
	{Term: "version, task_id, status, created_at", Text: "which task, and how and when it ended"},
	{Term: "exit_code, signal, signal_number", Text: "how the command ended, if that was seen"},
	{Term: "error, shutdown_origin", Text: "why it did not complete; an error has a code and a message"},
	{Term: "output, output_truncated", Text: "a preview of its answer or log: the last 4 KiB and 50 lines at most"},
	{Term: "output_bytes", Text: "how much it wrote, kept or not"},
	{Term: "summary, structured, artifacts, changed_files, usage", Text: "what its worker reported"},
	{Term: "resources", Text: "cpu_seconds of all its processes, and peak_memory_bytes of the largest, which on Linux is never below the supervisor's few MiB"},
	{Term: "leftovers_killed, undelivered_messages, dropped_events", Text: "what was cleared away"},
	{Term: "kept_worktree, warning", Text: "what could not be cleared away, or stored"},
}}

var profileFields = render.Section{Heading: "Fields of an agent profile", Entries: []render.Entry{
	{Term: "start", Text: "the command for a new conversation, and the only field that is required; the word {options} stands for the arguments of the model, --allow, the attachments and the caller, which otherwise go last"},
	{Term: "resume", Text: "the command that continues {conversation}"},
	{Term: "compact", Text: "the command that shortens {conversation}; after an overflow it is run once, and the conversation is resumed within the same deadline; a second overflow is context_limit, and any other failure turn_failed"},
	{Term: "protocol", Text: "acp for an agent that speaks ACP, which needs no other field but start"},
	{Term: "model", Text: "the arguments that pass {model}; without it --model is refused"},
	{Term: "attach", Text: "the arguments that pass one {file}; without it the paths are listed after the prompt"},
	{Term: "allow", Text: "the arguments for each level of --allow; a level that it lacks is refused"},
	{Term: "allow_env", Text: "the NAME=VALUE settings for each level of --allow, for an ACP agent"},
	{Term: "directory", Text: "the arguments that let it read a {directory} with attachments, outside its own"},
	{Term: "skip_grace", Text: "if true, --grace is 0 by default"},
	{Term: "message", Text: "the line that carries a prompt or a message on stdin, {text} being a JSON string; without it the prompt is sent as it is, stdin is closed, and messages are refused"},
	{Term: "answer", Text: "selects text that replaces the answer; every field that selects is a list of selectors, of which the first to yield something is used"},
	{Term: "delta", Text: "selects text that is appended to the message; after a tool call or a turn it starts another"},
	{Term: "message_start", Text: "selects any other line after which a delta starts a message"},
	{Term: "structured", Text: "selects the result's structured"},
	{Term: "conversation", Text: "selects the id to resume with; the last one counts"},
	{Term: "usage", Text: "selects the result's usage; what several selectors find in one line is merged"},
	{Term: "failure", Text: "selects a failure's message, which fails the task even if the agent exits 0"},
	{Term: "turn_end", Text: "selects a line that ends a turn, and clears an earlier failure unless it is one itself; an agent that prints none has failed; with message, it is what closes stdin"},
	{Term: "echo", Text: "selects a message as the agent takes it up; a turn that ends with one unechoed leaves stdin open"},
	{Term: "retry", Text: "selects the reason for a retry"},
	{Term: "tool_start", Text: "selects calls, as objects with id, name and input; for calls and spend, every selector counts"},
	{Term: "tool_end", Text: "selects calls that have ended, as objects with id"},
	{Term: "tool_failure", Text: "the same, for those that failed"},
	{Term: "denial", Text: "the same, for those that were not allowed; each id counts once"},
	{Term: "request_spend", Text: "selects what a request used: an object with the keys of spend, each a number or a list to add up"},
	{Term: "turn_spend", Text: "the same for a whole turn; it adds what its requests left out"},
	{Term: "conversation_spend", Text: "the same for running totals, which go on across resumes"},
	{Term: "advice", Text: `a list of {"match": REGEX, "try": TEXT}, for a failure's message or a line of stderr; if that is silent, the last plain line of stdout`},
	{Term: "overflow", Text: `phrases, in any letter case, that mark a failure as context_limit; the default has common ones, such as "prompt is too long"`},
}}

var selectorFields = render.Section{Heading: "Fields of a selector", Entries: []render.Entry{
	{Term: "when", Text: `gjson paths, each with the string that a JSON line must have there; "" also matches null or nothing; without it, the selector applies wherever its path exists`},
	{Term: "path", Text: "the gjson path of the value to yield; a list of texts is joined by newlines"},
	{Term: "match", Text: "a regular expression that the value must match; its first group, if any, is yielded"},
	{Term: "stderr", Text: "the same for lines of stderr, in place of the JSON lines of stdout"},
}}
