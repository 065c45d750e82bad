package task

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// The events of an approval. The payload of each is the Approval.
const (
	EventApprovalRequested = "approval.requested"
	EventApprovalAnswered  = "approval.answered"
)

// Answer is a caller's decision on an approval.
type Answer string

// The answers that a caller can give.
const (
	Approved       Answer = "approved"
	ApprovedAlways Answer = "approved_always"
	Denied         Answer = "denied"
)

// Offer tells of an agent that gives no way to allow a request just once. Otherwise it is empty.
type Offer string

// What such an agent offers instead.
const (
	OnlyAlways Offer = "only_always"
	OnlyDenial Offer = "only_denial"
)

// Approval is an agent's request to do something that --allow does not grant. It stays in the
// record from when it is asked until its answer has been passed to the agent.
type Approval struct {
	ID     string    `json:"id"`
	Kind   string    `json:"kind"` // as ACP names it
	Title  string    `json:"title"`
	Offer  Offer     `json:"offer,omitempty"`
	At     time.Time `json:"at,omitzero"` // set when it is stored
	Answer Answer    `json:"answer,omitempty"`
}

// MaxApprovalTitle is in characters. It is generous, because a title is often the whole command.
const MaxApprovalTitle = 4000

// NewApproval makes a request with an id of its own.
func NewApproval(kind, title string) Approval {
	const idLength = 8
	id := strings.ToLower(rand.Text()[:idLength])
	return Approval{ID: id, Kind: clipActivity(kind), Title: textutil.Clip(title, MaxApprovalTitle)}
}

// Subject is the request as it was stored. It is never clipped: whoever answers must see all that they allow.
func (a Approval) Subject() string { return a.Kind + " " + a.Title }

// String is the request in a few words.
func (a Approval) String() string { return clipActivity(a.Subject()) }

// Commands is the command lines that answer this request of a task, and no other.
func (a Approval) Commands(taskID string) string {
	target := fmt.Sprintf("%s --approval %s", taskID, a.ID)
	deny := "tasks deny " + target
	switch a.Offer {
	case OnlyDenial:
		return deny
	case OnlyAlways:
		return fmt.Sprintf("tasks approve %s --always, or %s", target, deny)
	}
	return fmt.Sprintf("tasks approve %s, or %s", target, deny)
}

// checkOffered refuses an answer that the agent would take for another.
func (a Approval) checkOffered(taskID string, answer Answer) error {
	var problem string
	switch {
	case a.Offer == OnlyDenial && answer != Denied:
		problem = "no way to allow this"
	case a.Offer == OnlyAlways && answer == Approved:
		problem = "to allow this always, but not once"
	default:
		return nil
	}
	return fault.Refusedf("the agent of task %s offers %s", taskID, problem).Hintf("answer with: %s", a.Commands(taskID))
}

// Ask adds a request that is to wait for an answer.
func (u *WorkerUpdate) Ask(approval Approval) {
	u.Asked = append(u.Asked, approval)
	u.Add(NewEvent(EventApprovalRequested, approval))
}

// applyApprovals adds the requests of an update, and drops those that the agent no longer waits for.
func (w *Worker) applyApprovals(u *WorkerUpdate, now time.Time) {
	for _, approval := range u.Asked {
		approval.At = now
		w.Approvals = append(w.Approvals, approval)
	}
	w.Approvals = slices.DeleteFunc(w.Approvals, func(a Approval) bool { return slices.Contains(u.Resolved, a.ID) })
}

// Unanswered lists the approvals that a caller can answer now, oldest first.
func (r *Record) Unanswered() (open []Approval) {
	if !r.atWork() {
		return nil
	}
	for _, approval := range r.Worker.Approvals {
		if approval.Answer == "" {
			open = append(open, approval)
		}
	}
	return open
}

// AnswerApproval gives an approval its one answer, and returns it.
func (r *Record) AnswerApproval(id string, answer Answer) (Approval, error) {
	hasID := func(a Approval) bool { return a.ID == id }
	if !slices.ContainsFunc(r.Unanswered(), hasID) {
		return Approval{}, fault.Refusedf("task %s is not waiting for an answer to %s", r.ID, textutil.Quote(id)).
			Hintf("see what became of it with: tasks events %s", r.ID)
	}
	approval := &r.Worker.Approvals[slices.IndexFunc(r.Worker.Approvals, hasID)]
	if err := approval.checkOffered(r.ID, answer); err != nil {
		return Approval{}, err
	}
	approval.Answer = answer
	return *approval, nil
}

// Attention identifies the reason for which a running agent can do nothing without its
// caller: an approval, or the end of a turn that only a message can follow. Otherwise it is empty.
func (r *Record) Attention() string {
	if open := r.Unanswered(); len(open) > 0 {
		return open[0].ID
	}
	activity := r.Worker.Activity
	switch {
	case !r.atWork():
		return ""
	case activity == nil || activity.Kind != ActivityIdle:
		return ""
	case !r.Interactive || r.Inbox.Closed || r.Inbox.Delivered < r.Inbox.Sent: // it is about to end, or to go on
		return ""
	}
	return activity.At.UTC().Format(time.RFC3339Nano)
}
