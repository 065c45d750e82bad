package taskfs

import (
	"errors"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Ownership says whether a root's tasks are this caller's to touch, and can make them so.
type Ownership struct{ root *Root }

// Ownership returns that of the root.
func (r *Root) Ownership() Ownership { return Ownership{r} }

// Check returns a ForeignError if the root's tasks are not this caller's to touch.
func (o Ownership) Check() error {
	s, err := surveyRoot(o.root)
	if err != nil {
		return err
	}
	return s.refusal()
}

// locked runs work under the lock, on a root that is this caller's own or can become so unasked.
// It judges under the lock, because another host may take an idle root at any time.
func (o Ownership) locked(work func(survey) error) error {
	err := o.root.txLock.hold(func() error {
		s, err := surveyRoot(o.root)
		if err != nil {
			return err
		}
		if err := s.refusal(); err != nil {
			return err
		}
		if err := claim(o.root, s); err != nil {
			return err
		}
		return work(s)
	})
	if IsReadOnly(err) && AsForeign(err) == nil { // of a snapshot, say first that it is a copy
		if refusal := o.Check(); AsForeign(refusal) != nil {
			return refusal
		}
	}
	return err
}

// claim makes the identity say that the root is this directory, on this host.
func claim(r *Root, s survey) error {
	switch {
	case s.current || !r.Exists():
		return nil
	case s.Provenance != task.Original:
		return explainWrite(adopt(r, s))
	}
	err := writeIdentity(r, s.identity())
	if s.Here.Network && s.Stored != nil && !s.Stored.Host.Is(s.Here.Host) {
		return explainWrite(err) // or the last holder would take this host's tasks for its own
	}
	return nil // a new path or boot can be noted later, and a full disk must not keep prune from working
}

// ForeignError refuses a change to a copy, or to a root that another host holds.
type ForeignError struct {
	Path string
	task.Standing
	Unindexed bool // so no task of it can be listed
}

func (e *ForeignError) Error() string {
	return e.Summary() + ", whose active tasks it lists, so it can only be read"
}

// Summary says whose the root is.
func (e *ForeignError) Summary() string {
	if e.Provenance == task.OtherHost {
		return "the state root " + e.Path + " is held by " + e.HolderName()
	}
	return "the state root " + e.Path + " is a copy of " + e.HolderName()
}

// AsForeign returns the ForeignError in err, or nil.
func AsForeign(err error) *ForeignError {
	foreign, _ := errors.AsType[*ForeignError](err) // nil if there is none
	return foreign
}

func (s survey) refusal() error {
	if !s.Foreign() {
		return nil
	}
	refusal := fault.Errorf(fault.Refused, "%w", &ForeignError{s.Path, s.Standing, s.unindexed})
	if s.Provenance == task.OtherHost {
		return refusal.Hintf("use it from that host; if that is gone for good: tasks doctor --adopt")
	}
	return refusal.Hintf("to make it a root of its own, which runs its queued tasks too: tasks doctor --adopt")
}
