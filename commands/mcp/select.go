package mcp

import (
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// setArguments describes a set of tasks, for every tool that takes one.
type setArguments struct {
	Status    []task.Status     `json:"status,omitempty" jsonschema:"Select the tasks with one of these statuses."`
	Active    bool              `json:"active,omitempty" jsonschema:"Select the queued and running tasks."`
	Queue     string            `json:"queue,omitempty" jsonschema:"Select the tasks of this queue."`
	Group     string            `json:"group,omitempty" jsonschema:"Select the tasks of this group."`
	Meta      map[string]string `json:"meta,omitempty" jsonschema:"Select the tasks with these labels."`
	NewerThan *duration         `json:"newer_than,omitempty" jsonschema:"Select the tasks submitted within this time, such as 2h."`
	Here      bool              `json:"here,omitempty" jsonschema:"Select the tasks that run in or under the server's directory."`
}

// selection is the set that the arguments describe, and the tasks that refs name.
func (in *setArguments) selection(refs ...string) (exec.Selection, error) {
	s := exec.Selector{Active: in.Active, Meta: in.Meta, NewerThan: (*units.Duration)(in.NewerThan), Here: in.Here}
	if in.Queue != "" {
		s.Queues = []string{in.Queue}
	}
	if in.Group != "" {
		s.Groups = []string{in.Group}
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

// optional is a list of the task that was named, if one was.
func optional(ref *string) []string {
	if ref == nil {
		return nil
	}
	return []string{*ref}
}

// errNoTask is for a tool that was given neither a task nor a set.
func errNoTask() error { return fault.Invalidf("task_id is required, unless tasks are selected") }
