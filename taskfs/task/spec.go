package task

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Spec is what a caller asked to have run, and how. It is all that restart and
// resume carry over to a new task.
type Spec struct {
	Name        string            `json:"name,omitempty"`
	Description string            `json:"description,omitempty"`
	Meta        map[string]string `json:"meta,omitempty"`
	Group       string            `json:"group,omitempty"`
	Member      Member            `json:"member,omitempty"`
	Item        *Item             `json:"item,omitempty"`
	Project     *Project          `json:"project,omitempty"`

	Command []textutil.Bytes `json:"command"`
	IsLine  bool             `json:"shell_line,omitempty"` // Command is SHELL -c LINE, and the caller gave only LINE
	Cwd     textutil.Bytes   `json:"cwd"`
	Env     []textutil.Bytes `json:"env,omitempty"` // the -e values only
	Agent   *Agent           `json:"agent,omitempty"`
	KeepEnv bool             `json:"keep_env,omitempty"` // the inherited environment stays, for restarts

	Stdin       bool           `json:"stdin,omitempty"` // the task's directory holds its input, or its prompt
	Interactive bool           `json:"interactive,omitempty"`
	MergeStderr bool           `json:"merge_stderr,omitempty"`
	TTY         bool           `json:"tty,omitempty"`
	KeepOrphans bool           `json:"keep_orphans,omitempty"`
	Always      bool           `json:"always,omitempty"` // a wait that fails fast spares it
	Worktree    *Worktree      `json:"worktree,omitempty"`
	MaxOutput   units.Size     `json:"max_output"`
	OnFinish    textutil.Bytes `json:"on_finish,omitempty"`

	Timeout      units.Duration `json:"timeout,omitempty"`
	IdleTimeout  units.Duration `json:"idle_timeout,omitempty"`
	QueueTimeout units.Duration `json:"queue_timeout,omitempty"`
	Grace        units.Duration `json:"grace"`
	Retries      int            `json:"retries,omitempty"`
	Backoff      units.Duration `json:"backoff,omitempty"`
	ZeroRetries  bool           `json:"zero_retries,omitempty"` // the 0 was given, so a service's default does not apply
	ZeroBackoff  bool           `json:"zero_backoff,omitempty"` // likewise
	Service

	Memory units.Size `json:"memory,omitempty"` // of all its processes together
	Nice   int        `json:"nice,omitempty"`   // added to its submitter's

	Queue    string         `json:"queue"`
	Jobs     int            `json:"jobs,omitempty"` // the slots of its group's queue, should that have to be made
	Priority int            `json:"priority,omitempty"`
	Weight   int            `json:"weight"`
	Leases   []string       `json:"leases,omitempty"`
	LeaseTTL units.Duration `json:"lease_ttl,omitempty"`
}

// Worktree pins the commit that a task's private checkout starts from.
type Worktree struct {
	Repository textutil.Bytes `json:"repository"`
	Subdir     textutil.Bytes `json:"subdir,omitempty"` // where Cwd lies in the repository
	Base       string         `json:"base"`
}

// NewSpec returns a Spec with nothing chosen yet.
func NewSpec() Spec {
	return Spec{Queue: DefaultQueue, Weight: 1, Timeout: units.Unset, Grace: units.Unset, MaxOutput: units.Unset}
}

// DefaultShell runs the lines that need no other.
const DefaultShell = "/bin/sh"

// ShellCommand is the command that runs a line under the default shell.
func ShellCommand(line string) []textutil.Bytes {
	return []textutil.Bytes{DefaultShell, "-c", textutil.Bytes(line)}
}

// SetLine makes a shell line the command. Its shell is chosen when the request is prepared.
func (s *Spec) SetLine(line string) {
	s.Command = ShellCommand(line)
	s.IsLine = true
}

// Line returns the shell line, if the command was given as one.
func (s *Spec) Line() (string, bool) {
	if !s.IsLine || len(s.Command) != 3 || s.Command[1] != "-c" {
		return "", false
	}
	return string(s.Command[2]), true
}

// givenCommand is the command before a shell was chosen for it, which is how the first
// release recorded every line.
func (s *Spec) givenCommand() []textutil.Bytes {
	if line, ok := s.Line(); ok {
		return ShellCommand(line)
	}
	return s.Command
}

// CommandLine is the command as its user would have typed it.
func (s *Spec) CommandLine() string {
	command := s.givenCommand()
	if len(command) == 3 && command[0] == DefaultShell && command[1] == "-c" {
		return string(command[2])
	}
	return textutil.ShellLine(command)
}

