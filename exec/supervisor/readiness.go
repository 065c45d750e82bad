package supervisor

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// readiness brings one command from its start to ready, or to not_ready. The probe's checks
// come first, and then --ready-cmd. Once they have passed it sets no timer.
type readiness struct {
	*job
	probe   *probe // nil if nothing is left to check
	began   task.Uptime
	giveUp  task.Uptime // 0 for never
	failure task.Failure

	try      task.Process // the --ready-cmd that is running, if one is
	tryDue   task.Uptime  // when to give up on it, or else to start the next
	obstacle error        // what the last one came to
}

// tryTimeout keeps a --ready-cmd that hangs from being the last.
const tryTimeout = units.Duration(30 * time.Second)

// watchReadiness starts the checks of a command that has just started, if the task has any.
func (j *job) watchReadiness() *readiness {
	r := &readiness{job: j, began: proc.Now().Uptime}
	check := j.record().Ready
	if !check.Given() {
		return r
	}
	p, err := newProbe(j.run.Dir(), *j.record())
	if err != nil {
		r.failure = task.Failure{Code: task.CodeNotReady, Message: "its readiness cannot be checked: " + err.Error()}
		return r
	}
	if check.Timeout > 0 {
		r.giveUp = r.began.Add(check.Timeout)
	}
	r.probe = p
	r.obstacle = errors.New("its --ready-cmd did not finish")
	p.start(j.loop.Wake)
	return r
}

func (r *readiness) failed() bool { return r.failure.Code != "" }

// due is when advance must next be called, or 0.
func (r *readiness) due() task.Uptime {
	switch {
	case r.probe == nil:
		return 0
	case r.giveUp == 0 || r.tryDue == 0:
		return max(r.giveUp, r.tryDue)
	}
	return min(r.giveUp, r.tryDue)
}

// advance acts on whatever has happened since the last call.
func (r *readiness) advance() {
	if r.probe == nil || r.stopping() || r.loop.ChildExited() {
		return
	}
	now := proc.Now().Uptime
	obstacle := r.probe.result()
	if obstacle == nil && r.record().Ready.Cmd != "" {
		r.advanceTry(now)
		obstacle = r.obstacle
	}
	switch {
	case obstacle == nil:
		r.stop()
		if !r.loop.ChildExited() {
			r.run.CheckPassed()
		}
	case r.giveUp != 0 && r.giveUp <= now:
		r.failure = task.Failure{Code: task.CodeNotReady, Message: fmt.Sprintf("not ready after %s: %v", r.record().Ready.Timeout, obstacle)}
	}
}

func (r *readiness) advanceTry(now task.Uptime) {
	switch try := r.loop.check; {
	case try == nil && now < r.tryDue:
		return
	case try == nil:
		err := r.startTry()
		if err == nil {
			r.tryDue = now.Add(tryTimeout)
			return
		}
		r.obstacle = fmt.Errorf("its --ready-cmd could not be started: %w", err)
	case try.exit != nil:
		r.obstacle = tryError(*try.exit)
	case now < r.tryDue:
		return
	}
	r.endTry()
	r.tryDue = now.Add(units.Duration(2 * probePause(time.Duration(now-r.began))))
}

func tryError(exit task.Exit) error {
	switch {
	case exit.Code == nil:
		return errors.New("its --ready-cmd was killed by " + exit.SignalName)
	case *exit.Code != 0:
		return fmt.Errorf("its --ready-cmd exited with code %d", *exit.Code)
	}
	return nil
}

// startTry runs --ready-cmd as one of the task's processes, so that it dies with a lost task.
func (r *readiness) startTry() error {
	env, err := r.environment()
	if err != nil {
		return err
	}
	record := r.record()
	args := []string{record.Ready.Shell, "-c", string(record.Ready.Cmd)}
	pid, err := proc.Start(proc.Command{Args: args, Dir: r.dir, Env: env, Umask: record.Caller.Umask})
	if err != nil {
		return err
	}
	r.try, _ = proc.Identify(pid) // it cannot vanish before it is reaped
	r.loop.check = &child{pid: pid}
	return nil
}

// endTry kills what is left of a --ready-cmd, which must not count among the task's leftovers.
func (r *readiness) endTry() {
	giveUp := proc.Now().Uptime.Add(units.Duration(backend.KillTimeout))
	for r.loop.check != nil {
		left := proc.InGroup(r.run.Tree().Members(), r.try)
		if proc.Broadcast(left, unix.SIGKILL) == 0 || proc.Now().Uptime >= giveUp {
			r.loop.check = nil
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (r *readiness) stop() {
	if r.probe == nil {
		return
	}
	r.probe.stop()
	r.probe = nil
	r.endTry()
}
