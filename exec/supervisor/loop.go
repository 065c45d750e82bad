package supervisor

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// eventLoop waits for all that can happen to a running task, and stores what it learns in
// the record. It implements backend.Supervisor.
type eventLoop struct {
	*supervisor
	run *engine.Run

	ctx           context.Context // ends with the job
	cancel        context.CancelFunc
	notifications chan ipc.Notification
	woken         chan struct{}
	boundExited   chan struct{}
	timer         *time.Timer

	child     *child // nil between commands
	check     *child // a --ready-cmd, or nil
	resources task.Resources
}

// child is the process that stands for one of the task's commands.
type child struct {
	pid  int
	exit *task.Exit
	// storePIDAt is when to store its pid, or 0 once that is done.
	storePIDAt task.Uptime
	// onNotification passes a caller's signal or message on to it.
	onNotification func(ipc.Notification)
}

func newEventLoop(p *supervisor, run *engine.Run) *eventLoop {
	l := &eventLoop{
		supervisor:    p,
		run:           run,
		notifications: make(chan ipc.Notification),
		woken:         make(chan struct{}, 1),
		boundExited:   make(chan struct{}, 1),
		timer:         time.NewTimer(time.Hour),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	go l.forward(run.Notifications())
	if bind := run.Record().Bind; bind != nil {
		l.watchBinding(*bind)
	}
	return l
}

func (l *eventLoop) forward(notifications iter.Seq[ipc.Notification]) {
	for n := range notifications {
		select {
		case l.notifications <- n:
		case <-l.ctx.Done():
			return
		}
	}
}

func (l *eventLoop) watchBinding(bind task.Binding) {
	bound, visible := proc.Locate(bind)
	switch {
	case !visible:
	case !proc.Alive(bound):
		l.run.Stop(task.OriginSession)
	default:
		go func() {
			if proc.AwaitExit(l.ctx, bound) {
				ipc.Nudge(l.boundExited)
			}
		}()
	}
}

func (l *eventLoop) Record() *task.Record { return l.run.Record() }

func (l *eventLoop) Tree() *proc.Tree { return l.run.Tree() }

func (l *eventLoop) RootPath() string { return l.run.RootPath() }

func (l *eventLoop) Wake() { ipc.Nudge(l.woken) }

func (l *eventLoop) Update(alter func(*task.Record, task.Moment)) {
	l.run.Update(alter)
	if l.child != nil {
		l.child.storePIDAt = 0 // every transaction stores it
	}
}

func (l *eventLoop) WhenLocked(act func()) { l.run.WhenLocked(act) }

// storePID stores the child's pid, unless that has been done.
func (l *eventLoop) storePID() {
	if l.child.storePIDAt != 0 {
		l.Update(func(*task.Record, task.Moment) {})
	}
}

func (l *eventLoop) ChildExited() bool {
	l.reap()
	return l.child == nil || l.child.exit != nil
}

func (l *eventLoop) reap() {
	pid := 0
	if l.child != nil && l.child.exit == nil {
		pid = l.child.pid
	}
	l.Tree().ReapEach(pid, &l.resources, func(reaped int, exit task.Exit) {
		switch {
		case reaped == pid:
			l.child.exit = &exit
		case l.check != nil && reaped == l.check.pid:
			l.check.exit = &exit
		}
	})
}

func (l *eventLoop) Await(times ...task.Uptime) {
	now := proc.Now()
	if run := l.Record().Run; len(run.HeldLeases) > 0 && !run.LeasesExpire.IsZero() {
		if !now.Time.Before(run.LeasesExpire) {
			l.run.LapseLeases()
			return
		}
		times = append(times, now.Uptime.Add(units.Duration(run.LeasesExpire.Sub(now.Time))))
	}
	l.timer.Stop()
	times = slices.DeleteFunc(times, func(t task.Uptime) bool { return t == 0 })
	if len(times) > 0 {
		l.timer.Reset(time.Duration(slices.Min(times) - now.Uptime))
	}
	select {
	case <-l.timer.C:
	case <-l.woken:
	case <-l.childEnded:
		l.reap()
	case n := <-l.notifications:
		l.handle(n)
	case <-l.boundExited:
		l.run.Stop(task.OriginSession)
	case <-l.exitSignals:
		l.run.Stop(task.OriginProcess)
	}
}

// signalSpread is how much later than its command a supervisor may get the same signal.
const signalSpread = 100 * time.Millisecond

// attributeExit stops the task if the supervisor was told to exit as the command ended. A
// logout signals both, and the command may die first.
func (l *eventLoop) attributeExit(exit task.Exit) {
	bySignal := func(sig unix.Signal) bool {
		return exit.Signal == int(sig) || exit.Code != nil && *exit.Code == task.ExitSignalBase+int(sig)
	}
	if bySignal(unix.SIGTERM) || bySignal(unix.SIGHUP) {
		engine.PollUntil(signalSpread, l.exiting)
	}
	if l.exiting() {
		l.run.Stop(task.OriginProcess)
	}
}

// handle rereads the record. If that now has a stop, whoever called Await sees it and acts.
func (l *eventLoop) handle(n ipc.Notification) {
	l.run.Refresh(n)
	if l.child == nil {
		return
	}
	l.child.onNotification(n)
	if l.Record().Stop == nil { // whoever sent it may be waiting for the pid
		l.storePID()
	}
}

func (l *eventLoop) close() {
	l.cancel()
	l.timer.Stop()
}
