package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// findReplay returns the task that already answers a request, or nil. It refuses a request
// whose id, name or resume chain is taken by something else.
func (a *admitter) findReplay(r *request.Request) (*task.Record, error) {
	first, err := a.findByID(r)
	switch {
	case err != nil:
		return nil, err
	case first == nil:
		return a.findByName(r, "")
	case first.Status == task.Completed:
		return first, nil
	}
	member, err := a.findMember(r) // a restart, under another id, may have done the work
	return cmp.Or(member, first), err
}

func (a *admitter) findByID(r *request.Request) (*task.Record, error) {
	if r.ID == "" {
		return nil, nil
	}
	first, err := a.Load(task.KeyOf(a.caller.Owner, r.ID))
	if errors.Is(err, taskfs.ErrNoTask) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return first, checkSameID(r, first)
}

// findByName takes no notice of the task that a restart replaces.
func (a *admitter) findByName(r *request.Request, replaced task.Key) (*task.Record, error) {
	if member, err := a.findMember(r); member != nil || err != nil {
		return member, err
	}
	if err := a.checkChainIsIdle(r.Previous, replaced); err != nil {
		return nil, err
	}
	if r.Name == "" {
		return nil, nil
	}
	holder, err := a.Find.holderFor(a.caller.Owner, &r.Spec)
	if err != nil || holder == nil || holder.Key() == replaced {
		return nil, err
	}
	if differs := difference(r, holder); differs != "" || r.Previous != nil {
		return nil, a.errNameHeld(holder, cmp.Or(differs, "another conversation"))
	}
	return holder, nil
}

// errNameHeld gives no id for a holder that this very call adds, since that may be taken back.
func (a *admitter) errNameHeld(holder *task.Record, differs string) error {
	name := textutil.Quote(holder.Name)
	adds := func(earlier Admission) bool { return earlier.ID == holder.ID && !earlier.Replayed }
	if slices.ContainsFunc(a.submission.Admissions, adds) {
		return fault.Refusedf("the name %s is wanted twice, first with %s: %s", name, differs, summarize(holder)).
			Hintf("only one active task can have a name")
	}
	return fault.Refusedf("the name %s is held by task %s, which is %s with %s: %s", name, holder.ID, holder.Status, differs, summarize(holder)).
		Hintf("stop it with: tasks cancel %s", holder.ID)
}

// checkSameID refuses a request whose id is taken by a task that is not its replay.
func checkSameID(r *request.Request, first *task.Record) error {
	var refusal *fault.Error
	switch {
	case first.Submitted != nil && checkSameID(r, asSubmitted(first)) == nil:
		return nil
	case r.Previous == nil && difference(r, first) != "":
		refusal = fault.Refusedf("the id %s is taken by a task with %s: %s", r.ID, fault.Phrase(difference(r, first)), summarize(first))
	case r.Previous == nil:
		return nil
	// A resume's command is not compared: a name may by now stand for that very task, whose
	// conversation may have moved on.
	case first.Chain != r.Previous.ChainID():
		refusal = fault.Refusedf("the id %s is taken by a task that does not continue %s", r.ID, r.Previous.ID)
	case r.Agent != nil && first.Agent != nil && r.Agent.PromptDigest != first.Agent.PromptDigest:
		refusal = fault.Refusedf("the id %s is taken by a task with another prompt", r.ID)
	default:
		return nil
	}
	return refusal.Hintf("choose another --id")
}

// asSubmitted is a task as it was before its command was edited.
func asSubmitted(record *task.Record) *task.Record {
	earlier := *record
	earlier.Spec = *record.Submitted
	earlier.Submitted = nil
	return &earlier
}

func difference(r *request.Request, existing *task.Record) string {
	spec := r.Spec
	spec.Command = r.CommandLike(existing.Agent)
	if disk.SameFile(string(spec.Cwd), string(existing.Cwd)) {
		spec.Cwd = existing.Cwd
	}
	return spec.Differs(&existing.Spec)
}

func summarize(record *task.Record) string {
	return fmt.Sprintf("%s (in %s)", textutil.Clip(record.CommandLine(), 100), record.Cwd)
}

// checkChainIsIdle allows one run of a resume chain at a time.
func (a *admitter) checkChainIsIdle(previous *task.Record, replaced task.Key) error {
	if previous == nil {
		return nil
	}
	if previous.Status.Active() {
		return ErrStillActive(previous)
	}
	for _, other := range a.Find.Members(taskfs.Needing(previous.Sibling(previous.ChainID()))) {
		if other.Status.Active() && other.Chain == previous.ChainID() && other.Key() != replaced {
			return fault.Refusedf("task %s is already being continued by task %s", previous.ID, other.ID).Hintf("wait for that, then resume it")
		}
	}
	return nil
}

// ErrStillActive refuses what can be done only to a finished task.
func ErrStillActive(record *task.Record) error {
	return fault.Refusedf("task %s is still %s", record.ID, record.Status).Hintf("wait for it, or stop it with: tasks cancel %s", record.ID)
}
