package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// driver runs a task's commands as jobs. The supervisor's child is srun.
type driver struct {
	backend.Supervisor
	srun     *srun
	recorded chan struct{} // closed when AwaitStart returns
	status   Status        // the controller's last word
	released bool          // the controller confirmed that the job is over
}

const (
	// controllerTimeout bounds each exchange with Slurm, during which no event is handled.
	controllerTimeout = 20 * time.Second
	// srunTimeout is how long srun gets to kill its job and pass on the last output.
	srunTimeout = units.Duration(3 * time.Second)
	// A pending job is asked about ever less often: the controller serves the whole cluster.
	firstPoll, longestPoll = units.Duration(250 * time.Millisecond), units.Duration(time.Minute)
)

func (d *driver) stopping() bool { return d.Record().Stop != nil }

func (d *driver) Launch(c proc.Command) (pid int, err error) {
	if c.Terminal {
		return 0, errors.New("a task on Slurm cannot have --tty")
	}
	if err := checkSpec(&d.Record().Spec); err != nil { // its queue may have changed since it was admitted
		return 0, err
	}
	d.Update(func(record *task.Record, _ task.Moment) {
		record.Run.Job = nil
		record.EnterPhase(task.PhasePending, "Slurm to accept its job")
	})
	j := jobOf(d.Record(), c.Dir, append(c.Env, envRemote+"="+d.RootPath()))
	d.srun, err = j.Start(c, d.Tree().Mark)
	if err != nil {
		return 0, err
	}
	d.recorded = make(chan struct{})
	return d.srun.PID, nil
}

func (d *driver) FilterStdout(data []byte) []byte {
	data, reported := d.srun.Filter(data)
	if reported {
		d.Wake()
		<-d.recorded // whoever sees output must find the job started
	}
	return data
}

func (d *driver) AwaitStart() {
	defer close(d.recorded)
	pause := firstPoll
	nextPoll := proc.Now().Uptime.Add(pause)
	for !d.ChildExited() && !d.stopping() {
		if placed := d.srun.Placed(); placed != nil {
			d.Update(func(record *task.Record, now task.Moment) {
				record.Run.Job = placed
				record.EnterCommand(now)
			})
			return
		}
		if proc.Now().Uptime < nextPoll {
			d.Await(nextPoll)
			continue
		}
		d.poll()
		pause = min(2*pause, longestPoll)
		nextPoll = proc.Now().Uptime.Add(pause)
	}
}

// poll stores why the job has not started, if that has changed, and withdraws one that never will.
func (d *driver) poll() {
	ctx, cancel := context.WithTimeout(context.Background(), controllerTimeout)
	defer cancel()
	status, err := d.srun.Status(ctx)
	if err != nil || status.ID == "" {
		return // srun goes on waiting, and the next poll may fare better
	}
	why := fmt.Sprintf("Slurm job %s to start", status.ID)
	if status.Pending() {
		why = fmt.Sprintf("Slurm job %s, which is pending (%s)", status.ID, status.Reason)
	}
	if why != d.Record().Run.PhaseDetail {
		d.Update(func(record *task.Record, _ task.Moment) {
			record.Run.Job = &task.Job{ID: status.ID}
			record.EnterPhase(task.PhasePending, why)
		})
	}
	if status.hopeless() {
		d.srun.hopeless = status.Reason
	}
	if d.srun.hopeless != "" {
		d.terminateSrun()
	}
}

func (d *driver) Signal(sig unix.Signal) {
	if d.send(controllerTimeout, sig) {
		d.Update(func(record *task.Record, _ task.Moment) { backend.RecordSignal(record, sig) })
	}
}

// send reports whether the signals reached a command that has started.
func (d *driver) send(timeout time.Duration, signals ...unix.Signal) bool {
	ctx, cancel := context.WithTimeout(context.Background(), min(timeout, controllerTimeout))
	defer cancel()
	placed := d.srun.Placed()
	for _, sig := range signals {
		if placed == nil || d.srun.Signal(ctx, placed.ID, sig) != nil {
			return false
		}
	}
	return true
}

func (d *driver) Stop() (cleanup backend.Cleanup) {
	if !d.ChildExited() {
		d.stopJob()
	}
	tree := d.Tree()
	for proc.Broadcast(tree.Members(), unix.SIGKILL) > 0 || !d.ChildExited() {
		d.Await(proc.Now().Uptime.Add(backend.SweepInterval))
	}
	d.Update(func(record *task.Record, _ task.Moment) {
		record.EnterPhase(task.PhaseRelease, "Slurm to release its job")
	})
	ctx, cancel := context.WithTimeout(context.Background(), controllerTimeout)
	defer cancel()
	status, err := d.srun.Release(ctx)
	d.status = status
	d.released = err == nil
	if err != nil {
		cleanup.Warning = err.Error()
	}
	return cleanup
}

// stopJob gives a command that has started the task's grace, whatever the cluster's own is.
func (d *driver) stopJob() {
	ownKillAt := proc.Now().Uptime.Add(d.Record().Grace) // if no stop was requested
	killAt := func() task.Uptime { return cmp.Or(d.Record().Run.KillAt, ownKillAt) }
	graceLeft := func() time.Duration { return time.Duration(killAt() - proc.Now().Uptime) }
	if graceLeft() > 0 && d.send(graceLeft(), backend.StopSignal(d.Record()), unix.SIGCONT) {
		for !d.ChildExited() && graceLeft() > 0 {
			d.Await(killAt())
		}
	}
	d.terminateSrun()
}

// terminateSrun sends TERM, on which srun withdraws a pending job, and kills a running one outright.
func (d *driver) terminateSrun() {
	_ = proc.Signal(d.Record().Run.Process, unix.SIGTERM) // it may have exited; if not, Stop kills it
	giveUp := proc.Now().Uptime.Add(srunTimeout)
	for !d.ChildExited() && proc.Now().Uptime < giveUp {
		d.Await(giveUp)
	}
}

func (d *driver) Judge(end task.Ending) task.Ending {
	end.Resources = task.Resources{} // they are srun's, not the command's
	end.Exit, end.Failure = d.srun.Verdict(end.Exit, d.status)
	placed := d.srun.Placed()
	// To Slurm a stop looks like anyone's scancel, but a deadline must leave room for a retry.
	if d.stopping() && d.released {
		end.Failure = task.Failure{}
	}
	if d.stopping() && placed == nil {
		end.Exit = task.Exit{}
	}
	// A job may end before its start was stored.
	if stored := d.Record().Run.Job; placed != nil && (stored == nil || *stored != *placed) {
		d.Update(func(record *task.Record, _ task.Moment) { record.Run.Job = placed })
	}
	return end
}
