package task

import "tasks/taskfs/textutil"

// EnvelopeAgent is the agent that needs no profile: it writes events itself.
const EnvelopeAgent = "envelope"

// Agent pins what an agent task was started with.
type Agent struct {
	Name          string           `json:"name"`
	Profile       *Profile         `json:"profile,omitempty"`
	Model         string           `json:"model,omitempty"`
	Allow         Allow            `json:"allow,omitempty"`
	Args          []textutil.Bytes `json:"args,omitempty"`
	Attachments   []Attachment     `json:"attachments,omitempty"`
	PromptDigest  string           `json:"prompt_digest,omitempty"`
	PromptPreview string           `json:"prompt_preview,omitempty"`
}

// Attachment is a file given with a prompt, as it was at that time.
type Attachment struct {
	Path   textutil.Bytes `json:"path"`
	Digest string         `json:"digest"`
}

// Profile says how to drive an agent's command-line program and read its JSON
// Lines. docs/agents.md describes each field.
type Profile struct {
	// These two need FeatureACP.
	Protocol Protocol           `json:"protocol,omitempty"`
	AllowEnv map[Allow][]string `json:"allow_env,omitempty"`

	Start   []string           `json:"start"`
	Resume  []string           `json:"resume,omitempty"`
	Compact []string           `json:"compact,omitempty"`
	Model   []string           `json:"model,omitempty"`
	Attach  []string           `json:"attach,omitempty"`
	Allow   map[Allow][]string `json:"allow,omitempty"`
	Message string             `json:"message,omitempty"`

	Answer       []Selector `json:"answer,omitempty"`
	Delta        []Selector `json:"delta,omitempty"`
	Structured   []Selector `json:"structured,omitempty"`
	Conversation []Selector `json:"conversation,omitempty"`
	Usage        []Selector `json:"usage,omitempty"`
	Failure      []Selector `json:"failure,omitempty"`
	TurnEnd      []Selector `json:"turn_end,omitempty"`
	Overflow     []string   `json:"overflow,omitempty"`
}

// Selector picks the value at a gjson Path from each line whose When paths have
// the given values.
type Selector struct {
	When map[string]string `json:"when,omitempty"`
	Path string            `json:"path,omitempty"`
}

// HasProfile reports whether there is an agent, and a profile drives it.
func (a *Agent) HasProfile() bool { return a != nil && a.Profile != nil }

// IgnoresMessages reports whether there is an agent that cannot read a message as it runs.
func (a *Agent) IgnoresMessages() bool {
	return a.HasProfile() && a.Profile.Message == "" && !a.SpeaksACP()
}

// Grants reports whether there is a way to give the agent a level of --allow.
func (a *Agent) Grants(level Allow) bool {
	return a.SpeaksACP() || a.HasProfile() && a.Profile.Allow[level] != nil
}
