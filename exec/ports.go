package exec

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// addPorts fills in the TCP ports that the processes of running tasks listen on.
func (s *session) addPorts(tasks []*Task) {
	var running []*Task
	var runs []*task.Run
	for _, t := range tasks {
		// The command of a task with a job is elsewhere, and the ports here are its client's.
		if t.PID != 0 && t.record.Run.Job == nil && t.record.Run.InCommand() && s.engine.Inspector.Sees(t.record) {
			running = append(running, t)
			runs = append(runs, t.record.Run)
		}
	}
	for i, ports := range proc.Ports(runs) {
		running[i].Ports = append(running[i].Ports, ports...)
	}
}
