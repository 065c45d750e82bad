package slurm

import (
	"cmp"
	"fmt"
	"strings"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// interruptions are the states of a job that did not end by itself. worker_lost rules out
// a retry, and signaled does not.
var interruptions = map[string]task.Failure{
	"CANCELLED":     {Code: task.CodeWorkerLost, Message: "was cancelled from outside"},
	"NODE_FAIL":     {Code: task.CodeWorkerLost, Message: "lost its node"},
	"BOOT_FAIL":     {Code: task.CodeWorkerLost, Message: "lost its node"},
	"TIMEOUT":       {Code: task.CodeSignaled, Message: "reached Slurm's time limit"},
	"DEADLINE":      {Code: task.CodeSignaled, Message: "reached Slurm's deadline"},
	"PREEMPTED":     {Code: task.CodeSignaled, Message: "was preempted"},
	"OUT_OF_MEMORY": {Code: task.CodeSignaled, Message: "ran out of memory"},
}

// Verdict says how the command ended, given how srun did and what Release returned. It
// ends the Launch.
func (l *Launch) Verdict(srun task.Exit, status Status) (task.Exit, task.Failure) {
	said, r := l.stderrTail(), l.report.Load()
	exit := srun
	switch {
	case r == nil || srun.Code == nil: // what became of the command was not seen
		exit = task.Exit{}
	case status.signal != 0 && *srun.Code == 128+int(status.signal):
		exit = task.Exit{Signal: int(status.signal), SignalName: proc.SignalName(status.signal)}
	}
	interruption, interrupted := interruptions[status.State]
	switch {
	case l.hopeless != "":
		return refused("the request %s can never be granted (%s)", textutil.Quote(textutil.ShellLine(l.options)), l.hopeless)
	case srun.Code == nil:
		return exit, task.Failure{Code: task.CodeWorkerLost, Message: "its srun was killed by " + srun.SignalName}
	case r != nil && r.finding != started:
		return exit, task.Failure{Code: task.CodeStartFailed, Message: l.whyNot(r)}
	case interrupted:
		interruption.Message = fmt.Sprintf("Slurm job %s %s", status.ID, interruption.Message)
		if exit.Code != nil && *exit.Code == 0 && status.State == "PREEMPTED" {
			interruption.Message += "; it exited with code 0 when told to end, and may not have finished"
		}
		return exit, interruption
	case r == nil:
		return refused("%s", cmp.Or(said, "srun gave no reason"))
	case (status.State == "" || !status.over()) && strings.Contains(said, "Job step aborted"): // the controller could not say
		return exit, task.Failure{Code: task.CodeWorkerLost, Message: fmt.Sprintf("Slurm job %s was ended from outside", r.job.ID)}
	}
	return exit, task.Failure{}
}

func refused(format string, args ...any) (task.Exit, task.Failure) {
	return task.Exited(task.ExitNotExecutable), task.Failure{Code: task.CodeStartFailed, Message: "Slurm did not start the job: " + fmt.Sprintf(format, args...)}
}

func (l *Launch) whyNot(r *report) string {
	switch r.finding {
	case noDirectory:
		return fmt.Sprintf("cannot enter the directory %s on node %s; give --cwd one that the nodes share", textutil.Quote(l.dir), r.job.Node)
	case noCommand:
		return fmt.Sprintf("%v on node %s: %s", proc.ErrNotFound, r.job.Node, textutil.Quote(l.program))
	}
	return fmt.Sprintf("cannot run %s on node %s: it is not an executable file", textutil.Quote(l.program), r.job.Node)
}
