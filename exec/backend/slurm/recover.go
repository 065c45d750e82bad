package slurm

import (
	"context"
	"time"

	"tasks/exec/backend"
)

const (
	// recoverTimeout is how long a caller spends on a lost task's job.
	recoverTimeout = 5 * time.Second
	// outageMemory spares a caller that wait for each of many lost tasks.
	outageMemory = 10 * time.Second
)

// Recover kills srun, then ends the job. While that fails the task stays, unless it has
// been told to stop: a cluster may be gone for good.
func (b *Backend) Recover(remains backend.Remains) (warning string, err error) {
	if err := remains.KillTree(); err != nil {
		return "", err
	}
	err = b.release(jobOf(remains.Record, "/", remains.Env()))
	switch {
	case err == nil:
		return "", nil
	case remains.Record.Stop != nil:
		return err.Error(), nil
	}
	return "", jobLeft{err}
}

func (b *Backend) release(j *job) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	timeout := recoverTimeout
	if time.Now().Before(b.outageUntil) {
		timeout = 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	_, err := j.Release(ctx)
	if err != nil && timeout > 0 && ctx.Err() != nil {
		b.outageUntil = time.Now().Add(outageMemory)
	}
	return err
}

// jobLeft is backend.ErrStillAlive with a better explanation.
type jobLeft struct{ error }

func (jobLeft) Is(target error) bool { return target == backend.ErrStillAlive }
