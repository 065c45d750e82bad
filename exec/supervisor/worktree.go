package supervisor

import (
	"fmt"

	"tasks/exec/worktree"
	"tasks/taskfs/task"
)

// inWorktree runs work in a checkout made for the task, whose changes it then records.
func (j *job) inWorktree(work func() task.Ending) (end task.Ending) {
	tree := &worktree.Tree{Worktree: *j.record().Worktree, Path: j.run.Home().WorktreePath()}
	j.dir = tree.Dir()
	if err := j.checkOut(tree); err != nil {
		return task.StartFailed(task.ExitNotExecutable, fmt.Errorf("cannot make the worktree: %w", err))
	}
	if !j.stopping() {
		end = work()
	}
	j.enterPhase(task.PhaseCapture)
	changed, err := tree.Capture(j.run.Dir().PatchPath())
	end.ChangedFiles = changed
	if err == nil {
		err = tree.Remove()
	}
	if err != nil {
		end.KeptWorktree = tree.Path
		end.Warning = fmt.Sprintf("the worktree was kept at %s: %v", tree.Path, err)
	}
	return end
}

func (j *job) checkOut(tree *worktree.Tree) (err error) {
	// From here on the task is never requeued: a checkout left half made must not pass for a fresh one.
	if err := j.run.Dir().Runtime().MarkLaunched(j.record().Run); err != nil {
		return err
	}
	tree.Env, err = j.environment()
	if err != nil {
		return err
	}
	j.enterPhase(task.PhaseCheckout)
	defer j.run.Update((*task.Record).EnterCommand)
	patch, err := j.run.EarlierPatch()
	if err != nil {
		return fmt.Errorf("the changes that it resumes cannot be read: %w", err)
	}
	return tree.Create(patch)
}

func (j *job) enterPhase(phase task.Phase) {
	j.run.Update(func(record *task.Record, _ task.Moment) { record.EnterPhase(phase, "") })
}
