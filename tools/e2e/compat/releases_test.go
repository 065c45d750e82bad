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
		instead:    "freeze $SUPERVISOR\ntasks run --id heir --lease tape -- true",
		correction: "the supervisor may be stopped in a transaction",
	}, {
		scenario:   "queues/timeouts",
		lines:      "eventually '' tasks run --wait --idle-timeout 250ms -c 'for i in 1 2 3 4 5 6; do tasks emit tick >/dev/null; sleep 0.05; done'",
		instead:    "eventually '' tasks run --wait --idle-timeout 1s -c 'for i in 1 2 3 4 5 6; do tasks emit tick >/dev/null; sleep 0.2; done'",
		correction: "an emit may take longer than the idle time",
	}, {
		scenario:   "agents/delegation",
		lines:      "tasks run --id review --agent claude --prompt 'review the parser' --idle-timeout 2s",
		instead:    "tasks run --id review --agent claude --prompt 'review the parser' --idle-timeout 4s",
		correction: "the agent may be held up for longer than the idle time",
	}, {
		scenario:   "hostile/read-only",
		lines:      "tasks run --wait --id done -- echo kept",
		instead:    "tasks run --wait --id done -- echo kept\nquiet",
		correction: "the supervisor of a finished task may find the next one lost",
	}, {
		scenario:   "help/complete",
		lines:      "tasks run --id live --name web --queue gpu -- sleep 1000\ntasks run --id theirs --owner other -- true",
		instead:    "tasks run --id theirs --owner other -- true\nquiet\ntasks run --id live --name web --queue gpu -- sleep 1000",
		correction: "the supervisor of a finished task may find the next one lost",
	}, {
		scenario:   "damage/formats",
		lines:      "tasks wait job",
		instead:    "tasks wait job\nquiet",
		correction: "the launcher writes to the journal as it leaves",
	}, {
		scenario:   "damage/index",
		lines:      "eventually '^failed$' tasks status bad --field status",
		instead:    "eventually '^failed$' tasks status bad --field status\nquiet",
		correction: "the supervisor of a finished task may act on the spoilt index",
	}, {
		scenario:   "damage/index",
		lines:      "# A missing index is rebuilt by the next command.",
		instead:    "[linux] find-launcher LAUNCHER\n[linux] freeze $LAUNCHER",
		correction: "a launcher that has only just started may give away a slot that the spoilt index shows as free",
	}, {
		scenario:   "damage/index",
		lines:      "tasks signal holder KILL",
		instead:    "[linux] send CONT $LAUNCHER\ntasks signal holder KILL",
		correction: "the mend above has stopped the launcher",
	}, {
		scenario:   "lifecycle/observed",
		lines:      "tasks run --id first --queue one -c 'echo $$ | tee -a runs; exec sleep 1000'",
		instead:    "tasks run --id first --queue one -c 'echo $$ >>runs; echo $$; exec sleep 1000'",
		correction: "tee prints before it writes the file",
	}, {
		scenario:   "messages/inbox",
		lines:      "tasks status job --field result.undelivered_messages",
		instead:    "tasks doctor\ntasks status job --field result.undelivered_messages",
		correction: "the outcome may show before the inbox is removed, which doctor waits for",
	}, {
		scenario:   "damage/doctor",
		lines:      "rm root/journal root/lock",
		instead:    "quiet\nrm root/journal root/lock",
		correction: "the supervisor of a finished task may still hold the lock",
	}}},
}
