package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bulkSize is how many tasks a row of work in bulk has.
func (b *bench) bulkSize() int { return 100_000 / b.shrink }

// admitting times one batch into a paused queue.
func (b *bench) admitting(bin string) []row {
	n := b.bulkSize()
	jobs := b.jobs(n, "true")
	return costRows("admit "+count(n), func() cost {
		return b.contended(b.pausedRoot(bin), bin, "run", "--queue", "two", "--batch", jobs)
	})
}

// listing prints every task of a large root, in each form.
func (b *bench) listing(bin string) (rows []row) {
	n := b.bulkSize()
	root := b.queuedRoot(bin, n)
	for _, command := range []string{"ls --all", "ls --all --json", "ls --all -q"} {
		work := fmt.Sprintf("`%s` of %s", command, count(n))
		args := strings.Fields(command)
		rows = append(rows, costRows(work, func() cost {
			b.contended(root, bin, args...) // whichever root was made first may have left the cache
			return b.contended(root, bin, args...)
		})...)
	}
	return rows
}

// pausedRoot returns a fresh root whose queue "two" starts nothing. It needs no cleaning up
// beyond the launcher, which leaves when the root has gone.
func (b *bench) pausedRoot(bin string) tool {
	root := b.emptyRoot()
	b.run(root, bin, "queue", "set", "two", "--slots", "2")
	b.run(root, bin, "queue", "pause", "two")
	return root
}

// queuedRoot is a pausedRoot with n tasks in that queue.
func (b *bench) queuedRoot(bin string, n int) tool {
	root := b.pausedRoot(bin)
	b.run(root, bin, "run", "--queue", "two", "--batch", b.jobs(n, "true"))
	return root
}

// cost is what one long command took.
type cost struct {
	time      time.Duration
	peakBytes int64         // of resident memory
	worstWait time.Duration // the longest that another caller's `run` took meanwhile
}

// contended runs one command of tasks, which must succeed, while another owner submits to the
// same root. What was written before is flushed first, so that the command is not charged for it.
func (b *bench) contended(root tool, bin string, args ...string) (c cost) {
	b.flush()
	if b.stopped() {
		return c
	}
	cmd := root.command(b.ctx, append([]string{bin}, args...)...)
	stop := b.keepSubmitting(root, bin)
	start := time.Now()
	err := cmd.Run()
	c.time = time.Since(start)
	worst, otherErr := stop()
	c.worstWait = worst
	b.check(otherErr)
	if err != nil {
		b.check(fmt.Errorf("%s: %w", strings.Join(args, " "), err))
		return c
	}
	c.peakBytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // it is narrower on 32-bit systems
	return c
}

// keepSubmitting runs `run -- true` as another owner, ten times a second, until stop is called.
// That returns the longest time that one took.
func (b *bench) keepSubmitting(root tool, bin string) (stop func() (time.Duration, error)) {
	other := tool{env: append(slices.Clone(root.env), "TASKS_OWNER=other")}
	stopped := make(chan struct{})
	failure := make(chan error, 1)
	var worst time.Duration
	go func() {
		defer close(failure)
		for {
			start := time.Now()
			if err := other.command(b.ctx, bin, "run", "--", "true").Run(); err != nil {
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

// costRows makes a row for each part of a cost. The first does the work, once, and the others
// report on the same run.
func costRows(work string, do func() cost) []row {
	var c cost
	took := func() time.Duration {
		c = do()
		return c.time
	}
	return []row{
		timed(work, 1, took),
		{work: work + ": peak memory", runs: 1, measure: c.peakFigure},
		{work: work + ": another caller's slowest `run`", runs: 1, measure: c.waitFigure},
	}
}

func (c *cost) peakFigure() figure {
	megabytes := float64(c.peakBytes) / 1e6
	return figure{megabytes, fmt.Sprintf("%.0f MB", megabytes)}
}

func (c *cost) waitFigure() figure {
	return trial(func() time.Duration { return c.worstWait }).measure()
}
