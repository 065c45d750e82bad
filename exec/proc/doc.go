// Package proc knows the operating system's processes: how to start, identify, find
// and signal them.
//
// Invariants:
//   - Signal is the only way to signal. It refuses pid 1 and below, and any process
//     whose start time is not the recorded one.
//   - A zombie is dead.
//   - A process that carries another run's mark for the same root is never counted
//     in a Tree, nor is anything below it.
//   - In a supervisor, Reap is the only wait for a task's processes.
package proc
