package proc

import (
	"slices"

	"tasks/taskfs/task"
)

// StoppedHolder returns the pid of a process that holds the flock on path and is
// stopped, or 0.
func StoppedHolder(path string) int {
	for _, row := range processTable() { // reading /proc/locks would hold up every flock on the machine
		if row.stopped && holdsLock(row.PID, path) {
			return row.PID
		}
	}
	return 0
}

// MarkedHolder returns the process that has mark in its environment and holds the
// exclusive flock on path, or the zero Process.
func MarkedHolder(path, mark string) task.Process {
	for _, row := range processTable() {
		if slices.Contains(environ(row.PID), mark) && holdsLock(row.PID, path) {
			return row.Process
		}
	}
	return task.Process{}
}
