package task

import "slices"

// Respecify gives a queued task another spec. If that is another command, the task remembers
// the one that it was submitted with, so that a retry of its submission is still a replay.
func (r *Record) Respecify(spec Spec) {
	if r.Submitted == nil && spec.Differs(&r.Spec) != "" {
		submitted := r.Spec
		r.Submitted = &submitted
	}
	stale := r.Features()
	r.Spec = spec
	r.Requires = slices.DeleteFunc(slices.Clone(r.Requires), func(f Feature) bool { return slices.Contains(stale, f) })
	r.Requires = append(r.Features(), r.Requires...)
}
