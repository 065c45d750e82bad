package acp

import (
	"context"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
)

// Answer passes on those of a record's approvals that have been answered.
func (c *Client) Answer(stored []task.Approval) {
	for _, approval := range stored {
		if approval.Answer != "" {
			c.approvals.answer(approval.ID, approval.Answer)
		}
	}
}

// AwaitsAnswer reports whether the agent is waiting for an approval.
func (c *Client) AwaitsAnswer() bool {
	c.approvals.mu.Lock()
	defer c.approvals.mu.Unlock()
	return len(c.approvals.waiting) > 0
}

// serve decides how one of the agent's requests is answered.
func (c *Client) serve(m message) reply {
	if m.Method != sdk.ClientMethodSessionRequestPermission {
		return refuse(sdk.NewMethodNotFound(m.Method))
	}
	var asked sdk.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &asked); err != nil {
		return refuse(sdk.NewInvalidParams(nil))
	}
	call := c.reporter.asking(asked.ToolCall)
	kind := call.kindOrOther()
	offered := newOffers(asked.Options)
	// An agent that offers only "always" would stop asking for what --allow does not grant.
	if offered.once != "" && !c.ending() && grants(c.Agent.Allow, kind, call.paths, c.Dir) {
		return func(context.Context) (any, *sdk.RequestError) { return offered.choose(task.Approved), nil }
	}
	approval := task.NewApproval(string(kind), call.subject())
	approval.Offer = offered.limit()
	return c.ask(approval, call, offered)
}

func refuse(err *sdk.RequestError) reply {
	return func(context.Context) (any, *sdk.RequestError) { return nil, err }
}

// ask puts a request to the task's callers.
func (c *Client) ask(approval task.Approval, call toolCall, offered offers) reply {
	answered := c.approvals.add(approval.ID)
	c.reporter.store(func(u *task.WorkerUpdate) { u.Ask(approval) })
	withdraw := func() { c.approvals.answer(approval.ID, withdrawn) }
	stored := make(chan task.Answer, 1)
	c.approvals.serving.Go(func() {
		defer context.AfterFunc(c.ctx, withdraw)()
		approval.Answer = <-answered
		c.resolve(approval, call)
		stored <- approval.Answer
	})
	return func(ctx context.Context) (any, *sdk.RequestError) {
		defer context.AfterFunc(ctx, withdraw)()
		return offered.choose(<-stored), nil
	}
}

// resolve stores that the agent no longer waits for an approval.
func (c *Client) resolve(approval task.Approval, call toolCall) {
	if approval.Answer == task.Denied {
		c.reporter.deny(call)
	}
	c.reporter.store(func(u *task.WorkerUpdate) { u.Resolved = append(u.Resolved, approval.ID) })
	c.task.Wake()
}
