package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"tasks/exec/output"
	"tasks/exec/ready"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// probe repeats the readiness checks that need no process, in a goroutine of its own, since a
// connection may hang. It ends as soon as they all hold.
type probe struct {
	dir    taskfs.Dir
	record *task.Record // a copy, as of the command's start
	output ready.Output
	port   ready.Port
	url    *ready.URL

	cancel context.CancelFunc
	done   sync.WaitGroup

	mu       sync.Mutex
	obstacle error // why the last round failed, or nil once one has passed
}

func newProbe(dir taskfs.Dir, record task.Record) (p *probe, err error) {
	record.Run = new(*record.Run)
	check := record.Ready
	p = &probe{dir: dir, record: &record, port: ready.Port{Number: check.Port}, obstacle: errors.New("it still waited for " + check.String())}
	if check.Output != "" {
		p.output.Pattern, err = output.ParsePattern(check.Output)
	}
	if err == nil && check.URL != "" {
		p.url, err = ready.ParseURL(check.URL)
	}
	return p, err
}

// probePause grows with the wait, so that a quick start is seen at once, and a slow one costs little.
func probePause(waited time.Duration) time.Duration {
	return min(max(waited/20, ready.Interval), time.Second)
}

// start has passed called once all the checks hold.
func (p *probe) start(passed func()) {
	ctx, cancel := context.WithCancel(context.Background())
	p.cancel = cancel
	began := time.Now()
	p.done.Go(func() {
		for {
			err := p.round(ctx)
			if ctx.Err() != nil {
				return
			}
			p.mu.Lock()
			p.obstacle = err
			p.mu.Unlock()
			if err == nil {
				passed()
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(probePause(time.Since(began))):
			}
		}
	})
}

func (p *probe) round(ctx context.Context) error {
	matched, err := p.output.Matches(p.dir, p.record)
	switch {
	case err != nil:
		return err
	case !matched && ready.MayBeBuffering(p.dir, p.record):
		return errors.New("it printed nothing; " + ready.BufferingHint)
	case !matched:
		return errors.New("its output did not match --ready-output")
	}
	if p.port.Number != 0 && !p.port.Open(p.record) {
		if obstacle := p.port.Obstacle(p.record); obstacle != "" {
			return errors.New(obstacle)
		}
		return fmt.Errorf("port %d took no connection", p.port.Number)
	}
	if p.url != nil {
		return p.url.Check(ctx, p.record)
	}
	return nil
}

// result is nil once the checks have held.
func (p *probe) result() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.obstacle
}

func (p *probe) stop() {
	p.cancel()
	p.done.Wait()
}
