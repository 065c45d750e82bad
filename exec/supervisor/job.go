package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tasks/exec"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// job is one task under supervision, through all its attempts.
type job struct {
	*supervisor
	run   *exec.Run
	log   *tasklog.Writer
	relay *ipc.RelayWriter // nil unless a caller is waiting for the output
	site  site
	dir   string // where the command runs

	ctx     context.Context // ends with the job
	cancel  context.CancelFunc
	pokes   chan ipc.Notification
	unbound chan struct{}
	timer   *time.Timer

	child     *child // nil between attempts
	resources task.Resources
	leftovers int
	warning   string
	exiting   bool // the supervisor itself was told to exit
	orphaned  bool // processes of the task were left alive
}

func newJob(s *supervisor, run *exec.Run) *job {
	record := run.Record()
	j := &job{
		supervisor: s, run: run, dir: string(record.Cwd),
		log: run.Root().Dir(record.Key()).NewLogWriter(record.MaxOutput), relay: run.Root().Dir(record.Key()).Runtime().JoinRelay(),
		pokes: make(chan ipc.Notification), unbound: make(chan struct{}, 1), timer: time.NewTimer(time.Hour),
	}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	j.site = j.chooseSite()
	go j.forwardPokes()
	if record.Bind != nil {
		j.watchBinding(*record.Bind)
	}
	return j
}

func (j *job) record() *task.Record { return j.run.Record() }

func (j *job) stopping() bool { return j.record().Stop != nil }

func (j *job) forwardPokes() {
	for poke := range j.run.Pokes() {
		select {
		case j.pokes <- poke:
		case <-j.ctx.Done():
			return
		}
	}
}

func (j *job) watchBinding(bind task.Binding) {
	process, visible := proc.Locate(bind)
	if visible && !proc.Alive(process) {
		j.run.Stop(task.OriginSession)
	} else if visible {
		go func() {
			if proc.AwaitExit(j.ctx, process) {
				j.unbound <- struct{}{}
			}
		}()
	}
}

// perform runs the task to its end, and returns the evidence.
func (j *job) perform() (end task.Ending) {
	j.run.Refresh(ipc.Notification{})
	if !j.stopping() {
		end = j.inWorkplace(j.attempts)
	}
	j.log.Close()
	end.Resources, end.Leftovers, end.OutputBytes = j.resources, j.leftovers, j.log.Offset()
	end.Warning, end.Attended = cmp.Or(end.Warning, j.warning), j.relay.Attended()
	return end
}

func (j *job) attempts() task.Ending {
	defer j.endOrphans()
	for {
		end := j.attempt()
		if !j.run.EndAttempt(end) {
			return end
		}
		resume := proc.Now().Uptime.Add(j.record().Backoff)
		for !j.stopping() && proc.Now().Uptime < resume {
			j.await(resume)
		}
		if !j.run.NextAttempt(j.log.Offset()) {
			return end
		}
	}
}

// startFailed gives a command that could not be started the exit code that a shell would.
func startFailed(err error) task.Ending {
	if errors.Is(err, proc.ErrNotFound) {
		return task.StartFailed(task.ExitNotFound, err)
	}
	return task.StartFailed(task.ExitNotExecutable, err)
}

// await handles the next event, or returns at the earliest of the given times that is not 0.
func (j *job) await(times ...task.Uptime) {
	j.timer.Stop()
	now := proc.Now()
	if run := j.record().Run; len(run.HeldLeases) > 0 && !run.LeasesExpire.IsZero() {
		if !now.Time.Before(run.LeasesExpire) {
			j.run.LapseLeases()
			return
		}
		times = append(times, now.Uptime.Add(units.Duration(run.LeasesExpire.Sub(now.Time))))
	}
	if times = slices.DeleteFunc(times, func(t task.Uptime) bool { return t == 0 }); len(times) > 0 {
		j.timer.Reset(time.Duration(slices.Min(times) - now.Uptime))
	}
	select {
	case <-j.timer.C:
	case <-j.childEnded:
		j.reap()
	case poke := <-j.pokes:
		j.run.Refresh(poke)
		if j.child != nil {
			j.heed(poke)
		}
	case <-j.unbound:
		j.run.Stop(task.OriginSession)
	case <-j.toldToExit:
		j.exiting = true
		j.run.Stop(task.OriginProcess)
	}
}

// leftClean reports whether this process may go on to another task. One that has killed
// processes stays to tidy: a caller among them may have admitted a task, and not started it.
func (j *job) leftClean() bool {
	return !j.exiting && !j.orphaned && len(j.toldToExit) == 0 && !j.stopping() && j.leftovers == 0
}

// close is called once the task has settled.
func (j *job) close() {
	j.cancel()
	j.timer.Stop()
	if j.relay != nil {
		j.errands.Go(j.relay.Close)
	}
}
