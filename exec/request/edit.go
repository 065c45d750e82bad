package request

import (
	"bytes"
	"reflect"
	"slices"

	"tasks/exec/agent"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Edit is a change to queued tasks. It keeps the options as they were typed, and applies them
// to each task in turn through the table of Options, as a batch's line applies its keys.
type Edit struct {
	Command []textutil.Bytes
	Line    string // in place of Command
	typed   []typedOption
}

type typedOption struct{ name, text string }

// Options is the table's rows, less the id, bound to e.
func (e *Edit) Options() (options option.Set) {
	for _, row := range Options(new(Request), Files{}) {
		if row.Name == "id" {
			continue
		}
		row.Value = option.Func(row.Kind, func(text string) error {
			e.typed = append(e.typed, typedOption{row.Name, text})
			return nil
		})
		options = append(options, row)
	}
	return options
}

// names reports whether any of the options was given.
func (e *Edit) names(options ...string) bool {
	return slices.ContainsFunc(e.typed, func(t typedOption) bool { return slices.Contains(options, t.name) })
}

// SetsCommand reports whether the edit replaces the command.
func (e *Edit) SetsCommand() bool { return len(e.Command) > 0 || e.Line != "" }

// SetsName reports whether the edit gives or clears the name.
func (e *Edit) SetsName() bool { return e.names("name") }

// SetsHook reports whether the edit gives or clears the --on-finish command.
func (e *Edit) SetsHook() bool { return e.names("on-finish") }

// SetsStartTime reports whether the edit says when the task is to start.
func (e *Edit) SetsStartTime() bool { return e.names("delay", "at") }

// SetsHold reports whether the edit holds or releases the task.
func (e *Edit) SetsHold() bool { return e.names("hold") }

// SetsQueueTimeout reports whether the edit says how long the task may be queued.
func (e *Edit) SetsQueueTimeout() bool { return e.names("queue-timeout") }

// SetsDependencies reports whether the edit changes what the task comes after.
func (e *Edit) SetsDependencies() bool { return e.names("after", "after-any", "after-ready") }

// IsEmpty reports whether the edit asks for nothing.
func (e *Edit) IsEmpty() bool { return len(e.typed) == 0 && !e.SetsCommand() }

// Check refuses a value that would be wrong for any task. It reads no file.
func (e *Edit) Check() error {
	options := Options(new(Request), Files{})
	for _, typed := range e.typed {
		o := options.Find(typed.name)
		if o.Arg == option.ArgFile {
			continue
		}
		if err := assignOrClear(o, typed.text); err != nil {
			return err
		}
	}
	return nil
}

func assignOrClear(o *option.Option, text string) error {
	if text == "" && o.Clear != nil {
		o.Clear()
		return nil
	}
	return o.Assign("--"+o.Name, text)
}

// Edited is a queued task as an Edit leaves it, checked as a new request is. Its parent, start
// time and binding are set only if the edit names them.
type Edited struct {
	Request
	NewInput []byte // what its stdin is to hold, or nil to leave that
}

// Apply works out what an edit makes of a task. stored is the task's input, if it has one.
// The Preparer must have the task's environment.
func (p *Preparer) Apply(e *Edit, record *task.Record, stored *Input, files Files) (*Edited, error) {
	r, err := requestOf(record, stored)
	if err != nil {
		return nil, err
	}
	before := agentInputsOf(r)
	if err := e.assign(r, files); err != nil {
		return nil, err
	}
	if err := checkEdited(r, record); err != nil {
		return nil, err
	}
	if r.AgentName != agentName(record) {
		e.switchAgent(r, record)
	}
	// What the edit leaves alone stands as it was pinned, even if it could not be pinned now.
	p.dirs[record.Cwd] = record.Cwd
	p.worktrees[record.Cwd] = record.Worktree
	r.Worktree = nil
	if !reflect.DeepEqual(agentInputsOf(r), before) {
		r.Agent = nil
	} else if record.Agent != nil {
		keepAgent(r, record, stored)
	}
	if err := p.Prepare(r); err != nil {
		return nil, err
	}
	if r.Prompt != nil && record.ResumedFrom != "" && r.Agent.HasProfile() && !r.Agent.SpeaksACP() {
		r.Command = agent.Command(r.Agent, r.Agent.Profile.Resume, record.Worker.Conversation)
	}
	edited := &Edited{Request: *r, NewInput: r.Prompt}
	if r.Input != nil && r.Input != stored {
		edited.NewInput, err = readInput(r.Input)
	}
	return edited, err
}

// requestOf is the request that would make a task again, in the terms of the table of Options.
func requestOf(record *task.Record, stored *Input) (*Request, error) {
	r := &Request{Spec: record.Spec, Input: stored, After: record.After, InWorktree: record.Worktree != nil}
	a := record.Agent
	if a == nil {
		return r, nil
	}
	r.AgentName = a.Name
	r.Model = a.Model
	r.Allow = a.Allow
	for _, attachment := range a.Attachments {
		r.Attachments = append(r.Attachments, string(attachment.Path))
	}
	if a.HasProfile() {
		r.Command = a.Args
	}
	if a.PromptDigest == "" || stored == nil {
		return r, nil
	}
	full, err := readStored(stored)
	r.Input = nil
	r.Prompt = bytes.TrimSuffix(full, agent.FullPrompt(a, nil))
	return r, err
}

func (e *Edit) assign(r *Request, files Files) error {
	options := Options(r, files)
	for _, typed := range e.typed {
		if err := assignOrClear(options.Find(typed.name), typed.text); err != nil {
			return err
		}
	}
	switch {
	case e.Line != "":
		r.SetLine(e.Line)
		return r.CheckLine()
	case len(e.Command) > 0:
		r.Command = e.Command
		r.IsLine = false
	}
	return nil
}

func checkEdited(r *Request, record *task.Record) error {
	hadWorktree := record.Worktree != nil
	movesWorktree := r.InWorktree != hadWorktree || hadWorktree && r.Cwd != record.Cwd
	switch {
	case r.Cwd == "":
		return fault.Invalidf("--cwd: the value is blank")
	case record.ResumedFrom != "" && (r.AgentName != agentName(record) || movesWorktree):
		return fault.Refusedf("task %s continues task %s, whose agent and worktree it must keep", record.ID, record.ResumedFrom)
	}
	return nil
}

func agentName(record *task.Record) string {
	if record.Agent == nil {
		return ""
	}
	return record.Agent.Name
}

// switchAgent readies a request that is given another agent than its task had.
func (e *Edit) switchAgent(r *Request, record *task.Record) {
	if r.agentBringsCommand() && !e.SetsCommand() { // the old words were not meant for this agent
		r.Command = nil
		r.IsLine = false
	}
	if record.Agent == nil && r.Timeout == 0 && !e.names("timeout") { // an agent has a deadline by default
		r.Timeout = units.Unset
	}
}

// agentInputs is all that an agent's command and input are made from.
type agentInputs struct {
	name, model string
	allow       task.Allow
	prompt      []byte
	input       *Input
	attachments []string
	command     []textutil.Bytes
	cwd         textutil.Bytes
	inWorktree  bool
	interactive bool
}

func agentInputsOf(r *Request) agentInputs {
	return agentInputs{r.AgentName, r.Model, r.Allow, r.Prompt, r.Input, r.Attachments, r.Command, r.Cwd, r.InWorktree, r.Interactive}
}

// keepAgent undoes requestOf, so that the agent's profile and attachments are not pinned anew.
func keepAgent(r *Request, record *task.Record, stored *Input) {
	r.AgentName = ""
	r.Allow = ""
	r.Prompt = nil
	r.Input = stored
	r.Command = record.Command
}
