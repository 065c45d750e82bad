package exec

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/slurm"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// EnvRemote names, to a command on another machine, the root that its task is in.
const EnvRemote = "TASKS_REMOTE"

// checkNotRemote keeps a task's command on a cluster's node away from the task's root.
// Were the directory shared, every running task would look lost from there.
func checkNotRemote(dir string) error {
	home := os.Getenv(EnvRemote)
	if home == "" {
		return nil
	}
	if tag := taskfs.TagOf(dir); dir != home && (tag == "" || tag != taskfs.TagOf(home)) {
		return nil
	}
	return fault.Refusedf("this task runs on a Slurm node, and its state root can be used only on the machine that submitted it").
		Hintf("in place of recv, run it with -i and read stdin; in place of emit, use --agent envelope; submit other tasks from that machine, with --after")
}

// findProgram checks what this machine must have for a task to start.
func findProgram(record *task.Record, env []string) error {
	if record.Run.Slurm != nil {
		return slurm.CheckInstalled(string(record.Cwd), env)
	}
	_, err := proc.Find(string(record.Command[0]), string(record.Cwd), env)
	return err
}

const (
	// releasePatience is how long a caller spends on a lost task's job.
	releasePatience = 5 * time.Second
	// outageMemory spares a caller that wait for each of many lost tasks.
	outageMemory = 10 * time.Second
)

// outage is the latest failure to reach a cluster.
type outage struct {
	sync.Mutex
	until time.Time
}

// releaseJob ends the job of a lost task whose local processes are gone. While that fails
// the task stays, unless it has been told to stop: a cluster may be gone for good.
func (m *Manager) releaseJob(record *task.Record) error {
	if _, _, ended := m.root.Dir(record.Key()).Runtime().MarkedExit(); record.Run.Slurm == nil || ended || m.neverLaunched(record) {
		return nil
	}
	m.outage.Lock()
	defer m.outage.Unlock()
	patience := releasePatience
	if time.Now().Before(m.outage.until) {
		patience = 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := slurm.JobOf(record, "/", m.jobEnvironment(record)).Release(ctx)
	if err == nil {
		return nil
	} else if patience > 0 && ctx.Err() != nil {
		m.outage.until = time.Now().Add(outageMemory)
	}
	if record.Stop != nil {
		m.warn(fmt.Errorf("task %s: %w", record.ID, err))
		return nil
	}
	return undying{err}
}

// jobEnvironment leads Slurm's programs to the cluster that a task was submitted to.
func (m *Manager) jobEnvironment(record *task.Record) []string {
	inherited, err := m.root.Environment(record)
	if err != nil { // it need not survive a power cut
		inherited = os.Environ()
	}
	return m.environment(record, slices.Concat(inherited, record.Run.SlotEnv), "/", mark(m.root.Tag(), helperMark))
}

// undying is errUndying with a better explanation.
type undying struct{ error }

func (undying) Is(target error) bool { return target == errUndying }
