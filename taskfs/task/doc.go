// Package task holds the types of a task and the rules that govern it. It does
// no I/O and reads no clock, so every rule can be tested as a table.
//
// Invariants:
//   - Only this package assigns a Status, and each transition refuses a task that is not
//     in the status that it starts from (transition.go).
//   - A Stop is never replaced by a later one.
//   - Scheduler.Admit alone decides who may start.
//   - Record.Assess alone decides what has become of a running task.
//   - Record.Settle alone decides what a task's outcome is.
package task
