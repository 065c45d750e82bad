package exec

import (
	"slices"
	"sync"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Status returns the task that ref names.
func (m *Manager) Status(ref string) (*Task, error) {
	key, err := m.resolve(ref)
	if err != nil {
		return nil, err
	}
	t, err := m.status(key)
	if err != nil {
		return nil, err
	}
	m.addPorts([]*Task{t})
	return t, nil
}

// Current is the task as it is now, with all its details.
func (m *Manager) Current(t *Task) (*Task, error) {
	now, err := m.observeAgain(t.ref())
	if err != nil {
		return nil, err
	}
	return m.withDetails(now), nil
}

// WithResult is a task of Cached with its result, if that can be read.
func (s ListService) WithResult(t *Task) *Task {
	whole := *t
	whole.Result, _ = s.root.Dir(t.key).Result() // it is for display
	return &whole
}

// named returns the tasks that refs name, each once, as their records have them.
func (s SelectService) named(refs []string) (tasks []*Task, err error) {
	f := s.engine.Finder()
	seen := map[task.Key]bool{}
	for _, ref := range refs {
		record, err := f.Resolve(s.options.Owner, ref)
		if err != nil {
			return nil, err
		}
		if !seen[record.Key()] {
			seen[record.Key()] = true
			tasks = append(tasks, s.asRecorded(record))
		}
	}
	return tasks, nil
}

// status is observe, with the details that only someone reading the task cares for.
func (s *session) status(key task.Key) (*Task, error) {
	t, err := s.observe(key)
	if err != nil {
		return nil, err
	}
	return s.withDetails(t), nil
}

func (s *session) withDetails(t *Task) *Task {
	tasks := []*Task{t}
	s.addDetails(tasks)
	return tasks[0]
}

// addDetails fills in why queued tasks wait, and the pids of those that have just started.
func (s *session) addDetails(tasks []*Task) {
	if s.addForeignDetails(tasks) {
		return
	}
	explainer := sync.OnceValues(s.engine.WaitExplainer)
	for i := range tasks {
		t := s.awaitPID(tasks[i])
		tasks[i] = t
		if t.Status != task.Queued {
			continue
		}
		if x, err := explainer(); err != nil {
			t.WaitingFor = "a readable configuration: " + err.Error()
		} else {
			t.WaitingFor = x.Explain(t.record)
		}
	}
}

// addForeignDetails says whose the active tasks are, and reports true, if they are not this caller's.
func (s *session) addForeignDetails(tasks []*Task) bool {
	if !slices.ContainsFunc(tasks, func(t *Task) bool { return t.Status.Active() }) {
		return false
	}
	foreign := taskfs.AsForeign(s.root.Ownership().Check())
	if foreign == nil {
		return false
	}
	for _, t := range tasks {
		switch {
		case t.Status == task.Queued && foreign.Provenance == task.Copy:
			t.WaitingFor = "this copy to be adopted"
		case t.Status == task.Queued:
			t.WaitingFor = foreign.HolderName() + " to start it"
		case t.Status == task.Running && foreign.Provenance == task.OtherHost:
			t.Host = foreign.Holder
		}
	}
	return true
}

// startTimeout is how long a task that has only just started gets to name its pids.
const startTimeout = 5 * time.Second

// awaitPID asks a supervisor for the pids that it holds back in case its command is quick.
func (s *session) awaitPID(t *Task) *Task {
	starting := func() bool {
		return t.Status == task.Running && t.PID == 0 && t.record.Run.InCommand() && time.Since(t.StartedAt).Abs() < startTimeout
	}
	if !starting() {
		return t
	}
	s.root.Dir(t.key).Runtime().Notify(ipc.Notification{})
	engine.PollUntil(startTimeout, func() bool {
		t = s.latest(t)
		return !starting()
	})
	return t
}
