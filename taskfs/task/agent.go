package task

import (
	"cmp"
	"regexp"
	"slices"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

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
	Directories   []textutil.Bytes `json:"directories,omitempty"` // of attachments that lie outside its own
	PromptDigest  string           `json:"prompt_digest,omitempty"`
	PromptPreview string           `json:"prompt_preview,omitempty"`
}

// Attachment is a file given with a prompt, as it was at that time.
type Attachment struct {
	Path   textutil.Bytes `json:"path"`
	Digest string         `json:"digest"`
	// InWorktree is where the task's worktree has the same file, relative to the task's directory.
	InWorktree textutil.Bytes `json:"in_worktree,omitempty"`
}

// AgentPath is the path that the agent is given.
func (a Attachment) AgentPath() textutil.Bytes { return cmp.Or(a.InWorktree, a.Path) }

// Profile says how to drive an agent's command-line program and read its JSON
// Lines. docs/reference.md describes each field.
type Profile struct {
	// These two need FeatureACP.
	Protocol Protocol           `json:"protocol,omitempty"`
	AllowEnv map[Allow][]string `json:"allow_env,omitempty"`

	Start     []string           `json:"start"`
	Resume    []string           `json:"resume,omitempty"`
	Compact   []string           `json:"compact,omitempty"`
	Model     []string           `json:"model,omitempty"`
	Attach    []string           `json:"attach,omitempty"`
	Allow     map[Allow][]string `json:"allow,omitempty"`
	Directory []string           `json:"directory,omitempty"`
	SkipGrace bool               `json:"skip_grace,omitempty"`
	Message   string             `json:"message,omitempty"`

	Answer       []Selector `json:"answer,omitempty"`
	Delta        []Selector `json:"delta,omitempty"`
	Structured   []Selector `json:"structured,omitempty"`
	Conversation []Selector `json:"conversation,omitempty"`
	Usage        []Selector `json:"usage,omitempty"`
	Failure      []Selector `json:"failure,omitempty"`
	TurnEnd      []Selector `json:"turn_end,omitempty"`
	Overflow     []string   `json:"overflow,omitempty"`

	MessageStart []Selector `json:"message_start,omitempty"`
	Echo         []Selector `json:"echo,omitempty"`
	Retry        []Selector `json:"retry,omitempty"`
	ToolStart    []Selector `json:"tool_start,omitempty"`
	ToolEnd      []Selector `json:"tool_end,omitempty"`
	ToolFailure  []Selector `json:"tool_failure,omitempty"`
	Denial       []Selector `json:"denial,omitempty"`

	RequestSpend      []Selector `json:"request_spend,omitempty"`
	TurnSpend         []Selector `json:"turn_spend,omitempty"`
	ConversationSpend []Selector `json:"conversation_spend,omitempty"`

	Advice []Advice `json:"advice,omitempty"`
}

// Advice is what to try when a failure's message, or a line of stderr, matches.
type Advice struct {
	Match Pattern `json:"match"`
	Try   string  `json:"try"`
}

// Selector picks the value at a gjson Path from each line whose When paths have
// the given values.
type Selector struct {
	When map[string]string `json:"when,omitempty"`
	Path string            `json:"path,omitempty"`
	// Match narrows it to values that match. Stderr makes it one of the lines of stderr that do.
	Match  Pattern `json:"match,omitempty"`
	Stderr Pattern `json:"stderr,omitempty"`
}

// Pattern is a regular expression. It is compiled only where it is used, not by every reader of a record.
type Pattern string

// selectors lists all those of the profile.
func (p *Profile) selectors() []Selector {
	return slices.Concat(
		p.Answer, p.Delta, p.Structured, p.Conversation, p.Usage, p.Failure, p.TurnEnd, p.MessageStart, p.Echo, p.Retry,
		p.ToolStart, p.ToolEnd, p.ToolFailure, p.Denial, p.RequestSpend, p.TurnSpend, p.ConversationSpend,
	)
}

// patterns lists the regular expressions of the profile.
func (p *Profile) patterns() (patterns []Pattern) {
	for _, selector := range p.selectors() {
		patterns = append(patterns, selector.Match, selector.Stderr)
	}
	for _, advice := range p.Advice {
		patterns = append(patterns, advice.Match)
	}
	return slices.DeleteFunc(patterns, func(pattern Pattern) bool { return pattern == "" })
}

// Check refuses a profile with an unknown level of --allow, or a malformed pattern.
func (p *Profile) Check() error {
	for level := range p.Allow {
		if !slices.Contains(AllowLevels(), level) {
			return fault.Invalidf("allow has the level %s, which is not read, edit or all", textutil.Quote(string(level)))
		}
	}
	for _, pattern := range p.patterns() {
		if _, err := regexp.Compile(string(pattern)); err != nil {
			return fault.Invalidf("%w", err)
		}
	}
	return nil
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
