// Package proc knows the operating system's processes: how to start, identify, find
// and signal them.
//
// Invariants:
//   - Signal is the only way to signal another process. It refuses pid 1 and below, and any
//     whose start time is not the recorded one. One whose start time is hidden it signals
//     only if that is the caller's own descendant.
//   - A zombie is dead. A hidden process is not.
//   - Clocks and start times are the machine's, never a time namespace's.
//   - A process that carries another run's mark for the same root is never counted
//     in a Tree, nor is anything below it.
//   - In a supervisor, Tree.ReapEach is the only wait for a task's processes.
//
// The build tag likemac gives Linux the limits of macOS, for tests.
package proc
