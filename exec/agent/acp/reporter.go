package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
)

// maxToolCalls bounds the calls that are remembered between their start and their end.
const maxToolCalls = 1000

// reporter turns what an agent says of its session into updates of its task.
type reporter struct {
	task Task

	mu        sync.Mutex
	session   sdk.SessionId // empty until the first prompt: what comes before is a replay
	update    task.WorkerUpdate
	speaking  bool // the next text continues a message
	messageID sdk.MessageId
	calls     map[string]*toolCall
}

func newReporter(t Task) *reporter { return &reporter{task: t, calls: map[string]*toolCall{}} }

// flush stores what has gathered.
func (r *reporter) flush() { r.store(func(*task.WorkerUpdate) {}) }

// store adds to what has gathered, and stores it.
func (r *reporter) store(add func(*task.WorkerUpdate)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	add(&r.update)
	if r.update.Empty() {
		return
	}
	update := r.update
	r.update = task.WorkerUpdate{}
	r.task.Apply(&update)
}

// begin starts listening to a session.
func (r *reporter) begin(session sdk.SessionId) {
	r.store(func(u *task.WorkerUpdate) {
		r.session = session
		u.Conversation = string(session)
	})
}

// endTurn also ends the calls that the agent left open. problem is why the turn failed, if it did.
func (r *reporter) endTurn(spend task.Spend, problem string) {
	r.store(func(u *task.WorkerUpdate) {
		for _, id := range slices.Sorted(maps.Keys(r.calls)) {
			r.finish(r.calls[id], task.ToolFailed)
		}
		r.speaking = false
		u.Spend = u.Spend.Plus(spend)
		u.Add(task.TurnFinished())
		u.SetActivity(task.ActivityIdle, problem)
	})
}

// sessionUpdate takes in one notification. One that this version of the protocol lacks says nothing.
func (r *reporter) sessionUpdate(params json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var n sdk.SessionNotification
	if r.session == "" || json.Unmarshal(params, &n) != nil || n.SessionId != r.session {
		return
	}
	switch u := n.Update; {
	case u.AgentMessageChunk != nil:
		r.say(u.AgentMessageChunk)
	case u.ToolCall != nil:
		r.announce(u.ToolCall)
	case u.ToolCallUpdate != nil:
		told := u.ToolCallUpdate
		c := r.track(sdk.ToolCallUpdate{
			ToolCallId: told.ToolCallId, Name: told.Name, Title: told.Title,
			Kind: told.Kind, Locations: told.Locations, Content: told.Content,
		})
		r.advance(c, valueOf(told.Status.Ptr()))
	case u.UsageUpdate != nil:
		if cost := u.UsageUpdate.Cost; cost != nil && cost.Currency == "USD" {
			r.update.Totals.CostUSD = &cost.Amount
		}
	}
}

// dropUpdate counts a notification that was too large to read, unless it is part of a replay.
func (r *reporter) dropUpdate() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session != "" {
		r.update.DroppedEvents++
	}
}

func (r *reporter) say(chunk *sdk.SessionUpdateAgentMessageChunk) {
	text := valueOf(chunk.Content.Text).Text
	id := valueOf(chunk.MessageId)
	switch {
	case r.speaking && id == r.messageID && text != "":
		r.update.Add(task.MessageContinued(text))
	case strings.TrimSpace(text) != "": // a blank one must not replace the answer
		r.update.Add(task.MessageStarted(text))
		r.speaking = true
		r.messageID = id
	}
}

func (r *reporter) announce(told *sdk.SessionUpdateToolCall) {
	r.speaking = false
	c := r.track(sdk.ToolCallUpdate{
		ToolCallId: told.ToolCallId, Name: sdk.PatchFromPtr(told.Name), Title: sdk.PatchSet(told.Title),
		Kind: sdk.PatchSet(told.Kind), Locations: sdk.PatchSet(told.Locations), Content: sdk.PatchSet(told.Content),
	})
	// While the model is still writing a call's input, some agents announce it by its tool's name
	// alone. The event waits for the next word of it, which says what it acts on.
	if told.Status == sdk.ToolCallStatusPending && told.RawInput != nil && isBare(told.Title) {
		r.update.SetActivity(task.ActivityTool, told.Title)
		return
	}
	r.advance(c, told.Status)
}

// track adds to what is known of a call, and remembers it if there is room.
func (r *reporter) track(told sdk.ToolCallUpdate) *toolCall {
	id := callID(told)
	c := cmp.Or(r.calls[id], &toolCall{id: id})
	if len(r.calls) < maxToolCalls {
		r.calls[id] = c
	}
	c.merge(told)
	return c
}

func (r *reporter) advance(c *toolCall, status sdk.ToolCallStatus) {
	switch status {
	case sdk.ToolCallStatusCompleted:
		r.finish(c, task.ToolSucceeded)
	case sdk.ToolCallStatusFailed:
		r.finish(c, task.ToolFailed)
	default:
		r.start(c)
	}
}

func (r *reporter) start(c *toolCall) {
	if !c.started {
		c.started = true
		r.speaking = false
		r.update.Add(task.ToolStarted(c.summary))
	}
}

func (r *reporter) finish(c *toolCall, status task.ToolStatus) {
	r.start(c)
	if !c.denied { // that was its end
		r.update.Add(task.ToolFinished(c.summary, status))
	}
	delete(r.calls, c.id)
}

// asking returns what is known of the call for which a permission is asked.
func (r *reporter) asking(told sdk.ToolCallUpdate) (known toolCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := callID(told)
	c, announced := r.calls[id]
	if !announced { // so its end may never be told, and it gets no event for its start
		known = toolCall{id: id}
		known.merge(told)
		return known
	}
	c.merge(told)
	r.start(c)
	return *c
}

// deny ends a call that was not permitted, whatever the agent goes on to say of it.
func (r *reporter) deny(known toolCall) {
	r.store(func(u *task.WorkerUpdate) {
		u.Add(task.ToolFinished(known.summary, task.ToolDenied))
		if c := r.calls[known.id]; c != nil {
			c.denied = true
		}
	})
}
