// Package slurm runs a command as a Slurm job, through srun, squeue and scancel.
//
// Invariants:
//   - A job's name follows from its task's record, so whoever finds the record can end the
//     job, even if its id was never stored.
//   - A command has started only once its node has said so (launch.go).
//   - The controller, not srun's exit code, says whether a job ended by itself (verdict.go).
//   - A running step is killed before its job is cancelled. After that Slurm takes no
//     more signals, and waits out its own KillWait.
//   - Every call waits for the programs that it runs. A supervisor calls from the goroutine
//     that reaps, so their exits cannot be stolen.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Job is one attempt of a task on a cluster, which need not have heard of it yet.
type Job struct {
	name    string
	options []string
	dir     string
	env     []string
}

// JobOf names the job of a running task. Slurm's programs run in dir with env, which
// says where they and the cluster are.
func JobOf(record *task.Record, dir string, env []string) *Job {
	name := fmt.Sprintf("%s.%s.%d", record.ID, record.Run.Token, record.Attempt)
	return &Job{name: name, options: record.Run.Slurm.Options, dir: dir, env: cleanEnv(env)}
}

// checkInstalled reports whether jobs can be submitted with that environment.
func checkInstalled(dir string, env []string) error {
	if _, err := proc.Find("srun", dir, env); err != nil {
		return fmt.Errorf("%w; this queue runs its tasks on Slurm, whose client programs must be in PATH", err)
	}
	return nil
}

// run returns what one of Slurm's programs printed, or its complaint as the error.
func (j *Job) run(ctx context.Context, program string, args ...string) (string, error) {
	path, err := proc.Find(program, j.dir, j.env)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = j.dir, j.env, &stdout, &stderr, time.Second
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s got no answer from the Slurm controller in time", program)
	case stderr.Len() > 0:
		return "", errors.New(oneLine(stderr.String()))
	default:
		return "", fmt.Errorf("%s: %w", program, err)
	}
}

// oneLine joins a program's messages, less those that say nothing.
func oneLine(messages string) string {
	lines := slices.DeleteFunc(strings.Split(messages, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasSuffix(line, ": No error") || strings.HasPrefix(line, `Try "`)
	})
	return strings.Join(lines, "; ")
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

// over reports whether the job holds nothing any more.
func (s Status) over() bool {
	_, cutShort := interruptions[s.State]
	return cutShort || s.State == "" || s.exited()
}

func (s Status) exited() bool { return s.State == "COMPLETED" || s.State == "FAILED" }

// Status asks the controller, which remembers a finished job for some minutes.
func (j *Job) Status(ctx context.Context) (Status, error) {
	out, err := j.run(ctx, "squeue", "--noheader", "--me", "--all", "--states=all", "--name="+j.name,
		"--sort=-i", "--Format=JobID:|,State:|,exit_code:|,Partition:|,PreemptTime:|,Reason:|")
	if err != nil {
		return Status{}, err
	}
	return parseStatus(out), nil
}

// parseStatus reads the first row, which is the newest: an agent's attempt may take several jobs.
func parseStatus(out string) Status {
	for line := range strings.Lines(out) {
		fields := strings.Split(line, "|")
		if len(fields) <= 6 {
			continue
		}
		status := Status{ID: fields[0], State: fields[1], signal: parseSignal(fields[2]), partitions: fields[3], Reason: fields[5]}
		// Slurm 22.05 goes by the exit code of a preempted job that ends within its grace time.
		// But that job was sent TERM, and 0 may mean no more than that it saved its state.
		preempted := strings.ContainsAny(fields[4], "0123456789") // a time, or a word for none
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

// Signal sends sig to the processes of the command, in the job with that id. It names the
// step, since scancel takes KILL for a whole job to mean TERM first.
func (j *Job) Signal(ctx context.Context, id string, sig unix.Signal) error {
	_, err := j.run(ctx, "scancel", "--signal="+strconv.Itoa(int(sig)), id+".0")
	return err
}

// Release kills whatever is left of the job, and returns how the controller saw it end. Its
// srun must be gone. A node that is still cleaning up is waited for until ctx ends.
func (j *Job) Release(ctx context.Context) (Status, error) {
	status, err := j.Status(ctx)
	if err == nil && !status.over() && status.State != "COMPLETING" {
		if !status.Pending() {
			_ = j.Signal(ctx, status.ID, unix.SIGKILL) // it may have no step
		}
		_, err = j.run(ctx, "scancel", status.ID)
	}
	if err != nil {
		return Status{}, fmt.Errorf("its Slurm job may be left (%w); to be sure: scancel --name=%s", err, j.name)
	}
	for pause := 10 * time.Millisecond; !status.over() && ctx.Err() == nil; pause = min(2*pause, time.Second) {
		time.Sleep(pause)
		if newer, err := j.Status(ctx); err == nil {
			status = newer
		}
	}
	return status, nil
}
