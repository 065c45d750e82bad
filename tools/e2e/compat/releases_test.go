package compat

// release is a commit that users have, and whose promises still hold.
type release struct {
	name    string
	commit  string
	excuses []excuse
}

var releases = []release{
	{name: "format1", commit: "a3a4791b59533b4f0f3e436732d546adca8a5b0c", excuses: []excuse{{
		scenario:   "hostile/sandbox-reader",
		lines:      "exec unshare -Urpf tasks status held --field waiting_for\nstdout 'a caller outside this sandbox'",
		instead:    "exec unshare -Urpf tasks wait held",
		correction: "a task whose slot a sandbox freed waited for the next invocation outside it; its own launcher now starts it",
	}}},
}
