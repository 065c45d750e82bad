package engine

import (
	"tasks/taskfs/task"
)

// CheckPassed stores that the current command has passed its readiness check.
func (r *Run) CheckPassed() {
	r.Update(func(record *task.Record, _ task.Moment) { record.Run.Readiness = task.CheckPassed })
}

// CommandOver is told when the current command has exited, or is about to be stopped. Only a
// server is worth a transaction for that.
func (r *Run) CommandOver() {
	over := func(record *task.Record) { record.Run.Readiness = task.CommandOver }
	if r.record.IsReady() && isServer(r.record) {
		r.submit(&change{alter: over})
		return
	}
	r.alterLazily(over)
}
