package proc

import (
	"slices"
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

// Measure returns the usage of each tree, from one reading of the process table. A tree whose
// supervisor cannot be seen from here has no Processes.
func Measure(trees []*Tree) []Usage {
	byPID := map[int]info{}
	children := map[int][]info{}
	sessions := map[int][]info{}
	for _, row := range processTable() {
		byPID[row.PID] = row
		children[row.parent] = append(children[row.parent], row)
		if row.session != row.PID {
			sessions[row.session] = append(sessions[row.session], row)
		}
	}
	usages := make([]Usage, len(trees))
	for i, t := range trees {
		supervisor, found := byPID[t.Run.Supervisor.PID]
		if !found || !t.Run.Space.Is(Here()) || !supervisor.Is(t.Run.Supervisor) {
			continue
		}
		// Where the supervisor cannot adopt orphans, they are still in its session.
		seeds := slices.Concat(sessions[supervisor.PID], children[supervisor.PID])
		var rows []info
		for _, p := range t.descend(seeds, func(pid int) []info { return children[pid] }) {
			rows = append(rows, byPID[p.PID])
		}
		usages[i] = usageOf(rows)
	}
	return usages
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
