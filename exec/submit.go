package exec

import (
	"cmp"

	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Admission is a task, and whether it was made just now: the JSON of run.
type Admission struct {
	*Task
	Admission string `json:"admission"`
}

// The values of Admission.Admission.
const (
	Admitted = "admitted"
	Replayed = "replayed"
)

// Intent is what a caller will do with the tasks that it submits.
type Intent = engine.Intent

// Submission is what Submit made.
type Submission struct {
	Admissions []Admission
	relay      *ipc.RelayReader
}

// Submit admits all the requests or none. Those that may start have their slots when it returns.
func (m *Manager) Submit(requests []*request.Request, intent Intent) (*Submission, error) {
	caller := engine.Caller{Owner: m.Owner(), Enclosing: m.enclosing(), Umask: m.options.Umask}
	made, err := m.engine.Submit(caller, requests, intent)
	if err != nil {
		return nil, err
	}
	submission := &Submission{relay: made.Relay}
	for _, a := range made.Admissions {
		admission := Admission{m.asRecorded(a.Record), Admitted}
		if a.Replayed {
			admission.Admission = Replayed
		}
		submission.Admissions = append(submission.Admissions, admission)
	}
	return submission, nil
}

// Refresh brings a submission's tasks up to date, with all their details.
func (m *Manager) Refresh(s *Submission) {
	tasks := s.Tasks(false)
	for i, t := range tasks {
		if fresh, err := m.observe(t.key); err == nil { // else it is shown as it was admitted
			tasks[i] = fresh
		}
	}
	m.addDetails(tasks)
	s.Replace(tasks)
}

// Tasks lists the tasks, or only those that were not there before.
func (s *Submission) Tasks(onlyNew bool) (tasks []*Task) {
	for _, a := range s.Admissions {
		if !onlyNew || a.Admission == Admitted {
			tasks = append(tasks, a.Task)
		}
	}
	return tasks
}

// Replace puts newer views of the submission's tasks in place of the old.
func (s *Submission) Replace(tasks []*Task) {
	newer := make(map[task.Key]*Task, len(tasks))
	for _, t := range tasks {
		newer[t.key] = t
	}
	for i, a := range s.Admissions {
		s.Admissions[i].Task = cmp.Or(newer[a.key], a.Task)
	}
}
