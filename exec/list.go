package exec

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// DefaultLimit is how many tasks a list shows besides the running ones.
const DefaultLimit = 50

// Filter chooses the tasks of a list.
type Filter struct {
	Selector
	AllOwners bool
	Limit     int // units.Unset for no limit
	// InLine gives queued tasks their places, and lists those next in line before newer ones.
	InLine bool
}

// List is the JSON of ls.
type List struct {
	Tasks  []*Task `json:"tasks"`
	Total  int     `json:"total"`
	Active int     `json:"active"`
	More   bool    `json:"more"`
}

// ListService lists tasks, and reads what a listing shows of them.
type ListService struct{ *session }

// List returns every running task that passes the filter, and the newest others up to
// its limit, newest first.
func (s ListService) List(filter Filter) (*List, error) {
	match, err := s.prepare(filter.Selector)
	if err != nil {
		return nil, err
	}
	f := s.engine.Finder()
	owners := s.ownerNames(f, filter.AllOwners)
	l := &lister{session: s.session, match: match, limit: filter.Limit, list: List{Tasks: []*Task{}}, visited: map[task.Key]bool{}}
	for _, owner := range owners {
		l.list.Active += f.Active(owner)
	}
	for _, ref := range f.RunningOf(owners...) {
		l.visit(ref.Key)
	}
	var line waitingLine
	if filter.InLine {
		line = newWaitingLine(f, *match, owners)
	}
	for ref := range line.frontFirst(match.newest(f, owners), filter.Limit) {
		if l.list.More {
			break
		}
		l.visit(ref.Key)
	}
	for _, ref := range s.engine.Finder().RunningOf(owners...) { // those that left the queue meanwhile
		l.visit(ref.Key)
	}
	list := &l.list
	list.Tasks = s.detailed(list.Tasks, match, line)
	l.trim()
	slices.SortFunc(list.Tasks, func(a, b *Task) int { return OldestFirst(b, a) })
	list.Total = len(list.Tasks)
	list.Active = max(list.Active, countActive(list.Tasks))
	return list, f.Err()
}

// detailed adds what a list says of its tasks, and drops those that have ceased to match.
func (s ListService) detailed(tasks []*Task, match *matcher, line waitingLine) []*Task {
	s.refreshEnded(tasks)
	s.addDetails(tasks)
	// A task that was running may have finished by now.
	tasks = slices.DeleteFunc(tasks, func(t *Task) bool { return !match.matches(t.record) })
	s.addPorts(tasks)
	line.number(tasks)
	return tasks
}

// refreshEnded reads again the tasks that have stopped running since they were read. Otherwise a
// list could show one as running beside the task that took its slot.
func (s ListService) refreshEnded(tasks []*Task) {
	if !slices.ContainsFunc(tasks, func(t *Task) bool { return t.Status == task.Running }) {
		return
	}
	running, _ := s.root.RunningAtOnce() // whatever it misses is read again
	stillRuns := map[taskfs.Ref]bool{}
	for _, run := range running {
		stillRuns[run.Ref()] = true
	}
	for i, t := range tasks {
		if t.Status == task.Running && !stillRuns[t.ref()] {
			tasks[i] = s.latest(t)
		}
	}
}

// lister fills a List.
type lister struct {
	*session
	match   *matcher
	limit   int
	list    List
	visited map[task.Key]bool
	others  int // how many of the tasks are not running
}

func (l *lister) visit(key task.Key) {
	if l.visited[key] {
		return
	}
	l.visited[key] = true
	t, err := l.observe(key)
	if err != nil {
		l.engine.WarnUnlessRemoved(err)
		return
	}
	if t.unstored != nil { // the index still counts it
		l.list.Active--
	}
	if l.match.matches(t.record) {
		l.add(t)
	}
}

// add lists a task, unless that would pass the limit.
func (l *lister) add(t *Task) {
	switch {
	case t.Status == task.Running:
		l.list.Tasks = append(l.list.Tasks, t)
	case l.others == l.limit:
		l.list.More = true
	default:
		l.list.Tasks = append(l.list.Tasks, t)
		l.others++
	}
}

// trim keeps to the limit, now that some of the running tasks may have finished.
func (l *lister) trim() {
	tasks := l.list.Tasks
	l.list.Tasks = make([]*Task, 0, len(tasks))
	l.others = 0
	for _, t := range tasks {
		l.add(t)
	}
}

// countActive is a floor for a list's count, which is read before tasks that are admitted meanwhile.
func countActive(tasks []*Task) (n int) {
	for _, t := range tasks {
		if t.Status.Active() {
			n++
		}
	}
	return n
}

// Cached returns the running tasks and up to limit others, newest first, as their records
// have them. Unlike List it stores and signals nothing, so it may call a lost task running.
func (s ListService) Cached(statuses []task.Status, limit int) (tasks []*Task) {
	f := s.engine.Finder()
	match := newMatcher(Selector{Statuses: statuses})
	var others []taskfs.Ref
	for ref := range match.newest(f, []string{s.ownerName()}) {
		others = append(others, ref)
		if len(others) == limit {
			break
		}
	}
	records := f.Records(taskfs.InOrder(others, f.RunningOf(s.ownerName())))
	for _, record := range slices.Backward(records) {
		if match.matches(record) {
			tasks = append(tasks, s.asRecorded(record))
		}
	}
	return tasks
}
