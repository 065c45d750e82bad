package exec

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Admission is a task, and whether it was made just now: the JSON of run.
type Admission struct {
	*Task
	Admission string   `json:"admission"`
	Restarts  *Task    `json:"-"` // the old task, in a restart
	Dropped   []string `json:"-"` // the ids of that task's unmet dependencies, which the new one lacks
	resumed   bool
}

// ProgramChanges lists the programs of a restart that are not those of the old task.
func (a Admission) ProgramChanges() []task.ProgramChange {
	if a.Restarts == nil || a.Admission == Replayed {
		return nil
	}
	return task.ProgramChanges(a.Restarts.record.Programs, a.record.Programs)
}

// LeavesSandbox reports whether a restart runs outside the sandbox that the old task ran in.
func (a Admission) LeavesSandbox() bool {
	if a.Restarts == nil || a.Admission == Replayed {
		return false
	}
	return a.record.Caller.Escapes(a.Restarts.record.Caller)
}

// LeftQueued reports whether a restart found its task yet to start, and so left it as it was.
func (a Admission) LeftQueued() bool {
	return a.Restarts != nil && a.Restarts.ID == a.ID && a.Restarts.Status == task.Queued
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
	IDs        []string    // one for each request
	Admissions []Admission // likewise, but for those that Intent.OnlyIDs has left out
	Refusal    error       // of the tasks that a restart had to leave out
	relay      *ipc.RelayReader
	stopped    []*task.Record
}

// ExpectSubmission makes a Submit quicker, if it is called before Open.
func ExpectSubmission() { engine.ExpectSubmission() }

// Submit admits all the requests or none. Those that may start have their slots when it returns.
func (m *Manager) Submit(requests []*request.Request, intent Intent) (*Submission, error) {
	made, err := m.engine.Submit(m.caller(), requests, intent)
	if err != nil {
		return nil, err
	}
	return m.submissionOf(made), nil
}

// SubmitBatch is Submit for the requests of a file.
func (m *Manager) SubmitBatch(batch *request.Batch, intent Intent) (*Submission, error) {
	made, err := m.engine.SubmitBatch(m.caller(), batch, intent)
	if err != nil {
		return nil, err
	}
	return m.submissionOf(made), nil
}

// ResolvePlaces puts ids in place of @ and @N in a request that is the model of many. Left to
// their admission, each would count from the task that was admitted before it.
func (m *Manager) ResolvePlaces(model *request.Request) (err error) {
	model.Parent, err = m.idIfPlace(model.Parent)
	if err != nil {
		return err
	}
	for i, after := range model.After {
		model.After[i].ID, err = m.idIfPlace(after.ID)
		if err != nil {
			return fmt.Errorf("dependency: %w", err)
		}
	}
	return nil
}

func (s *session) idIfPlace(ref string) (string, error) {
	if !strings.HasPrefix(ref, task.Last) {
		return ref, nil
	}
	record, err := s.engine.Finder().Resolve(s.options.Owner, ref)
	if err != nil {
		return "", err
	}
	return record.ID, nil
}

func (s *session) submissionOf(made *engine.Submission) *Submission {
	submission := &Submission{Refusal: errors.Join(made.Refusals...), relay: made.Relay, stopped: made.Stopped}
	for _, a := range made.Admissions {
		submission.IDs = append(submission.IDs, a.ID)
		if a.Record == nil {
			continue
		}
		admission := Admission{Task: s.asRecorded(a.Record), Admission: Admitted, Dropped: a.Dropped, resumed: a.Resumed}
		if a.Replayed {
			admission.Admission = Replayed
		}
		if a.Restarts != nil {
			admission.Restarts = s.asRecorded(a.Restarts)
		}
		submission.Admissions = append(submission.Admissions, admission)
	}
	return submission
}

// Refresh brings a submission's tasks up to date, with all their details.
func (m *Manager) Refresh(s *Submission) {
	tasks := s.Tasks()
	m.refresh(tasks)
	s.Replace(tasks)
}

// Tasks lists the tasks, replayed or not.
func (s *Submission) Tasks() (tasks []*Task) {
	for _, a := range s.Admissions {
		tasks = append(tasks, a.Task)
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
