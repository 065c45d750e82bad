package slurm

import (
	"os"
	"sync"
	"time"

	"tasks/exec/backend"
	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// envRemote names, to a command on a node, the root that its task is in.
const envRemote = "TASKS_REMOTE"

// Backend is a Slurm cluster. It is safe for concurrent use.
type Backend struct {
	mu sync.Mutex
	// outageUntil is how long the controller counts as unreachable.
	outageUntil time.Time
}

// CheckCaller keeps a task's command on a node away from the task's root. Were the
// directory shared, every running task would look lost from there.
func (*Backend) CheckCaller(root string) error {
	home := os.Getenv(envRemote)
	if home == "" || !disk.SameFile(root, home) {
		return nil
	}
	return fault.Refusedf("this task runs on a Slurm node, and its state root can be used only on the machine that submitted it").
		Hintf("in place of recv, run it with -i and read stdin; in place of emit, use --agent envelope; submit other tasks from that machine, with --after")
}

// Caveat warns a caller on a node of a job. A shell of salloc on a login node has the job's
// id too, but no node's name, and what it starts outlives the job.
func Caveat() error {
	job := os.Getenv("SLURM_JOB_ID")
	if job == "" || os.Getenv("SLURMD_NODENAME") == "" {
		return nil
	}
	return fault.Invalidf("this is inside Slurm job %s, and a task is stopped or lost if that job ends first, since its supervisor runs here", textutil.Quote(job)).
		Hintf("wait for the task before the job ends, or submit it from a login node")
}

// CheckSpec refuses what only a command on the supervisor's own machine can have.
func (*Backend) CheckSpec(spec *task.Spec) error { return checkSpec(spec) }

func checkSpec(spec *task.Spec) error {
	switch {
	case spec.Ready.IsLocal():
		return fault.Invalidf("a task on Slurm cannot have --ready-port, --ready-url or --ready-cmd, which would look at this machine").Hintf("use --ready-output")
	case spec.StopLeader:
		return fault.Invalidf("a task on Slurm cannot have --stop-leader: Slurm chooses the processes that get a signal")
	case spec.HasLimits():
		return fault.Invalidf("a task on Slurm cannot have --memory or --nice, which would apply to this machine").Hintf("give its queue srun's --mem or --nice")
	}
	return nil
}

// CheckCommand looks for srun. The command itself need exist only on the nodes.
func (*Backend) CheckCommand(record *task.Record, env []string) error {
	return checkInstalled(string(record.Cwd), env)
}

// NewDriver implements backend.Backend.
func (*Backend) NewDriver(s backend.Supervisor) backend.Driver { return &driver{Supervisor: s} }
