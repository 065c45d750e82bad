// Package agents runs the real agent programs through tasks. Its tests are skipped unless
// tools/agent-test starts them, in isolation.
//
// A scenario in testdata/script names its agents on a line "# For: claude codex", and is run
// once for each, with the name in $AGENT and as a condition: [claude]. It starts in $WORK/repo,
// a git repository with a.txt committed; its own files are in $WORK. It has a fresh $HOME and
// its own mock model, which a prompt scripts as package mock describes. Beside the commands of
// package harness it has:
//
//	heard             print the model's newest request: "tools: …", then a line a turn, such as "user: …"
//	record NAME TASK  keep the task's stream, for the stand-ins of go test
//
// $REQUESTS names a file with all the requests so far, in the same form. Creating the file
// $RELEASE ends the mock's [[stream]]. $DEADLINE is a timeout by which the agent is surely at work.
package agents
