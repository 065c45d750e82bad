package task

import "slices"

// Replaces reports whether this task is the restart of the one with the given id.
func (r *Record) Replaces(id string) bool { return id == r.RestartOf }

// SetSuccessor notes the task that restarts this one, which must have its Seq.
func (r *Record) SetSuccessor(next *Record) {
	r.RestartedAs = next.ID
	r.SuccessorSeq = next.Seq
}

// SucceededBy tells that task from one which has taken its id, after it was removed.
func (r *Record) SucceededBy(next *Record) bool {
	return next.Seq == r.SuccessorSeq && next.Seq > r.Seq
}

// AwaitsReplaced reports whether the task that this one restarts has yet to stop.
func (r *Record) AwaitsReplaced() bool {
	return slices.ContainsFunc(r.After, func(d Dependency) bool { return r.Replaces(d.ID) && !d.Met })
}
