package taskfs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// An inherited environment may hold secrets, so it stays out of the journal and
// the record. It is one file, env/N, for all the tasks of one admission, N being
// the first one's Seq, and it is removed when the last of them lets go. Each
// variable ends in a NUL, and one more NUL shows that the file is whole.

// StoreEnvironment keeps env for the tasks about to be added, and returns its name.
func (tx *Tx) StoreEnvironment(env []string) int64 {
	name := tx.index.counter(seqCounter).value + 1
	users := &counter{}
	tx.index.counters[envCounter+strconv.FormatInt(name, 10)] = users
	tx.first = append(tx.first, op{kind: opOwn, path: envFile(name)})
	tx.alongside = append(tx.alongside, func() error {
		if users.value == 0 { // they all settled as they were admitted
			return nil
		}
		// A task that starts now does not outlive a power cut, so its environment need not.
		durable := slices.ContainsFunc(tx.changed, func(d *draft) bool {
			return d.record.Caller.Environment == name && (d.record.Status == task.Queued || d.record.OnFinish != "")
		})
		return tx.root.writeEnvironment(name, env, durable)
	})
	return name
}

func (r *Root) writeEnvironment(name int64, env []string, durable bool) error {
	err := r.inDir(envFile(name), func(path string) error {
		return disk.WriteFile(path, []byte(strings.Join(env, "\x00")+"\x00\x00"), false)
	})
	if err != nil || !durable {
		return err
	}
	return r.syncEnvironment(name)
}

func (r *Root) syncEnvironment(name int64) error {
	if err := disk.With(r.abs(envFile(name)), unix.O_WRONLY, disk.File.Sync); err != nil {
		return err
	}
	return disk.SyncDir(r.abs(envDir))
}

// KeepEnvironment is for a task that goes back to its queue, and so may outlive a power cut after all.
func (tx *Tx) KeepEnvironment(record *task.Record) {
	tx.alongside = append(tx.alongside, func() error { return disk.IgnoreMissing(tx.root.syncEnvironment(record.Caller.Environment)) })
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

// sweepEnvironments removes the one that a power cut can leave with no task: that
// of an admission that never committed.
func (r *Root) sweepEnvironments() error {
	x := newIndex(r)
	next := x.counter(seqCounter).value + 1
	if x.err != nil {
		return x.err
	}
	if r.indexLost() { // then only a root with no task yet knows what is next
		keys, err := r.allKeys()
		if err != nil || slices.ContainsFunc(keys, func(key task.Key) bool { return !r.neverPublished(key) }) {
			return err
		}
	}
	return disk.Remove(r.abs(envFile(next)))
}
