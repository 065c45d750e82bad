package proc

import (
	"time"

	"tasks/taskfs/task"
)

// Usage is what some processes are using now.
type Usage struct {
	// CPU includes the children that they have waited for. It falls when an orphan ends.
	CPU time.Duration
	// Memory is in bytes. A page that several share counts once. One that is only reserved, or
	// that can be read back from a file, does not count.
	Memory    int64
	Processes int
}

// Measure returns the usage of each tree. One whose supervisor cannot be seen from here has no
// Processes.
func Measure(trees []*Tree) []Usage {
	below := childrenOf
	if !hasSubreaper || !listsChildren() {
		below = belowInTable(trees)
	}
	usages := make([]Usage, len(trees))
	for i, t := range trees {
		supervisor, found := lookup(t.Run.Supervisor.PID)
		if !found || !t.Run.Space.Is(Here()) || !supervisor.Is(t.Run.Supervisor) {
			continue
		}
		var pids []int
		for _, p := range t.descend(below(supervisor.PID), below) {
			pids = append(pids, p.PID)
		}
		usages[i] = usageOf(rowsOf(pids, lookup))
	}
	return usages
}

// belowInTable finds children by one reading of the whole process table. A supervisor that cannot
// adopt orphans still has them in its session, so those count as its children too.
func belowInTable(trees []*Tree) func(pid int) []info {
	supervisors := map[int]bool{}
	for _, t := range trees {
		supervisors[t.Run.Supervisor.PID] = true
	}
	below := map[int][]info{}
	for _, row := range processTable() {
		below[row.parent] = append(below[row.parent], row)
		if supervisors[row.session] && row.session != row.PID {
			below[row.session] = append(below[row.session], row)
		}
	}
	return func(pid int) []info { return below[pid] }
}

func usageOf(rows []info) Usage {
	usage := Usage{Processes: len(rows)}
	for _, row := range rows {
		usage.CPU += cpuTime(row)
		usage.Memory += memoryOf(row)
	}
	return usage
}

// MemoryOver returns the Usage.Memory of the processes, and whether that is more than limit.
// Far below the limit it returns only an upper bound, which is much cheaper to find.
func MemoryOver(processes []task.Process, limit int64) (bytes int64, over bool) {
	for _, p := range processes {
		bytes += memoryAtMost(p.PID)
	}
	if bytes <= limit {
		return bytes, false
	}
	bytes = 0
	for _, p := range processes {
		if row, ok := lookup(p.PID); ok {
			bytes += memoryOf(row)
		}
	}
	return bytes, bytes > limit
}
