package mcp

import (
	"strings"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// setArguments describes a set of tasks, for every tool that takes one.
type setArguments struct {
	Status    []task.Status     `json:"status,omitempty" jsonschema:"Select the tasks with one of these statuses."`
	Active    bool              `json:"active,omitempty" jsonschema:"Select the queued and running tasks."`
	Queue     *string           `json:"queue,omitempty" jsonschema:"Select the tasks of this queue."`
	Group     *string           `json:"group,omitempty" jsonschema:"Select the tasks of this group."`
	Meta      map[string]string `json:"meta,omitempty" jsonschema:"Select the tasks with these labels."`
	NewerThan *duration         `json:"newer_than,omitempty" jsonschema:"Select the tasks submitted within this time, such as 2h."`
	Here      bool              `json:"here,omitempty" jsonschema:"Select the tasks that run in or under the server's directory."`
}

// selection is the set that the arguments describe, and the tasks that refs name.
func (in *setArguments) selection(refs ...string) (exec.Selection, error) {
	s := exec.Selector{Active: in.Active, Meta: in.Meta, NewerThan: (*units.Duration)(in.NewerThan), Here: in.Here}
	if !isBlank(in.Queue) {
		s.Queues = optional(in.Queue)
	}
	if !isBlank(in.Group) {
		s.Groups = optional(in.Group)
	}
	for _, word := range in.Status {
		status, err := exec.ParseStatus(string(word), task.Statuses())
		if err != nil {
			return exec.Selection{}, err
		}
		s.Statuses = append(s.Statuses, status)
	}
	return exec.Selection{Refs: refs, Selector: s}, nil
}

// targets is selection for a tool that acts on the tasks. A model may write "" for an argument
// that it has no use for, but here that would widen a set to tasks that it never meant.
func (in *setArguments) targets(refs ...string) (exec.Selection, error) {
	const hint = "name one, or leave the argument out"
	switch {
	case len(refs) > 0:
	case isBlank(in.Queue):
		return exec.Selection{}, fault.Invalidf("queue is blank").Hintf(hint)
	case isBlank(in.Group):
		return exec.Selection{}, fault.Invalidf("group is blank").Hintf(hint)
	}
	return in.selection(refs...)
}

// isBlank reports whether an argument was given, but with nothing in it.
func isBlank(argument *string) bool { return argument != nil && strings.TrimSpace(*argument) == "" }

// optional is a list of the argument, if it was given.
func optional(argument *string) []string {
	if argument == nil {
		return nil
	}
	return []string{*argument}
}

// errNoTask is for a tool that was given neither a task nor a set.
func errNoTask() error { return fault.Invalidf("task_id is required, unless tasks are selected") }
