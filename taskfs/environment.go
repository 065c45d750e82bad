package taskfs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/index"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// An inherited environment may hold secrets, so it stays out of the journal and
// the record. It is one file, env/N, for all the tasks of one admission, N being
// the first one's Seq, or the name of their Batch. Restarts may share it too, and it is removed
// when the last task lets go.
// Each variable ends in a NUL, and one more NUL shows that the file is whole.

// StoreEnvironment keeps env for the tasks about to be added, and returns its name.
func (tx *Tx) StoreEnvironment(env []string) int64 {
	name := tx.index.Count(seqCounter) + 1
	tx.storeEnvironment(name, env)
	return name
}

func environmentCounter(name int64) string { return envCounter + strconv.FormatInt(name, 10) }

func (tx *Tx) storeEnvironment(name int64, env []string) {
	users := environmentCounter(name)
	tx.index.NewCounter(users)
	tx.first.add(journal.Own, envFile(name))
	tx.alongside = append(tx.alongside, func() error {
		if tx.index.Count(users) == 0 { // they all settled as they were admitted
			return nil
		}
		durable := tx.batch != nil || slices.ContainsFunc(tx.changed, func(d *draft) bool {
			return d.record.Caller.Environment == name && outlivesPowerCut(d.record)
		})
		return environments{tx.root}.write(name, env, durable)
	})
}

// outlivesPowerCut reports whether a new task's environment is of use after one. That of a task
// which starts now seldom is.
func outlivesPowerCut(record *task.Record) bool {
	return record.Status == task.Queued || record.OnFinish != "" || record.KeepEnv
}

// environments is the files of env/.
type environments struct{ root *Root }

func (e environments) write(name int64, env []string, durable bool) error {
	data := []byte(strings.Join(env, "\x00") + "\x00\x00")
	err := e.root.tree.InDir(envFile(name), func(path string) error {
		return disk.WriteFile(path, data, false)
	})
	if err != nil || !durable {
		return err
	}
	return e.sync(name)
}

func (e environments) sync(name int64) error {
	if err := disk.With(e.root.abs(envFile(name)), unix.O_WRONLY, disk.File.Sync); err != nil {
		return err
	}
	return disk.SyncDir(e.root.abs(envDir))
}

// KeepEnvironment syncs the environment of a task that goes back to its queue, or is restarted,
// and so can outlive a power cut.
func (tx *Tx) KeepEnvironment(record *task.Record) {
	tx.alongside = append(tx.alongside, func() error { return disk.IgnoreMissing(environments{tx.root}.sync(record.Caller.Environment)) })
}

// Environment reads the variables that a task inherited.
func (r *Root) Environment(record *task.Record) ([]string, error) {
	data, err := disk.ReadFile(r.abs(envFile(record.Caller.Environment)))
	text, whole := strings.CutSuffix(string(data), "\x00\x00")
	if err == nil && !whole {
		err = errors.New("its file is cut short")
	}
	if err != nil {
		return nil, fmt.Errorf("the caller's environment was lost: %w", err)
	}
	return strings.Split(text, "\x00"), nil
}

// sweep removes the environment of an admission that a power cut kept from committing.
func (e environments) sweep() error {
	x := index.New(e.root.path, indexRules)
	next := x.Count(seqCounter) + 1
	if err := x.Err(); err != nil {
		return err
	}
	if indexLost(e.root) { // then next is right only if no task was ever published
		keys, err := e.root.allKeys()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(keys, func(key task.Key) bool { return !e.root.Dir(key).neverPublished() }) {
			return nil
		}
	}
	return disk.Remove(e.root.abs(envFile(next)))
}
