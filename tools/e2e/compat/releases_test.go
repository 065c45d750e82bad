package compat

// release is a commit that users have, and whose promises still hold.
type release struct {
	name    string
	commit  string
	excuses []excuse
	// mends take races out of its scenarios. They change nothing that those expect, and a
	// scenario may well pass without them.
	mends []excuse
}

var releases = []release{
	{name: "format1", commit: "a3a4791b59533b4f0f3e436732d546adca8a5b0c", excuses: []excuse{{
		scenario:   "agents/claude",
		lines:      "grep '^-p --output-format stream-json --verbose --input-format stream-json --model opus --max-turns 3$' args",
		instead:    "grep '^-p --include-partial-messages --replay-user-messages --output-format stream-json --verbose --input-format stream-json --model opus --max-turns 3$' args",
		correction: "claude printed nothing of a message until it was whole, so a stop lost it",
	}, {
		scenario:   "agents/codex",
		lines:      "grep '^exec --json --model small --sandbox read-only -$' args",
		instead:    "grep '^exec --model small --sandbox read-only --json -$' args",
		correction: "a flag of codex that takes a list swallowed the words after the options",
	}, {
		scenario:   "agents/codex",
		lines:      "grep '^exec --json --model small --sandbox read-only resume t-1 -$' args",
		instead:    "grep '^exec --model small --sandbox read-only --json resume t-1 -$' args",
		correction: "a flag of codex that takes a list swallowed resume, which began a new conversation",
	}, {
		scenario:   "agents/prompt",
		lines:      "echo '{\"type\":\"thread.started\",\"thread_id\":\"t-1\"}'",
		instead:    "echo '{\"type\":\"thread.started\",\"thread_id\":\"t-1\"}'\necho '{\"type\":\"turn.completed\"}'",
		correction: "an agent that exited 0 with its turn unfinished counted as completed",
	}, {
		scenario:   "agents/updates",
		lines:      `stdout '^\{"tasks":\[\],"more":false\}$'`,
		instead:    `stdout '^\{"tasks":\[\],"more":false,"attention":\[\]\}$'`,
		correction: "updates has one more list, attention, and lists are always present",
	}, {
		scenario:   "basics/bad_input",
		lines:      "exits 64 tasks output",
		instead:    "exits 66 tasks output",
		correction: "output needed a task; with none it now means the newest, and this root has none",
	}, {
		scenario:   "hostile/sandbox-reader",
		lines:      "exec unshare -Urpf tasks status held --field waiting_for\nstdout 'a caller outside this sandbox'",
		instead:    "exec unshare -Urpf tasks wait held",
		correction: "a task whose slot a sandbox freed waited for the next invocation outside it; its own launcher now starts it",
	}}, mends: []excuse{{
		scenario:   "lifecycle/observed",
		lines:      "send KILL $SUPERVISOR\ngone $SUPERVISOR",
		instead:    "[linux] kill-launcher\nsend KILL $SUPERVISOR\ngone $SUPERVISOR",
		correction: "a launcher that has only just started may find the task lost",
	}, {
		scenario:   "hostile/sandbox-reader",
		lines:      "send KILL $SUPERVISOR",
		instead:    "kill-launcher\nsend KILL $SUPERVISOR",
		correction: "a launcher that has only just started may find the task lost",
	}, {
		scenario:   "hostile/root-deleted",
		lines:      `exec sh -c 'tasks wait job; echo wait $?' &`,
		instead:    `exec sh -c 'tasks wait job & echo $! >waiter; wait $!; echo wait $?' &` + "\n" + `eventually '/wake$|inotify' sh -c 'ls -l /proc/$(cat waiter)/fd'`,
		correction: "the waiter may not be waiting yet",
	}, {
		scenario:   "hostile/root-deleted",
		lines:      "exec rm -r root",
		instead:    "eventually '' rm -rf root",
		correction: "the launcher may write as the root is removed",
	}, {
		scenario:   "queues/lease_ttl",
		lines:      "tasks run --id heir --lease tape -- true\nsend STOP $SUPERVISOR",
		instead:    `exec flock root/lock sh -c 'kill -STOP $0; while grep -qv ") T " /proc/$0/task/*/stat; do sleep 0.01; done' $SUPERVISOR` + "\ntasks run --id heir --lease tape -- true",
		correction: "the supervisor may be stopped in a transaction",
	}, {
		scenario:   "queues/timeouts",
		lines:      "eventually '' tasks run --wait --idle-timeout 250ms -c 'for i in 1 2 3 4 5 6; do tasks emit tick >/dev/null; sleep 0.05; done'",
		instead:    "eventually '' tasks run --wait --idle-timeout 1s -c 'for i in 1 2 3 4 5 6; do tasks emit tick >/dev/null; sleep 0.2; done'",
		correction: "an emit may take longer than the idle time",
	}}},
}