// ApplyDefaults fills in what the caller left Unset.
func (s *Spec) ApplyDefaults(config Config) {
	if s.Timeout == units.Unset {
		s.Timeout = 0
		if s.Agent != nil {
			s.Timeout = config.AgentTimeout
		}
	}
	if s.Grace == units.Unset {
		s.Grace = config.Grace
		if s.Agent.HasProfile() && s.Agent.Profile.SkipGrace {
			s.Grace = 0
		}
	}
	if s.MaxOutput == units.Unset {
		s.MaxOutput = config.MaxOutput
	}
}

// Differs names what keeps two specs from being the same command, or is empty.
func (s *Spec) Differs(other *Spec) string {
	switch {
	case !slices.Equal(s.givenCommand(), other.givenCommand()):
		return "another command"
	case s.Cwd != other.Cwd:
		return "another directory"
	case !slices.Equal(finalValues(s.Env), finalValues(other.Env)):
		return "other -e values"
	case s.Agent != nil && other.Agent != nil && s.Agent.PromptDigest != other.Agent.PromptDigest:
		return "another prompt"
	case s.Agent != nil && other.Agent != nil && s.Agent.Allow != other.Agent.Allow:
		return "another --allow"
	}
	return ""
}

func finalValues(env []textutil.Bytes) []string {
	merged := MergeEnv(textutil.Strings[string](env))
	slices.Sort(merged)
	return merged
}

// MergeEnv drops each NAME=VALUE that a later one overrides.
func MergeEnv(env []string) []string {
	position := make(map[string]int, len(env))
	merged := make([]string, 0, len(env))
	for _, setting := range env {
		name, _, _ := strings.Cut(setting, "=")
		if i, seen := position[name]; seen {
			merged[i] = setting
			continue
		}
		position[name] = len(merged)
		merged = append(merged, setting)
	}
	return merged
}

// Check refuses a spec that is incomplete, contradicts itself or passes a limit.
func (s *Spec) Check() error {
	switch {
	case s.Interactive && s.Stdin && !s.Agent.HasProfile():
		return fault.Invalidf("--interactive and --stdin both feed the command's input").Hintf("choose one")
	case s.TTY && (s.Stdin || s.Agent != nil):
		return fault.Invalidf("--tty cannot be combined with --stdin or --agent")
	case s.MergeStderr && s.Agent != nil:
		return fault.Invalidf("--merge-stderr would mix diagnostics into the agent's event stream")
	case s.LeaseTTL > 0 && len(s.Leases) == 0:
		return fault.Invalidf("--lease-ttl needs a --lease")
	case len(s.Description) > MaxTextBytes:
		return fault.Invalidf("the description is longer than %s", units.Size(MaxTextBytes))
	}
	if err := s.checkCommand(); err != nil {
		return err
	}
	if err := s.checkService(); err != nil {
		return err
	}
	return s.checkNames()
}

func (s *Spec) checkCommand() error {
	if len(s.Command) == 0 || s.Command[0] == "" {
		return fault.Invalidf("no command to run").Hintf("try: tasks run -- COMMAND [ARG...], or tasks run -c 'SHELL LINE'")
	}
	size := 0
	for _, word := range slices.Concat(s.Command, s.Env, []textutil.Bytes{s.OnFinish}) {
		size += len(word) + 1
		if size > MaxCommandBytes {
			return fault.Invalidf("the command and its -e values are longer than %s", units.Size(MaxCommandBytes))
		}
		if strings.ContainsRune(string(word), 0) {
			return fault.Invalidf("the command holds a NUL byte")
		}
	}
	for _, setting := range s.Env {
		if err := CheckVariable(string(setting)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spec) checkNames() error {
	if len(s.Meta) > MaxListLength || len(s.Leases) > MaxListLength {
		return fault.Invalidf("a task takes at most %d labels and %[1]d leases", MaxListLength)
	}
	problems := []error{CheckName("queue name", s.Queue)}
	if s.Name != "" {
		problems = append(problems, CheckName("name", s.Name))
	}
	if s.Group != "" {
		problems = append(problems, CheckName("group name", s.Group))
	}
	for _, lease := range s.Leases {
		problems = append(problems, CheckName("lease name", lease))
	}
	for key, value := range s.Meta {
		if len(value) > MaxTextBytes {
			return fault.Invalidf("the label %s is longer than %s", textutil.Quote(key), units.Size(MaxTextBytes))
		} else if !utf8.ValidString(value) { // JSON would alter it, and no filter could then match
			return fault.Invalidf("the label %s is not valid UTF-8", textutil.Quote(key))
		}
		problems = append(problems, CheckName("label key", key))
	}
	return cmp.Or(problems...)
}

// ReadsMessages reports whether messages are written to the command's stdin.
func (s *Spec) ReadsMessages() bool {
	return s.Interactive || s.Agent.HasProfile() && !s.Agent.IgnoresMessages()
}
