package supervisor

import (
	"fmt"
	"os"

	"tasks/exec/worktree"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// inWorkplace runs work in the task's directory, or in a worktree made for it, whose
// changes it then records.
func (j *job) inWorkplace(work func() task.Ending) task.Ending {
	record, root := j.record(), j.run.Root()
	if record.Worktree == nil {
		return work()
	}
	tree := &worktree.Tree{Worktree: *record.Worktree, Path: root.Dir(record.HomeKey()).WorktreePath()}
	j.dir = tree.Dir()
	var err error
	// A checkout left half made must not pass for a fresh one.
	if err = root.Dir(record.Key()).Runtime().MarkLaunched(record.Run); err == nil {
		tree.Env, err = j.environment()
	}
	if err == nil {
		j.run.Update(func(record *task.Record, _ task.Moment) { record.StopClock("its worktree") })
		err = tree.Create(earlierPatch(root, record))
		j.run.Update((*task.Record).StartClock)
	}
	if err != nil {
		return task.StartFailed(task.ExitNotExecutable, fmt.Errorf("cannot make the worktree: %w", err))
	}
	var end task.Ending
	if !j.stopping() {
		end = work()
	}
	// The command is gone, so nobody need enforce its deadline while git works.
	j.run.Update(func(record *task.Record, _ task.Moment) {
		record.Run.Deadline, record.Run.KillAt, record.Run.Waiting = 0, 0, "its changes to be recorded"
	})
	if end.ChangedFiles, err = tree.Capture(root.Dir(record.Key()).PatchPath()); err == nil {
		err = tree.Remove()
	}
	if err != nil {
		end.KeptWorktree, end.Warning = tree.Path, fmt.Sprintf("the worktree was kept at %s: %v", tree.Path, err)
	}
	return end
}

// earlierPatch finds the changes that a resumed task starts from, or is empty. The task
// before it has none if it never ran.
func earlierPatch(root *taskfs.Root, record *task.Record) string {
	for record.ResumedFrom != "" {
		previous, err := root.Load(record.Sibling(record.ResumedFrom))
		if err != nil || previous.Seq > record.Seq { // it was removed, and its id may be another's
			break
		}
		path := root.Dir(previous.Key()).PatchPath()
		if _, err := os.Stat(path); err == nil {
			return path
		}
		record = previous
	}
	return ""
}

func (j *job) environment() ([]string, error) {
	env, err := j.run.Environment(j.dir)
	if j.record().Worktree != nil {
		env = worktree.CleanEnv(env)
	}
	return env, err
}
