package taskfs

import (
	"errors"
	"io/fs"
	"slices"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// A batch that is too large for one transaction is staged:
//
//  1. A transaction reserves its Seqs. The last is its name, N, and staging/N is made.
//  2. Its tasks are drafted without the lock, and written in slices, each under the lock. They go
//     straight into place, and not through the journal. Their records name N, and are no tasks
//     while staging/N exists. Their lines of the index stay in memory.
//  3. One sync of the file system makes them durable.
//  4. One transaction adds the lines to the index and removes staging/N. That is the commit.
//
// Others go on between the slices, and never wait for the batch. One that wants a staged task's id
// takes it, and the batch then fails with ErrConflict. staging.go takes back a batch that has
// failed, or whose process has died.

// ErrConflict means that another caller has changed what a batch relied on. Nothing was admitted.
var ErrConflict = errors.New("the state root changed while the batch was staged")

// Batch is a batch that is being staged. The caller must Close it.
type Batch struct {
	// Draft takes the new tasks. It holds no lock, and may change no task but those that it
	// has been given since the last Write.
	Draft *Tx

	stage  *stage
	given  int64 // the last Seq that a task has been given
	handed int64 // the last of those that Write has had

	writing parallel.Job
}

// BeginBatch starts a batch of at most size tasks.
func (r *Root) BeginBatch(size int) (*Batch, error) {
	b := &Batch{}
	var name int64
	err := r.Update(func(tx *Tx) error {
		name = tx.reserve(int64(size))
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.given = name - int64(size)
	b.handed = b.given
	b.stage, err = createStage(r, name)
	if err != nil {
		return nil, explainWrite(err)
	}
	b.Draft = r.newTx()
	b.Draft.batch = b
	b.Draft.index.NewCounter(environmentCounter(name))
	return b, nil
}

// Name is the Batch of its records, and the name of their environment. Every task that is
// admitted after the batch began has a higher Seq.
func (b *Batch) Name() int64 { return b.stage.name }

// enlist gives a new task its place in the batch.
func (b *Batch) enlist(record *task.Record) {
	b.given++
	record.Seq = b.given
	record.Batch = b.Name()
}

// owns reports whether a record was staged by this batch, which may be nil.
func (b *Batch) owns(record *task.Record) bool { return b != nil && record.Batch == b.Name() }

// slice is the tasks that are written under one hold of the lock.
type slice struct {
	keys   []task.Key
	firsts []opList // for each of them, its record and any events
	others opList
	links  []func() error
}

// Write begins to store the tasks that were drafted since the last call. The caller can draft
// more meanwhile. An error may be that of an earlier call.
func (b *Batch) Write() error {
	s, err := b.encode()
	if err != nil {
		return err
	}
	if len(s.keys) > 0 {
		err = explainWrite(b.stage.list(s.keys))
	}
	if err == nil {
		err = b.writing.Wait()
	}
	if err != nil {
		return err
	}
	b.Draft.forget()
	b.handed = b.given
	if len(s.keys) > 0 {
		b.writing.Start(func() error { return b.write(s) })
	}
	return nil
}

func (b *Batch) encode() (s slice, err error) {
	tx := b.Draft
	isOlder := func(d *draft) bool { return !b.owns(d.record) || d.record.Seq <= b.handed }
	if slices.ContainsFunc(tx.changed, isOlder) || len(tx.last) > 0 {
		return slice{}, ErrConflict
	}
	s = slice{others: tx.files, links: tx.alongside}
	for _, d := range tx.changed {
		files, err := d.ops()
		if err != nil {
			return slice{}, err
		}
		s.keys = append(s.keys, d.record.Key())
		s.firsts = append(s.firsts, files)
	}
	return s, nil
}

func (b *Batch) write(s slice) error {
	root := b.stage.root
	root.TxLock().GiveWay()
	return root.exclusively(func(*journal.Journal) error {
		if b.stage.robbed() {
			return ErrConflict
		}
		err := parallel.Each(len(s.keys), parallel.CoreWorkers(), func(i int) error { return writeTask(root, s.keys[i], s.firsts[i]) })
		if errors.Is(err, fs.ErrExist) { // an id has been taken
			return ErrConflict
		}
		if err == nil {
			err = writeFiles(root, s.others)
		}
		if err == nil {
			err = parallel.Each(len(s.links), parallel.CoreWorkers(), func(i int) error { return s.links[i]() })
		}
		return explainWrite(err)
	})
}

// writeTask makes a task's directory, which must not exist, with its first files.
func writeTask(r *Root, key task.Key, files opList) error {
	if err := r.tree.InDir(taskDir(key), disk.MakeNewDir); err != nil {
		return err
	}
	return writeFiles(r, files)
}

func writeFiles(r *Root, puts opList) error {
	for _, put := range puts {
		err := r.tree.InDir(put.Path, func(path string) error { return disk.WriteFile(path, put.Data, false) })
		if err != nil {
			return err
		}
	}
	return nil
}

// forget drops what a draft holds, but for its index and the records that are about to be written.
func (tx *Tx) forget() {
	clear(tx.loaded)
	for _, d := range tx.changed {
		tx.loaded[d.record.Key()] = &draft{record: d.record, entries: d.entries}
	}
	tx.changed = nil
	tx.files = nil
	tx.alongside = nil
}

// Sync makes all that Write was given durable. Call it before AddBatch.
func (b *Batch) Sync() error {
	if err := b.writing.Wait(); err != nil {
		return err
	}
	return explainWrite(disk.SyncAll(b.stage.root.path))
}

// AddBatch makes a batch's tasks part of the transaction, with env as their environment.
func (tx *Tx) AddBatch(b *Batch, env []string) error {
	if b.stage.robbed() || !tx.index.Agrees(b.Draft.index, isMemberSet) {
		return ErrConflict
	}
	tx.batch = b
	tx.storeEnvironment(b.Name(), env)
	tx.index.Merge(b.Draft.index)
	tx.changes.Merge(b.Draft.TakeChanges())
	tx.files.add(journal.RemoveUp, stageDir(b.Name()))
	return nil
}

// Close takes the batch back, unless it was committed.
func (b *Batch) Close() error {
	_ = b.writing.Wait() // if that is still under way, the batch has failed already
	return b.stage.close()
}
