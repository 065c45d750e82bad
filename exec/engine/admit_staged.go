package engine

import (
	"errors"

	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/crash"
	"tasks/taskfs/task"
)

// A large batch is admitted optimistically. The admitter answers its requests as it does any
// others, but in a draft that holds no lock (taskfs.Batch). The transaction that commits the batch
// first checks that those answers still stand. If another caller has come between, the batch is
// taken back and tried again, and in the end goes through one ordinary transaction.

const (
	// largeBatch is the fewest requests that are staged. Fewer hold the lock only briefly, and
	// are spared a sync of the whole file system.
	largeBatch = 2000
	// sliceSize is how many tasks are written under one hold of the lock.
	sliceSize    = 512
	stagingTries = 2
)

// worthStaging leaves a batch that may be over max_queued to be refused with nothing written.
// Nor does it stage beside a supervisor of the first release, which may come to settle one of
// the tasks, and would lose the first event that a staged record only implies.
func (a *admitter) worthStaging(batch *request.Batch) bool {
	view := a.engine.root.View()
	if batch.Len() < crash.Size(largeBatch) || view.Queued()+batch.Len() > a.config.MaxQueued {
		return false
	}
	return !view.RunsFirstRelease()
}

// tryStaging commits a large batch by staging it. Unless it sets a.staged, it has done nothing, and
// an ordinary transaction must admit the requests.
func (a *admitter) tryStaging() (*Tx, error) {
	if a.large == nil {
		return nil, nil
	}
	for range stagingTries {
		tx, err := a.commitStaged()
		if !errors.Is(err, taskfs.ErrConflict) {
			a.staged = true
			return tx, err
		}
		a.reset()
	}
	return nil, nil
}

func (a *admitter) commitStaged() (*Tx, error) {
	e := a.engine
	batch, err := e.root.BeginBatch(a.large.Len())
	if err != nil {
		return nil, err
	}
	defer func() { e.Warn(batch.Close()) }()
	s := &stager{admitter: a, batch: batch, consulted: map[task.Key]snapshot{}}
	if err := s.stage(); err != nil {
		return nil, err
	}
	return e.commit(func(tx *Tx) error { return a.admitAll(tx, s.enterAll) })
}

// stager is one try at staging a batch.
type stager struct {
	*admitter
	batch     *taskfs.Batch
	consulted map[task.Key]snapshot // the parents, dependencies and holders of names
	outdated  bool                  // one of them has changed, or is younger than the batch
}

// snapshot is all that an admission takes from a task that it names.
type snapshot struct {
	seq                    int64
	active, ready, stopped bool
	restartedAs            string
}

func (s *stager) snapshotOf(record *task.Record) snapshot {
	return snapshot{record.Seq, record.Status.Active(), s.engine.Inspector.Ready(record), record.Stop != nil, record.RestartedAs}
}

// stage drafts the tasks, and makes them durable.
func (s *stager) stage() error {
	e, draft := s.engine, s.batch.Draft
	s.Tx = &Tx{Tx: draft, Find: Finder{View: &draft.View, Load: s.consult, inspector: e.Inspector}, Now: proc.Now(), engine: e}
	s.environment = s.batch.Name()
	if _, err := s.Queues(); err != nil {
		return err
	}
	s.submission.Admissions = make([]Admission, 0, s.large.Len())
	size := crash.Size(sliceSize)
	for first := 0; first < s.large.Len(); first += size {
		if err := s.stageSlice(first, min(first+size, s.large.Len())); err != nil {
			return err
		}
	}
	return s.batch.Sync()
}

func (s *stager) stageSlice(first, end int) error {
	var r request.Request
	for i := first; i < end; i++ {
		r = s.large.At(i)
		if err := s.admit(&r); err != nil {
			return r.Locate(err)
		}
		admission := &s.submission.Admissions[i]
		admission.request = nil
		if s.intent.OnlyIDs && !admission.Replayed && r.Agent == nil {
			admission.Record = nil
		}
	}
	if s.outdated {
		return taskfs.ErrConflict
	}
	return s.batch.Write()
}

// consult loads a task for the draft, and notes how it stands.
func (s *stager) consult(key task.Key) (*task.Record, error) {
	record, err := s.batch.Draft.Load(key)
	if err != nil || record.Batch == s.batch.Name() {
		return record, err
	}
	now := s.snapshotOf(record)
	before, known := s.consulted[key]
	s.outdated = s.outdated || known && before != now || record.Seq > s.batch.Name()
	s.consulted[key] = now
	return record, nil
}

// enterAll is the batch's part in the transaction that commits it.
func (s *stager) enterAll() error {
	for key, before := range s.consulted {
		record, err := s.Load(key)
		if err != nil || s.snapshotOf(record) != before {
			return taskfs.ErrConflict
		}
	}
	var r request.Request
	for i, admission := range s.submission.Admissions {
		r = s.large.At(i)
		if err := s.confirm(&r, admission); err != nil {
			return r.Locate(err)
		}
	}
	if err := s.AddBatch(s.batch, s.env); err != nil {
		return err
	}
	if err := s.Dispatch(); err != nil {
		return err
	}
	return s.loadForChecks()
}

// confirm does for a request, under the lock, what depends on the queues and the names.
func (s *stager) confirm(r *request.Request, admission Admission) error {
	if err := s.resizeGroupQueue(r); err != nil || admission.Replayed {
		return err
	}
	if r.Name != "" && !s.nameIsFree(r) {
		return taskfs.ErrConflict
	}
	if err := s.checkFits(&r.Spec); err != nil {
		return err
	}
	return s.ensureQueue(&r.Spec)
}

// nameIsFree also minds a younger task that has finished: a name stands for its newest.
func (s *stager) nameIsFree(r *request.Request) bool {
	for newest := range s.Newest(taskfs.Named(task.FileName(s.caller.Owner), r.Name)) {
		if newest.Seq > s.batch.Name() {
			return false
		}
		break
	}
	holder, err := s.Find.holderFor(s.caller.Owner, &r.Spec)
	return holder == nil && err == nil
}

// loadForChecks gives checkAdmissions the records that it must see: those that the dispatch has
// looked at, those that may not wait, and one that waits in each queue, which stands for the rest.
func (s *stager) loadForChecks() (err error) {
	sampled := map[string]bool{} // the queues of which a waiting task is loaded
	for i := range s.submission.Admissions {
		r := s.large.At(i)
		admission := &s.submission.Admissions[i]
		key := task.KeyOf(s.caller.Owner, admission.ID)
		if admission.Replayed || sampled[r.Queue] && !r.NoQueue && !s.Holds(key) {
			continue
		}
		admission.request = new(r)
		admission.Record, err = s.Load(key)
		if err != nil {
			return err
		}
		sampled[r.Queue] = sampled[r.Queue] || admission.Record.Status == task.Queued
	}
	return nil
}
