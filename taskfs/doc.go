// Package taskfs is the only code that knows the files of a state root.
// docs/internals/state-format.md describes them.
//
// Every change is a transaction, Root.Update. Under the root's one lock it collects changes
// to records and other files, derives the changes to the index, and commits them together.
// A task's own files are read through its Dir.
//
// The mechanisms are packages of their own: journal commits and recovers, index keeps sets
// and counters, tasklog stores output, and ipc has the FIFOs and the liveness lock.
//
// Invariants:
//   - Readers take no lock. A record is published after the files that go with it,
//     so what a reader finds through a record is there.
//   - index/ is a pure function of the records (entriesOf). It says where to look;
//     the record says what is true.
//   - A directory with no task.json is not a task.
//   - A running task is alive exactly while its directory is flocked (ipc.Live).
//   - Output goes around the journal: one supervisor writes it (output.go).
package taskfs
