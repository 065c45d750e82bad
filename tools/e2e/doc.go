// Package e2e holds, in its directories, the suites that test the real binary:
//
//	harness  what they share: a root for each test, and the commands of scenarios
//	model    random concurrent commands, kills, stops and copies, against a model
//	crash    a fault at each write, power cuts and a full disk
//	stress   many submitters, and long queues
//	each     tasks each on random items (-seed N): beside GNU parallel, in real shells, and killed
//	care     a reboot, input past the limits, and the fixture of format 1
//	compat   that what worked with a release still works
//	agents   the real agents against a mock model, for tools/agent-test
//	vm       a real guest, for tools/vm-test
//
// # What guards each invariant
//
// Each of these was broken on purpose, and the test named after it failed or hung. A name with
// a slash is a scenario of testdata/script.
//
//   - The first stop stands, and decides the outcome even after exit 0: lifecycle/cancel.
//   - A stop sends CONT, and KILL only after the grace period: lifecycle/cancel.
//   - Orphans come back to the supervisor, and leftovers are killed: lifecycle/final_means_gone.
//   - A lost task's processes are killed before it is settled: lifecycle/lost and TestModel.
//   - A command that may have started is not started again: lifecycle/lost.
//   - A command does not inherit the liveness lock: lifecycle/lost.
//   - A command that never started goes back to its queue: TestCommandThatNeverStartedGoesBackToItsQueue.
//   - Racing reconcilers store one outcome: TestReconcilersAgainstOneDeadSupervisor.
//   - A deadline holds though the supervisor is frozen: TestFrozenSupervisorPastItsDeadline.
//   - A signal goes only to a pid with the recorded start time: hostile/reused-pid.
//   - No process of this boot is killed for a task of another: TestReboot.
//   - A supervisor settles only its own run: hostile/root-deleted.
//   - A sandboxed reader frees no unseen slot, and starts no outside task: hostile/sandbox-reader.
//   - Another task's supervisor is no leftover: trees/outliving.
//   - A lost task's descendants are stopped: trees/origins.
//   - A cancel rules out a retry: queues/retry_cancelled.
//   - A lease has one holder: TestModel.
//   - The inherited environment goes when the task settles: basics/secrets.
//   - The record is believed over the index: damage/stale-index.
package e2e
