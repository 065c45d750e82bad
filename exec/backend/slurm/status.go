package slurm

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// interruptions are the states of a job that did not end by itself. worker_lost rules out
// a retry, and signaled does not.
var interruptions = map[string]task.Failure{
	"CANCELLED":     {Code: task.CodeWorkerLost, Message: "was cancelled from outside"},
	"NODE_FAIL":     {Code: task.CodeWorkerLost, Message: "lost its node"},
	"BOOT_FAIL":     {Code: task.CodeWorkerLost, Message: "lost its node"},
	"TIMEOUT":       {Code: task.CodeSignaled, Message: "reached Slurm's time limit"},
	"DEADLINE":      {Code: task.CodeSignaled, Message: "reached Slurm's deadline"},
	"PREEMPTED":     {Code: task.CodeSignaled, Message: "was preempted"},
	"OUT_OF_MEMORY": {Code: task.CodeSignaled, Message: "ran out of memory"},
}

// Status is what the controller says of a job. The zero value is of a job that it does
// not know.
type Status struct {
	ID     string
	State  string // such as PENDING
	Reason string // why it is pending

	partitions string
	signal     unix.Signal
}

// Pending reports whether the job waits for its turn.
func (s Status) Pending() bool { return s.State == "PENDING" }

// hopeless reports whether a pending job asks for what it can never have, in which case Slurm
// would let it wait for ever. Asking srun --test-only beforehand would not do: that passes a
// time over the partition's limit, and refuses everything while the nodes are drained.
func (s Status) hopeless() bool {
	limits := []string{"PartitionConfig", "PartitionNodeLimit", "PartitionTimeLimit", "BadConstraints"}
	lasting := slices.Contains(limits, s.Reason) || strings.Contains(s.Reason, "PerJob")
	onePartition := !strings.Contains(s.partitions, ",") // of several, the reason may hold for only one
	return s.Pending() && lasting && onePartition
}

// over reports whether the job holds nothing any more.
func (s Status) over() bool {
	_, cutShort := interruptions[s.State]
	return cutShort || s.State == "" || s.exited()
}

func (s Status) exited() bool { return s.State == "COMPLETED" || s.State == "FAILED" }

const statusFormat = "JobID:|,State:|,exit_code:|,Partition:|,PreemptTime:|,Reason:|"

// parseStatus reads the first row, which is the newest: an agent's attempt may take several jobs.
func parseStatus(out string) Status {
	const id, state, exitCode, partitions, preemptTime, reason, columns = 0, 1, 2, 3, 4, 5, 6
	for line := range strings.Lines(out) {
		fields := strings.Split(line, "|")
		if len(fields) <= columns {
			continue
		}
		status := Status{ID: fields[id], State: fields[state], signal: parseSignal(fields[exitCode]), partitions: fields[partitions], Reason: fields[reason]}
		// Slurm 22.05 goes by the exit code of a preempted job that ends within its grace time.
		// But that job was sent TERM, and 0 may mean no more than that it saved its state.
		preempted := strings.ContainsAny(fields[preemptTime], "0123456789") // a time, or a word for none
		if preempted && status.exited() {
			status.State = "PREEMPTED"
		}
		return status
	}
	return Status{}
}

// parseSignal returns the signal in squeue's exit_code, or 0. That is a wait status up to
// Slurm 22.05, and CODE:SIGNAL from 23.02.
func parseSignal(exitCode string) unix.Signal {
	if _, signal, paired := strings.Cut(exitCode, ":"); paired {
		exitCode = signal // which is also the wait status of a death by that signal
	}
	wait, err := strconv.ParseUint(exitCode, 10, 16)
	if err != nil || !unix.WaitStatus(wait).Signaled() {
		return 0
	}
	return unix.WaitStatus(wait).Signal()
}
