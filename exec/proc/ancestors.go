package proc

import (
	"os"
	"slices"

	"tasks/taskfs/task"
)

// Ancestors lists this process, its parent and so on, as far as they can be seen, less the first process.
func Ancestors() (line []task.Process) {
	for _, row := range lineage() {
		if row.PID > 1 {
			line = append(line, row.Process)
		}
	}
	return line
}

// ancestors lists those of this process that can be seen, its parent first.
func ancestors() []info {
	rows := lineage()
	return rows[min(1, len(rows)):]
}

func lineage() (rows []info) {
	row, ok := lookup(tablePID(os.Getpid()))
	for ok && !slices.ContainsFunc(rows, func(seen info) bool { return seen.Process == row.Process }) { // a reused pid could close a loop
		rows = append(rows, row)
		if row.PID <= 1 {
			break
		}
		row, ok = lookup(row.parent)
	}
	return rows
}
