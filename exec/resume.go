package exec

import (
	"strings"

	"tasks/exec/agent"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Resume is the request that continues a finished task as a new one.
func (m *Manager) Resume(ref, text string) (*request.Request, error) {
	t, err := m.Status(ref)
	if err != nil {
		return nil, err
	}
	r, err := m.copyRequest(t.record)
	if err != nil {
		return nil, err
	}
	r.Previous = t.record
	if r.Agent == nil || r.Agent.PromptDigest == "" {
		r.Greeting = text
		return r, checkMessage(text)
	}
	return r, continueConversation(r, text)
}

// continueConversation gives a resumed agent a new prompt, and its profile's resume command.
func continueConversation(r *request.Request, prompt string) error {
	if len(prompt) > task.MaxPromptBytes {
		return request.ErrPromptTooLong()
	}
	if strings.TrimSpace(prompt) == "" {
		prompt = agent.ContinuePrompt
	}
	previous := r.Previous
	next := *previous.Agent
	next.Attachments = nil
	r.Agent = &next
	r.Input = nil
	r.Prompt = []byte(prompt)
	request.PinPrompt(&next, r.Prompt)
	if !next.HasProfile() {
		return nil
	}
	// An active one is refused later, when it is known not to be a replay.
	if !previous.Status.Active() && (previous.Worker.Conversation == "" || len(next.Profile.Resume) == 0 && !next.SpeaksACP()) {
		return fault.Refusedf("task %s left no conversation to continue", previous.ID).Hintf("start over with: tasks restart %s", previous.ID)
	}
	if !next.SpeaksACP() { // which continues through the protocol, with the same command
		r.Command = agent.Command(&next, next.Profile.Resume, previous.Worker.Conversation)
	}
	return nil
}
