// Package slurm runs a command as a Slurm job, through srun, squeue and scancel.
//
// Invariants:
//   - A job's name follows from its task's record, so whoever finds the record can end the
//     job, even if its id was never stored.
//   - A command has started only once its node has said so (prelude.go).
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

// job is one attempt of a task on a cluster, which need not have heard of it yet.
type job struct {
	name    string
	options []string
	dir     string
	env     []string
}

// jobOf names the job of a running task. Slurm's programs run in dir with env, which
// says where they and the cluster are.
func jobOf(record *task.Record, dir string, env []string) *job {
	name := fmt.Sprintf("%s.%s.%d", record.ID, record.Run.Token, record.Attempt)
	return &job{name: name, options: record.Run.Slurm.Options, dir: dir, env: cleanEnv(env)}
}

// checkInstalled reports whether jobs can be submitted with that environment.
func checkInstalled(dir string, env []string) error {
	if _, err := proc.Find("srun", dir, env); err != nil {
		return fmt.Errorf("%w; this queue runs its tasks on Slurm, whose client programs must be in PATH", err)
	}
	return nil
}

// run returns what one of Slurm's programs printed, or its complaint as the error.
func (j *job) run(ctx context.Context, program string, args ...string) (string, error) {
	path, err := proc.Find(program, j.dir, j.env)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = j.dir
	cmd.Env = j.env
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	switch {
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

// Status asks the controller, which remembers a finished job for some minutes.
func (j *job) Status(ctx context.Context) (Status, error) {
	out, err := j.run(ctx, "squeue", "--noheader", "--me", "--all", "--states=all", "--name="+j.name,
		"--sort=-i", "--Format="+statusFormat)
	if err != nil {
		return Status{}, err
	}
	return parseStatus(out), nil
}

// Signal sends sig to the processes of the command, in the job with that id. It names the
// step, since scancel takes KILL for a whole job to mean TERM first.
func (j *job) Signal(ctx context.Context, id string, sig unix.Signal) error {
	_, err := j.run(ctx, "scancel", "--signal="+strconv.Itoa(int(sig)), id+".0")
	return err
}

// Release kills whatever is left of the job, and returns how the controller saw it end. Its
// srun must be gone. A node that is still cleaning up is waited for until ctx ends.
func (j *job) Release(ctx context.Context) (Status, error) {
	status, err := j.Status(ctx)
	if err == nil {
		err = j.cancel(ctx, status)
	}
	if err != nil {
		return Status{}, fmt.Errorf("its Slurm job may be left (%w); to be sure: scancel --name=%s", err, j.name)
	}
	for pause := 10 * time.Millisecond; !status.over() && ctx.Err() == nil; pause = min(2*pause, time.Second) {
		time.Sleep(pause)
		if newer, err := j.Status(ctx); err == nil { // else the last word stands
			status = newer
		}
	}
	return status, nil
}

// cancel does nothing to a job that has ended, or is being cleaned up.
func (j *job) cancel(ctx context.Context, status Status) error {
	if status.over() || status.State == "COMPLETING" {
		return nil
	}
	if !status.Pending() {
		_ = j.Signal(ctx, status.ID, unix.SIGKILL) // it may have no step
	}
	_, err := j.run(ctx, "scancel", status.ID)
	return err
}

// cleanEnv drops the variables that would redirect srun or filter squeue and scancel. A
// caller's own job goes too, or srun would make the task a step of it.
func cleanEnv(env []string) []string {
	insideJob := proc.Getenv(env, "SLURM_JOB_ID") != "" || proc.Getenv(env, "SLURM_JOBID") != ""
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		switch name, _, _ := strings.Cut(setting, "="); name {
		case "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT":
			return false
		case "SLURM_LABELIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE", "SRUN_INPUT", "SRUN_OUTPUT", "SRUN_ERROR":
			return true
		default:
			family, _, _ := strings.Cut(name, "_")
			return family == "SQUEUE" || family == "SCANCEL" || insideJob && (family == "SLURM" || family == "SLURMD")
		}
	})
}
