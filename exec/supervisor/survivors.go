package supervisor

import (
	"context"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// keepSurvivors stays, after the task has settled, as the parent of the processes that it
// left alive. Otherwise they would fall to any supervisor above this one, which cannot tell a
// daemon that has rewritten its title from its own task's. With none above, it returns at once.
func (j *job) keepSurvivors() {
	tree := j.run.Tree()
	for j.cleanup.Survivors && !j.exiting() {
		tree.Reap(0, &task.Resources{})
		above, found := tree.Enclosing()
		if !found || len(tree.Members()) == 0 {
			return
		}
		if !j.awaitChildOr(above) {
			return
		}
	}
}

// awaitChildOr reports true when a child or the other process has ended, or false at a signal to exit.
func (p *supervisor) awaitChildOr(other task.Process) bool {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		proc.AwaitExit(ctx, other)
		cancel()
	}()
	select {
	case <-ctx.Done():
	case <-p.childEnded:
	case <-p.exitSignals:
		return false
	}
	return true
}
