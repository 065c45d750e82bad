package exec

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// tracker follows many tasks to their ends. It reads the index, and the record only of a task
// that has left it, so a look costs little however many are waiting.
type tracker struct {
	*session
	pending map[taskfs.Ref]*tracked
	next    int // the position of the next to be added
}

type tracked struct {
	positions []int // more than one if several requests replayed one task
	stoppable bool  // it is this run's work, and not a stranger's that a request replayed
	running   bool
}

func (k *tracker) add(a Admission) {
	if k.pending[a.ref()] == nil {
		k.pending[a.ref()] = &tracked{}
	}
	entry := k.pending[a.ref()]
	entry.positions = append(entry.positions, k.next)
	entry.stoppable = entry.stoppable || a.Admission == Admitted || a.Resumed()
	k.next++
}

// count is how many items are pending.
func (k *tracker) count() (items int) {
	for _, entry := range k.pending {
		items += len(entry.positions)
	}
	return items
}

// refs lists the pending tasks that pass a test, in the order of the input.
func (k *tracker) refs(keep func(*tracked) bool) []taskfs.Ref {
	var refs []taskfs.Ref
	for ref, entry := range k.pending {
		if keep(entry) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b taskfs.Ref) int { return k.pending[a].positions[0] - k.pending[b].positions[0] })
	return refs
}

func isRunning(entry *tracked) bool { return entry.running }

func isStoppable(entry *tracked) bool { return entry.stoppable }

// dropStrangers gives up on the tasks that the run may not stop.
func (k *tracker) dropStrangers() {
	maps.DeleteFunc(k.pending, func(_ taskfs.Ref, entry *tracked) bool { return !entry.stoppable })
}

// findings is what has become of the pending tasks since the last look.
type findings struct {
	finished []placed // in the order that they did
	running  []*Task
	removed  []removal
}

// removal is an item whose task was removed before its outcome was read.
type removal struct {
	ref      taskfs.Ref
	position int
	err      error
}

// look finds the tasks that are no longer active. A thorough look reads the running ones too,
// and returns those: one may have ended without being able to store that.
func (k *tracker) look(listed map[taskfs.Ref]task.Status, thorough bool) (found findings, err error) {
	for ref, entry := range k.pending {
		status, isListed := listed[ref]
		entry.running = status == task.Running
		if isListed && (!entry.running || !thorough) {
			continue
		}
		t, err := k.observeAgain(ref)
		switch {
		case errors.Is(err, taskfs.ErrNoTask):
			for _, position := range entry.positions {
				found.removed = append(found.removed, removal{ref, position, err})
			}
		case err != nil:
			return findings{}, err
		case t.Result == nil:
			found.running = append(found.running, t)
		default:
			for _, position := range entry.positions {
				found.finished = append(found.finished, placed{t, position})
			}
		}
	}
	for _, p := range found.finished { // only now, so that an error leaves none uncounted
		delete(k.pending, p.ref())
	}
	for _, gone := range found.removed {
		delete(k.pending, gone.ref)
	}
	slices.SortFunc(found.finished, func(a, b placed) int { return cmp.Or(a.FinishedAt.Compare(b.FinishedAt), byPosition(a, b)) })
	slices.SortFunc(found.running, OldestFirst)
	return found, nil
}

// addCauses looks once more if a task was found to have ended for another's sake. The index may have
// been read just before that other started.
func (k *tracker) addCauses(found *findings) error {
	if !slices.ContainsFunc(found.finished, placed.isConsequence) {
		return nil
	}
	more, err := k.look(k.listed(), false)
	found.finished = append(more.finished, found.finished...)
	found.removed = append(found.removed, more.removed...)
	return err
}

// listed is the pending tasks that the index calls active. If it cannot be read, their records are.
func (k *tracker) listed() map[taskfs.Ref]task.Status {
	listed := make(map[taskfs.Ref]task.Status, len(k.pending))
	view := k.root.View()
	// In the order that tasks move through the sets, so that none is missed.
	for ref := range view.Oldest(taskfs.WithStatus(k.ownerName(), task.Queued)) {
		if k.pending[ref] != nil {
			listed[ref] = task.Queued
		}
	}
	// Midway through a commit, a dependent might be seen to end before its cause.
	running, _ := k.root.RunningAtOnce()
	for _, run := range running {
		listed[run.Ref()] = task.Running
	}
	return listed
}

// checkProgress refuses to go on if the next task in line could never start.
func (k *tracker) checkProgress() error {
	queued := k.refs(func(entry *tracked) bool { return !entry.running })
	if len(queued) == 0 {
		return nil
	}
	t, err := k.observeAgain(queued[0])
	if errors.Is(err, taskfs.ErrNoTask) { // the next look counts it
		return nil
	}
	if err != nil {
		return err
	}
	return WaitService{k.session}.checkDeadlock([]*Task{t}, false)
}
