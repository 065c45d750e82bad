package task

import "tasks/taskfs/textutil"

// FeatureProject is a task that `tasks up` started. An older build would drop its project, and
// take its name for one that no other task may have.
const FeatureProject Feature = "project"

// Project ties a task to the entry of a project file that it was made from.
type Project struct {
	Dir        textutil.Bytes `json:"dir"`                 // with no link in it; the task's name is unique there
	File       textutil.Bytes `json:"file"`                // its name in Dir
	Definition string         `json:"definition"`          // a digest, which changes when the entry does
	Needs      []string       `json:"needs,omitempty"`     // the entries that it starts after, directly or not
	Port       int            `json:"port,omitempty"`      // its $PORT, if it was given one
	BasePort   int            `json:"base_port,omitempty"` // that the project's ports were counted from
}

// ProjectDir is the directory of the task's project, or empty.
func (s *Spec) ProjectDir() string {
	if s.Project == nil {
		return ""
	}
	return string(s.Project.Dir)
}

// failingAttempts is how many attempts `tasks up` gives a service before it reports it.
const failingAttempts = 3

// KeepsFailing reports whether a service is not worth waiting for, going by its attempts from the
// given one on. One whose attempts are bounded will settle the matter itself.
func (r *Record) KeepsFailing(from int) bool {
	last := r.LastAttempt
	if r.Status != Running || r.MaxAttempts() != 0 || last == nil || last.Attempt < from {
		return false
	}
	if last.Error == nil && !r.Ready.Given() {
		return false
	}
	timedOut := last.Error != nil && last.Error.Code == CodeNotReady
	return timedOut || last.Attempt-from+1 >= failingAttempts
}
