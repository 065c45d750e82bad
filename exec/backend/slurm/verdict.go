package slurm

import (
	"cmp"
	"fmt"
	"strings"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Verdict says how the command ended, given how srun did and what Release returned. It may be
// called once.
func (s *srun) Verdict(own task.Exit, status Status) (task.Exit, task.Failure) {
	said := s.stderrTail()
	r := s.report.Load()
	exit := own
	switch {
	case r == nil || own.Code == nil: // what became of the command was not seen
		exit = task.Exit{}
	case status.signal != 0 && *own.Code == 128+int(status.signal):
		exit = task.Exit{Signal: int(status.signal), SignalName: proc.SignalName(status.signal)}
	}
	interruption, interrupted := interruptions[status.State]
	switch {
	case s.hopeless != "":
		request := textutil.Quote(textutil.ShellLine(s.options))
		return refused(fmt.Sprintf("the request %s can never be granted (%s)", request, s.hopeless))
	case own.Code == nil:
		return exit, task.Failure{Code: task.CodeWorkerLost, Message: "its srun was killed by " + own.SignalName}
	case r != nil && r.finding != started:
		return exit, task.Failure{Code: task.CodeStartFailed, Message: s.whyNot(r)}
	case interrupted:
		interruption.Message = fmt.Sprintf("Slurm job %s %s", status.ID, interruption.Message)
		if exit.Code != nil && *exit.Code == 0 && status.State == "PREEMPTED" {
			interruption.Message += "; it exited with code 0 when told to end, and may not have finished"
		}
		return exit, interruption
	case r == nil:
		return refused(cmp.Or(said, "srun gave no reason"))
	case (status.State == "" || !status.over()) && strings.Contains(said, "Job step aborted"): // the controller could not say
		return exit, task.Failure{Code: task.CodeWorkerLost, Message: fmt.Sprintf("Slurm job %s was ended from outside", r.job.ID)}
	}
	return exit, task.Failure{}
}

func refused(why string) (task.Exit, task.Failure) {
	return task.Exited(task.ExitNotExecutable), task.Failure{Code: task.CodeStartFailed, Message: "Slurm did not start the job: " + why}
}

func (s *srun) whyNot(r *report) string {
	switch r.finding {
	case noDirectory:
		return fmt.Sprintf("cannot enter the directory %s on node %s; give --cwd one that the nodes share", textutil.Quote(s.dir), r.job.Node)
	case noCommand:
		return fmt.Sprintf("%v on node %s: %s", proc.ErrNotFound, r.job.Node, textutil.Quote(s.program))
	}
	return fmt.Sprintf("cannot run %s on node %s: it is not an executable file", textutil.Quote(s.program), r.job.Node)
}
