package engine

import (
	"slices"
	"time"

	"tasks/exec/project"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Up is one transaction, so callers who race start each entry once, and one who is killed leaves
// nothing half done. The order of starting is in the tasks' dependencies, and a changed entry is
// queued behind the task that it replaces, as in a restart.

// Up gives each entry a task, unless it has one as it is defined now. Entries come after those
// that they need. stop is for the tasks that are replaced.
func (e *Engine) Up(caller Caller, entries []*project.Entry, stop StopOrder, intent Intent) (*Submission, error) {
	a, err := e.newAdmitter(caller, intent)
	if err != nil {
		return nil, err
	}
	u := &projectStarter{admitter: a, order: stop, entries: entries, tasks: map[string]*task.Record{}}
	requests := project.Requests(entries)
	if err := a.prepare(requests); err != nil {
		return nil, err
	}
	if err := a.storeInputs(requests); err != nil {
		return nil, err
	}
	return a.transact(u.bringAllUp)
}

// projectStarter is the transaction of one Up.
type projectStarter struct {
	*admitter
	order   StopOrder
	entries []*project.Entry
	ports   project.Ports
	active  []*task.Record          // of the project, before any change
	tasks   map[string]*task.Record // for each entry, its newest
}

func (u *projectStarter) bringAllUp() error {
	dir := u.entries[0].ProjectDir()
	u.active = u.Find.ActiveIn(u.caller.Owner, dir)
	u.ports = project.PortsOf(u.Find.Members(taskfs.ActiveInProjects()))
	for _, entry := range u.entries {
		newest, err := u.Find.newestNamed(u.caller.Owner, dir, entry.Name)
		if err != nil {
			return entry.Locate(err)
		}
		u.tasks[entry.Name] = newest
	}
	inUse := u.completedInUse()
	for _, entry := range u.entries {
		old := u.tasks[entry.Name]
		if isCurrent(old, entry) && (inUse[entry.Name] || u.isSound(old)) {
			u.enlist(&entry.Request, Admission{Record: old, Replayed: true})
			continue
		}
		if err := u.start(entry); err != nil {
			return entry.Locate(err)
		}
	}
	return nil
}

func isCurrent(record *task.Record, entry *project.Entry) bool {
	return record != nil && record.Project != nil && record.Project.Definition == entry.Project.Definition
}

// completedInUse finds the steps, such as a migration, that have been done for something that is
// still up. They are not run again until that has been taken down.
func (u *projectStarter) completedInUse() map[string]bool {
	inUse := map[string]bool{}
	for _, entry := range slices.Backward(u.entries) {
		record := u.tasks[entry.Name]
		if record == nil {
			continue
		}
		if u.completedBesideActive(record) {
			inUse[entry.Name] = true
		}
		if !record.Status.Active() && !inUse[entry.Name] {
			continue
		}
		for _, dependency := range entry.After {
			step := u.tasks[dependency.ID]
			if !dependency.Ready && step != nil && step.Status == task.Completed {
				inUse[dependency.ID] = true
			}
		}
	}
	return inUse
}

// completedBesideActive reports whether a task that is plainly no server has completed since the
// project came up.
func (u *projectStarter) completedBesideActive(record *task.Record) bool {
	return record.CompletedUnchecked() && !record.IsService() && upAtEndOf(record, u.active) != nil
}

// upAtEndOf returns one of a project's active tasks, if the project has been up since a task ended.
func upAtEndOf(record *task.Record, active []*task.Record) *task.Record {
	for _, other := range active {
		if !other.ProjectUpAt.After(record.FinishedAt) {
			return other
		}
	}
	return nil
}

// projectUpAt is since when the project of a new task has had an active task, through any restarts.
// It is the same for all the tasks of one admission.
func (a *admitter) projectUpAt(record *task.Record) time.Time {
	dir := record.ProjectDir()
	if since, known := a.projectsUpAt[dir]; known {
		return since
	}
	since := record.CreatedAt
	for _, other := range a.Find.ActiveIn(record.Owner, dir) {
		if other.ProjectUpAt.Before(since) {
			since = other.ProjectUpAt
		}
	}
	a.projectsUpAt[dir] = since
	return since
}

// keeperOfStep returns an active task for whose sake a project's completed step must be
// remembered, or nil. Without its record, the next Up would run the step again.
func (f Finder) keeperOfStep(record *task.Record) (*task.Record, error) {
	if record.Project == nil || record.Status != task.Completed || record.IsService() {
		return nil, nil
	}
	newest, err := f.newestNamed(record.Owner, record.ProjectDir(), record.Name)
	if newest == nil || newest.Seq != record.Seq {
		return nil, err
	}
	active := f.ActiveIn(record.Owner, record.ProjectDir())
	for _, other := range active {
		if slices.Contains(other.Project.Needs, record.Name) {
			return other, nil
		}
	}
	return upAtEndOf(record, active), nil
}

// isSound reports whether a task is up, or can be expected to come up.
func (u *projectStarter) isSound(record *task.Record) bool {
	if !record.Status.Active() || record.Stop != nil || record.BetweenAttempts() && record.KeepsFailing(1) {
		return false
	}
	needsStopped := func(dependency task.Dependency) bool {
		isIt := func(old *task.Record) bool { return old.ID == dependency.ID }
		return !dependency.Met && !record.Replaces(dependency.ID) && slices.ContainsFunc(u.submission.Stopped, isIt)
	}
	return !slices.ContainsFunc(record.After, needsStopped)
}

// start makes an entry's task, and stops those that it replaces.
func (u *projectStarter) start(entry *project.Entry) error {
	for i, dependency := range entry.After {
		entry.After[i].ID = u.tasks[dependency.ID].ID
	}
	var replaced []*task.Record
	var newest *task.Record
	for _, record := range u.active {
		if record.Name == entry.Name {
			replaced = append(replaced, record)
			newest = record
			entry.After = append(entry.After, task.Dependency{ID: record.ID, Any: true})
		}
	}
	if err := u.ports.Assign(entry, newest); err != nil {
		return err
	}
	record, dependencies, err := u.draft(&entry.Request)
	if err != nil {
		return err
	}
	if err := u.checkProgram(entry, record); err != nil {
		return err
	}
	admission := Admission{Record: record}
	if newest != nil {
		admission.Restarts = newest
		record.RestartOf = replaced[0].ID // only the oldest can be running, and any other waits for it
	}
	for _, old := range replaced {
		if err := checkReplaceable(old, record); err != nil {
			return err
		}
	}
	u.tasks[entry.Name] = record
	u.enlist(&entry.Request, admission)
	if err := u.enter(&entry.Request, record, dependencies); err != nil {
		return err
	}
	for _, old := range replaced {
		old.SetSuccessor(record)
		u.Save(old)
	}
	u.submission.Stopped = append(u.submission.Stopped, replaced...)
	return u.stop(u.order, replaced...)
}

// checkProgram looks for a program before a running task is stopped for its sake, unless a step
// that comes first may still build it.
func (u *projectStarter) checkProgram(entry *project.Entry, record *task.Record) error {
	mayBuild := func(dependency task.Dependency) bool {
		return !dependency.Ready && slices.ContainsFunc(entry.Project.Needs, func(name string) bool { return u.tasks[name].ID == dependency.ID })
	}
	if slices.ContainsFunc(entry.After, mayBuild) {
		return nil
	}
	return u.checkCommand(record, task.Grant{Placement: u.queues.Get(record.Queue).Placement})
}
