package taskfs

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// Retention is retention.json: when a pass of retention is due, and who may make it.
type Retention struct{ root *Root }

// Retention returns that of the root.
func (r *Root) Retention() Retention { return Retention{r} }

// RetentionMark is what the last pass of retention saw. It only spares needless passes, so it
// is not journaled, and one that cannot be read calls for a pass.
type RetentionMark struct {
	task.Retention
	Finished int64     `json:"finished"`      // see View.EverFinished
	Next     time.Time `json:"next,omitzero"` // when time alone may call for another pass
}

// EverFinished counts the tasks that have finished, whether or not they were removed since.
func (v *View) EverFinished() int64 {
	n := v.index.Count(seqCounter)
	for _, owner := range v.Owners() {
		n -= int64(v.Active(owner))
	}
	return n
}

// IsDue reports whether a pass with these settings might remove something.
func (r Retention) IsDue(settings task.Retention, now time.Time) bool {
	if settings.IsOff() {
		return false
	}
	var mark RetentionMark
	data, err := disk.ReadFile(r.root.abs(retentionFile))
	if err != nil || json.Unmarshal(data, &mark) != nil {
		return true
	}
	timeHasCome := !mark.Next.IsZero() && !now.Before(mark.Next)
	return timeHasCome || mark.Retention != settings || mark.Finished != r.root.View().EverFinished()
}

// Lock takes the right to make passes, which lasts while the file is open in any
// process. It returns nil if another has it.
func (r Retention) Lock() (*os.File, error) {
	file, err := os.OpenFile(r.root.abs(retentionFile), os.O_RDWR|os.O_CREATE, disk.FileMode)
	if err != nil {
		return nil, err
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}

// Mark is for the holder of Lock. It writes in place, since the lock is on the file.
func (r Retention) Mark(mark RetentionMark) error {
	data, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	return disk.With(r.root.abs(retentionFile), unix.O_WRONLY|unix.O_TRUNC, func(f disk.File) error { return f.Write(append(data, '\n'), 0) })
}
