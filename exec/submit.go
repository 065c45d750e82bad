package exec

import (
	"cmp"
	"errors"
	"io"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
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

// Intent is what a caller will do with the tasks that it submits. The zero value leaves
// them to run.
type Intent struct {
	Wait  bool
	Relay bool // the output of a single task, while waiting
	// Ready, if set, is called when all input has been read, and no task has yet been made.
	Ready func()
}

// Submission is what Submit made.
type Submission struct {
	Admissions []Admission
	relay      *ipc.RelayReader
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

// Submit admits all the requests or none. Those that may start are running when it returns.
func (m *Manager) Submit(requests []*request.Request, intent Intent) (*Submission, error) {
	config, err := m.root.Config()
	if err != nil {
		return nil, err
	}
	a := &admitter{config: config, env: callerEnvironment(), spools: map[*request.Input]*taskfs.Spool{}, intent: intent}
	p := request.NewPreparer(config, a.env, m.taken)
	for _, r := range requests {
		if err := p.Prepare(r); err != nil {
			return nil, r.Locate(err)
		}
	}
	if err := m.root.Create(); err != nil {
		return nil, err
	}
	for _, r := range requests {
		if r.Input != nil && r.ReplayOnly == nil && a.spools[r.Input] == nil {
			spool, err := m.spool(r.Input)
			if err != nil {
				return nil, r.Locate(err)
			}
			defer spool.Close()
			a.spools[r.Input] = spool
		}
	}
	if intent.Ready != nil {
		intent.Ready()
	}
	if err := m.transact(func(c *change) error { return a.admitAll(c, requests) }); err != nil {
		return nil, err
	}
	if intent.Wait {
		if err := m.publish(a.entrants); err != nil {
			return nil, err
		}
	}
	submission := &Submission{relay: a.relay}
	for _, e := range a.entrants {
		admission := Admission{m.describe(e.record, nil), Admitted}
		if e.replayed {
			admission.Admission = Replayed
		}
		submission.Admissions = append(submission.Admissions, admission)
	}
	return submission, nil
}

func (m *Manager) taken(id string) bool {
	_, err := m.root.Load(m.key(id))
	return id != "" && !errors.Is(err, taskfs.ErrNoTask)
}

// publish completes an admission that a failing disk let commit, but not show. A caller who
// went on to wait would take its tasks for removed.
func (m *Manager) publish(entrants []entrant) error {
	for _, e := range entrants {
		if !m.root.Dir(e.record.Key()).Published() {
			return m.transact(func(*change) error { return nil })
		}
	}
	return nil
}

// Refresh brings a submission's tasks up to date, with all their details.
func (m *Manager) Refresh(s *Submission) {
	tasks := s.Tasks(false)
	for i, t := range tasks {
		if fresh, err := m.observe(t.key()); err == nil {
			tasks[i] = fresh
		}
	}
	m.Detail(tasks)
	s.Replace(tasks)
}

// Replace puts newer views of the submission's tasks in place of the old.
func (s *Submission) Replace(tasks []*Task) {
	newer := make(map[task.Key]*Task, len(tasks))
	for _, t := range tasks {
		newer[t.key()] = t
	}
	for i, a := range s.Admissions {
		s.Admissions[i].Task = cmp.Or(newer[a.key()], a.Task)
	}
}

func (m *Manager) spool(input *request.Input) (*taskfs.Spool, error) {
	source, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return m.root.Spool(&boundedInput{source, task.MaxStdinBytes})
}

// boundedInput fails, where io.LimitReader would end, and blames the input and not the disk.
type boundedInput struct {
	source io.Reader
	left   int64
}

func (b *boundedInput) Read(buf []byte) (int, error) {
	n, err := b.source.Read(buf)
	if b.left -= int64(n); b.left < 0 {
		return 0, request.ErrStdinTooLong()
	} else if err != nil && err != io.EOF {
		return n, fault.Invalidf("cannot read the input: %w", fault.Reason(err))
	}
	return n, err
}
