package exec

import (
	"cmp"
	"io"
	"strings"

	"tasks/exec/agent"
	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Restart is the request that runs a finished task's command afresh, with its flags.
// Its parent, dependencies, start time and binding were of their moment, and are not kept.
func (m *Manager) Restart(ref string) (*request.Request, error) {
	t, err := m.Status(ref)
	if err != nil {
		return nil, err
	}
	if t.Status.Active() {
		return nil, engine.ErrStillActive(t.record)
	}
	r, err := m.copyRequest(t.record)
	if err != nil {
		return nil, err
	}
	// Such a command continues a conversation, so running it again is another resume.
	if t.ResumedFrom != "" && t.record.Agent.HasProfile() {
		r.Previous = cmp.Or(m.engine.Finder().Predecessor(t.record), t.record)
	}
	r.InWorktree = t.record.Worktree != nil && r.Previous == nil // a chain keeps its pinned commit
	return r, nil
}

// copyRequest asks for what a task was given: its spec and its input.
func (m *Manager) copyRequest(record *task.Record) (*request.Request, error) {
	if feature := record.Requires.Unsupported(); feature != "" {
		return nil, fault.Refusedf("task %s needs the feature %s, which this build lacks", record.ID, textutil.Quote(string(feature))).
			Hintf("upgrade tasks")
	}
	r := &request.Request{Spec: record.Spec}
	if record.Stdin {
		r.Input = &request.Input{Open: func() (io.ReadCloser, error) { return m.root.Dir(record.Key()).OpenStdin() }}
	}
	return r, nil
}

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
