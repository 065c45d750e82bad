package taskfs

import (
	"errors"
	"strings"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
)

// The first release knows nothing of the later sets: those by queue, by group and of completed
// tasks. Its processes outlive an upgrade, so the sets are defined to survive them:
//
//   - A task that it admitted is in none. The counter "indexed" is the Seq up to which every
//     task has been entered, and CompleteIndex enters the rest. Until then they are not used,
//     so a selection on a read-only root reads every record.
//   - Once a task has been entered, nothing that its supervisors do could add it to another.
//   - A task that it fails or removes stays in them, as a false lead.

// laterEntries is a task's part in the later sets.
func laterEntries(r *task.Record) (members []index.Member) {
	owner, _ := r.Key().Split()
	page, line := placeOf(Ref{r.Seq, r.Key()})
	sets := []Set{inQueue(owner, r.Queue)}
	if r.Group != "" {
		sets = append(sets, inGroup(owner, r.Group))
	}
	if mayCompleteUnnoticed(r) || r.Status == task.Completed {
		sets = append(sets, WithStatus(owner, task.Completed))
	}
	members = make([]index.Member, 0, 8) // entriesOf adds to them
	for _, set := range sets {
		members = append(members, index.Member{Set: string(set), Page: page, Line: line})
	}
	return members
}

// mayCompleteUnnoticed reports whether the first release could settle the task as completed.
// It reconciles any running task, and starts only its own, which have no context.
func mayCompleteUnnoticed(r *task.Record) bool {
	return r.Status == task.Running || r.Status == task.Queued && r.Caller.Context == ""
}

func isLaterSet(set string) bool {
	kind, _, _ := strings.Cut(set, "/")
	return kind == keyedDir+queueKind || kind == keyedDir+groupKind || kind == string(task.Completed)
}

// hasLaterSets reports whether every task has been entered in them. A commit writes its
// counters in the order of their names, so seq is to be read first.
func (v *View) hasLaterSets() bool {
	newest := v.index.Count(seqCounter)
	return v.index.Count(indexedCounter) >= newest
}

// backfillBatch is about how many records one transaction reads, so that none holds the lock for long.
const backfillBatch = 1000

// CompleteIndex enters the tasks of the first release in the later sets. If there are none
// left to enter, it takes no lock.
func (r *Root) CompleteIndex() error {
	for done := r.View().hasLaterSets(); !done; {
		err := r.Update(func(tx *Tx) error {
			err := backfill(tx)
			done = tx.hasLaterSets()
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// backfill enters the next batch of tasks, in whole pages.
func backfill(tx *Tx) error {
	indexed := tx.index.Count(indexedCounter)
	all := tx.union(allOfEach(tx.Owners()))
	entered := 0
	for _, page := range all.pages() {
		first := number(page) << pageBits
		if last := first + 1<<pageBits - 1; last <= indexed {
			continue
		}
		if entered >= backfillBatch {
			tx.index.SetCount(indexedCounter, first-1)
			return nil
		}
		for _, ref := range tx.unionRefs(all, page) {
			if err := enter(tx, ref.Key); err != nil {
				return err
			}
			entered++
		}
	}
	tx.index.SetCount(indexedCounter, tx.index.Count(seqCounter))
	return nil
}

func enter(tx *Tx, key task.Key) error {
	record, _, err := tx.root.Dir(key).load()
	if errors.Is(err, ErrNoTask) || errors.Is(err, ErrDamaged) { // a rebuild would leave it out too
		return nil
	}
	if err != nil {
		return err
	}
	for _, member := range laterEntries(record) {
		tx.index.Ensure(member)
	}
	return nil
}
