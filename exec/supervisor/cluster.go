package supervisor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec"
	"tasks/exec/proc"
	"tasks/exec/slurm"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// cluster is a Slurm cluster. The child is srun, and the task's family is srun's.
type cluster struct {
	*job
	srun   *slurm.Launch
	begun  chan struct{} // closed when awaitStart returns
	status slurm.Status  // the controller's last word
}

const (
	// controllerPatience bounds each exchange with Slurm, during which nothing else is heeded.
	controllerPatience = 20 * time.Second
	// srunPatience is how long srun gets to kill its job and pass on the last output.
	srunPatience = units.Duration(3 * time.Second)
	// A pending job is asked about ever less often: the controller serves the whole cluster.
	firstInquiry, rarestInquiry = units.Duration(250 * time.Millisecond), units.Duration(time.Minute)
)

func (s *cluster) launch(c proc.Command, output *capture) (pid int, err error) {
	if c.Terminal {
		return 0, errors.New("a task on Slurm cannot have --tty")
	}
	s.run.Update(func(record *task.Record, _ task.Moment) {
		record.Run.Job = nil
		record.StopClock("Slurm to accept its job")
	})
	root, key := s.run.Root(), s.record().Key()
	job := slurm.JobOf(s.record(), c.Dir, append(c.Env, exec.EnvRemote+"="+root.Path()))
	srun, err := job.Start(c, s.run.Family().Mark)
	if err != nil {
		return 0, err
	}
	s.srun, s.begun = srun, make(chan struct{})
	output.sift = func(data []byte) []byte {
		data, reported := srun.Sift(data)
		if reported {
			root.Dir(key).Runtime().Notify(ipc.Notification{})
			<-s.begun // whoever sees output must find the job started
		}
		return data
	}
	return srun.PID, nil
}

func (s *cluster) awaitStart() {
	defer close(s.begun)
	pause := firstInquiry
	for next := proc.Now().Uptime.Add(pause); s.child.exit == nil && !s.stopping(); {
		if placed := s.srun.Placed(); placed != nil {
			s.child.announceAt = 0
			s.run.Update(func(record *task.Record, now task.Moment) {
				record.Run.Job = placed
				record.StartClock(now)
			})
			return
		}
		if proc.Now().Uptime < next {
			s.await(next)
			continue
		}
		s.inquire()
		pause = min(2*pause, rarestInquiry)
		next = proc.Now().Uptime.Add(pause)
	}
}

// inquire stores why the job has not started, if that is news, and withdraws one that never will.
func (s *cluster) inquire() {
	ctx, cancel := context.WithTimeout(s.ctx, controllerPatience)
	defer cancel()
	status, err := s.srun.Status(ctx)
	if err != nil || status.ID == "" {
		return
	}
	why := fmt.Sprintf("Slurm job %s to start", status.ID)
	if status.Pending() {
		why = fmt.Sprintf("Slurm job %s, which is pending (%s)", status.ID, status.Reason)
	}
	if why != s.record().Run.Waiting {
		s.run.Update(func(record *task.Record, _ task.Moment) {
			record.Run.Job = &task.Job{ID: status.ID}
			record.StopClock(why)
		})
	}
	if s.srun.Hopeless(status) {
		s.dismissSrun()
	}
}

func (s *cluster) signal(sig unix.Signal) {
	if s.send(controllerPatience, sig) {
		s.run.Update(func(record *task.Record, _ task.Moment) { noteSignal(record, sig) })
	}
}

// send reports whether the signals reached a command that has started.
func (s *cluster) send(patience time.Duration, signals ...unix.Signal) bool {
	ctx, cancel := context.WithTimeout(s.ctx, min(patience, controllerPatience))
	defer cancel()
	placed := s.srun.Placed()
	for _, sig := range signals {
		if placed == nil || s.srun.Signal(ctx, placed.ID, sig) != nil {
			return false
		}
	}
	return true
}

func (s *cluster) clear() {
	if s.child.exit == nil {
		s.stopJob()
	}
	for family := s.run.Family(); proc.Broadcast(family.Members(), unix.SIGKILL) > 0 || s.child.exit == nil; {
		s.await(proc.Now().Uptime.Add(sweepInterval))
	}
	// The controller may be slow, and there is no command left to hold to a deadline.
	s.run.Update(func(record *task.Record, _ task.Moment) {
		record.Run.Deadline, record.Run.KillAt, record.Run.Waiting = 0, 0, "Slurm to release its job"
	})
	ctx, cancel := context.WithTimeout(s.ctx, controllerPatience)
	defer cancel()
	var err error
	if s.status, err = s.srun.Release(ctx); err != nil {
		s.warning = err.Error()
	}
}

// stopJob gives a command that has started the task's grace, whatever the cluster's own is.
func (s *cluster) stopJob() {
	graceLeft := func() time.Duration { return time.Duration(s.record().Run.KillAt - proc.Now().Uptime) }
	if graceLeft() > 0 && s.send(graceLeft(), unix.SIGTERM, unix.SIGCONT) {
		for s.child.exit == nil && graceLeft() > 0 {
			s.await(s.record().Run.KillAt)
		}
	}
	s.dismissSrun()
}

// dismissSrun sends TERM, on which srun withdraws a pending job, and kills a running one outright.
func (s *cluster) dismissSrun() {
	_ = proc.Signal(s.record().Run.Process, unix.SIGTERM)
	for giveUp := proc.Now().Uptime.Add(srunPatience); s.child.exit == nil && proc.Now().Uptime < giveUp; {
		s.await(giveUp)
	}
}

func (s *cluster) judge(end task.Ending) task.Ending {
	s.resources = task.Resources{} // they are srun's, not the command's
	end.Exit, end.Failure = s.srun.Verdict(end.Exit, s.status)
	// To Slurm a stop looks like anyone's scancel, but a deadline must leave room for a retry.
	if s.stopping() && s.warning == "" {
		end.Failure = task.Failure{}
	}
	if s.stopping() && s.srun.Placed() == nil {
		end.Exit = task.Exit{}
	}
	if placed, stored := s.srun.Placed(), s.record().Run.Job; placed != nil && (stored == nil || *stored != *placed) { // it ended before its start was stored
		s.run.Update(func(record *task.Record, _ task.Moment) { record.Run.Job = placed })
	}
	return end
}
