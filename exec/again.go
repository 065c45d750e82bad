package exec

import (
	"io"
	"slices"
	"strings"

	"tasks/exec/agent"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Restart is the request that runs a finished task's command afresh, with its flags.
// Its parent, dependencies, start time and binding were of their moment, and are not kept.
func (m *Manager) Restart(ref string) (*request.Request, error) {
	t, err := m.Status(ref)
	if err != nil {
		return nil, err
	}
	if t.Status.Active() {
		return nil, errStillActive(t.record)
	}
	return m.again(t.record), nil
}

func errStillActive(record *task.Record) error {
	return fault.Refusedf("task %s is still %s", record.ID, record.Status).Hintf("wait for it, or stop it with: tasks cancel %s", record.ID)
}

func (m *Manager) again(previous *task.Record) *request.Request {
	r := &request.Request{Spec: previous.Spec, InWorktree: previous.Worktree != nil}
	if previous.Stdin {
		r.Input = &request.Input{Open: func() (io.ReadCloser, error) { return m.root.Dir(previous.Key()).OpenStdin() }}
	}
	return r
}

// Resume is the request that continues a finished task as a new one.
func (m *Manager) Resume(ref, text string) (*request.Request, error) {
	t, err := m.Status(ref)
	if err != nil {
		return nil, err
	}
	previous := t.record
	r := m.again(previous)
	r.Previous, r.InWorktree = previous, false // it keeps the pinned commit
	if previous.Agent == nil || previous.Agent.PromptDigest == "" {
		r.Greeting = text
		return r, checkMessage(text)
	}
	if len(text) > task.MaxPromptBytes {
		return nil, fault.Invalidf("the prompt is longer than %s", units.Size(task.MaxPromptBytes))
	}
	if strings.TrimSpace(text) == "" {
		text = agent.ContinuePrompt
	}
	next := *previous.Agent
	next.Attachments, r.Agent, r.Input, r.Prompt = nil, &next, nil, []byte(text)
	if request.PinPrompt(&next, r.Prompt); !next.HasProfile() {
		return r, nil
	}
	// An active one is refused later, when it is known not to be a replay.
	if !previous.Status.Active() && (previous.Worker.Conversation == "" || len(next.Profile.Resume) == 0) {
		return nil, fault.Refusedf("task %s left no conversation to continue", previous.ID).Hintf("start over with: tasks restart %s", previous.ID)
	}
	r.Command = agent.Command(&next, next.Profile.Resume, previous.Worker.Conversation)
	return r, nil
}

// checkSameResume refuses a resume whose id is taken by a task that is not its replay.
// The commands are not compared: a name may by now stand for that very task, whose
// conversation may have moved on.
func checkSameResume(r *request.Request, first *task.Record) error {
	var problem *fault.Error
	switch {
	case first.Chain != r.Previous.ChainID():
		problem = fault.Refusedf("the id %s is taken by a task that does not continue %s", r.ID, r.Previous.ID)
	case r.Agent != nil && first.Agent != nil && r.Agent.PromptDigest != first.Agent.PromptDigest:
		problem = fault.Refusedf("the id %s is taken by a task with another prompt", r.ID)
	default:
		return nil
	}
	return problem.Hintf("choose another --id")
}

// checkChainIsIdle allows one run of a resume chain at a time.
func (c *change) checkChainIsIdle(previous *task.Record) error {
	if previous == nil {
		return nil
	}
	if previous.Status.Active() {
		return errStillActive(previous)
	}
	needing := slices.Collect(c.Oldest(taskfs.Needing(previous.Sibling(previous.ChainID()))))
	for _, other := range c.m.loadAll(c.Load, needing) {
		if other.Status.Active() && other.Chain == previous.ChainID() {
			return fault.Refusedf("task %s is already being continued by task %s", previous.ID, other.ID).Hintf("wait for that, then resume it")
		}
	}
	return nil
}

func (c *change) continueChain(record, previous *task.Record) {
	record.ResumedFrom, record.Chain = previous.ID, previous.ChainID()
	record.Worker.Conversation = previous.Worker.Conversation
	// If the task that held the scratch directory has been removed, this one starts another.
	if home, err := c.Load(previous.HomeKey()); err == nil && home.ChainID() == record.Chain {
		record.Home = home.ID
	}
}
