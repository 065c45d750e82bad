package proc

import (
	"os"
	"slices"

	"tasks/taskfs/task"
)

// Ancestors lists this process, its parent and so on, as far as they can be seen.
func Ancestors() (line []task.Process) {
	row, ok := lookup(tablePID(os.Getpid()))
	for ok && row.PID > 1 && !slices.Contains(line, row.Process) { // a reused pid could close a loop
		line = append(line, row.Process)
		row, ok = lookup(row.parent)
	}
	return line
}
