package main

import (
	"fmt"
	"slices"
	"syscall"
	"time"
)

// cost is what one long command took.
type cost struct {
	time      time.Duration
	peakBytes int64         // of resident memory
	worstWait time.Duration // the longest that another caller's `run` took meanwhile
}

// contended runs one command of tasks, which must succeed, while another owner submits to the
// same root. What was written before is flushed first, so that the command is not charged for it.
func contended(r *runner, root tool, bin string, args ...string) (c cost) {
	r.flush()
	if r.stopped() {
		return c
	}
	cmd := root.command(r.ctx, append([]string{bin}, args...)...)
	stop := keepSubmitting(r, root, bin)
	start := time.Now()
	err := cmd.Run()
	c.time = time.Since(start)
	worst, otherErr := stop()
	c.worstWait = worst
	r.check(otherErr)
	if err != nil {
		r.check(commandError(args, err))
		return c
	}
	c.peakBytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // it is narrower on 32-bit systems
	return c
}

// keepSubmitting runs `run -- true` as another owner, ten times a second, until stop is called.
// That returns the longest time that one took.
func keepSubmitting(r *runner, root tool, bin string) (stop func() (time.Duration, error)) {
	other := tool{env: append(slices.Clone(root.env), "TASKS_OWNER=other")}
	stopped := make(chan struct{})
	failure := make(chan error, 1)
	var worst time.Duration
	go func() {
		defer close(failure)
		for {
			start := time.Now()
			if err := other.command(r.ctx, bin, "run", "--", "true").Run(); err != nil {
				failure <- fmt.Errorf("another caller's run: %w", err)
				return
			}
			worst = max(worst, time.Since(start))
			select {
			case <-stopped:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return func() (time.Duration, error) {
		close(stopped)
		err := <-failure
		return worst, err
	}
}

// costRows makes a row for each part of a cost. The first does the work, and the others report
// on its last run.
func costRows(work string, runs int, do func() cost) []row {
	var c cost
	took := func() time.Duration {
		c = do()
		return c.time
	}
	peak := func() figure {
		megabytes := float64(c.peakBytes) / 1e6
		return figure{megabytes, fmt.Sprintf("%.0f MB", megabytes)}
	}
	return []row{
		timed(work, runs, took),
		{work: work + ": peak memory", runs: 1, measure: peak},
		timed(work+": another caller's slowest `run`", 1, func() time.Duration { return c.worstWait }),
	}
}
