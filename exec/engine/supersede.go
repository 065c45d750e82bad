package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// A member of a group that runs anew is linked to its old tries, as a restart is to its old task.

// newestTry is the id of the last of the tries, or empty.
func newestTry(tries []request.Try) string {
	if len(tries) == 0 {
		return ""
	}
	return slices.MaxFunc(tries, func(a, b request.Try) int { return cmp.Compare(a.Seq, b.Seq) }).ID
}

// supersede makes each admission the successor of its old tries.
func supersede(tx *Tx, owner string, admissions []Admission) error {
	for _, admission := range admissions {
		for _, try := range admission.supersedes {
			if err := linkTry(tx, owner, try, admission.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkTry passes over a try that has been removed, or that another task already stands for.
func linkTry(tx *Tx, owner string, try request.Try, successorID string) error {
	old, err := tx.Load(task.KeyOf(owner, try.ID))
	if errors.Is(err, taskfs.ErrNoTask) || err == nil && old.Seq != try.Seq {
		return nil
	}
	if err != nil {
		return err
	}
	successor, err := tx.Find.Successor(old)
	if successor != nil || err != nil {
		return err
	}
	next, err := tx.Load(old.Sibling(successorID))
	if errors.Is(err, taskfs.ErrNoTask) { // a task of a staged batch may have come and gone
		return nil
	}
	if err != nil {
		return err
	}
	old.SetSuccessor(next)
	tx.Save(old)
	return nil
}

// supersedeInSlices follows the commit of a staged batch, in which so many records would hold
// the lock for too long.
func (a *admitter) supersedeInSlices() error {
	var anew []Admission
	for _, admission := range a.submission.Admissions {
		if len(admission.supersedes) > 0 {
			anew = append(anew, admission)
		}
	}
	for slice := range slices.Chunk(anew, taskfs.SliceSize()) {
		a.engine.root.TxLock().GiveWay()
		if err := a.engine.Transact(func(tx *Tx) error { return supersede(tx, a.caller.Owner, slice) }); err != nil {
			return fmt.Errorf("the group's old tries are not all marked as restarted: %w", err)
		}
	}
	return nil
}
