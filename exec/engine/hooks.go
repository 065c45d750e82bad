package engine

import (
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Hook is an --on-finish command that this process has claimed, and must start.
type Hook struct {
	Record *task.Record
	Env    []string
	EnvErr error // why it has no environment, if so
}

// ClaimHook takes the next hook that is due, so that no other process runs it. It returns
// nil if there is none.
func (e *Engine) ClaimHook() (hook *Hook, err error) {
	err = e.Transact(func(tx *Tx) error {
		record := e.nextHook(tx.Find)
		if record == nil {
			return nil
		}
		inherited, err := e.root.Environment(record)
		env := e.environment(record, inherited, string(record.Cwd), envFinished+"="+record.ID, helperMark(e.root.Tag()))
		hook = &Hook{record, env, err}
		record.OnFinishIsDue = false
		tx.Save(record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return hook, nil
}

// nextHook returns a task whose --on-finish is due, and may be started from here.
func (e *Engine) nextHook(f Finder) *task.Record {
	for ref := range f.Oldest(taskfs.DueHooks) {
		record, err := f.Load(ref.Key)
		if err == nil && record.OnFinishIsDue && record.Requires.Unsupported() == "" && e.here.CanManage(record.Caller.Space) {
			return record
		}
	}
	return nil
}
