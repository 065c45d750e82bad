package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tasks/exec/engine"
	"tasks/exec/project"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// ProjectService brings a project's tasks up and down.
type ProjectService struct{ *session }

// Up gives each entry a task, unless it has one as it is defined now, and waits for none.
func (s ProjectService) Up(entries []*project.Entry) (*Submission, error) {
	made, err := s.engine.Up(s.caller(), entries, s.replacementOrder(), Intent{})
	if err != nil {
		return nil, err
	}
	return s.submissionOf(made), nil
}

// Undefined lists the active tasks that came from a file which no longer has their names.
func (s ProjectService) Undefined(file project.File, names []string) []*Task {
	return s.allAsRecorded(slices.DeleteFunc(s.activeOf(s.engine.Finder(), file), func(record *task.Record) bool {
		return slices.Contains(names, record.Name)
	}))
}

// activeOf lists the tasks from a file or, if it has no name, from any file of its directory.
func (s ProjectService) activeOf(f engine.Finder, file project.File) []*task.Record {
	return slices.DeleteFunc(f.ActiveIn(s.options.Owner, file.Dir), func(record *task.Record) bool {
		return file.Name != "" && string(record.Project.File) != file.Name
	})
}

// DownOptions says which of a project's tasks to stop.
type DownOptions struct {
	File    string // as the caller gave it, or empty for the project around the caller
	Names   []string
	Grace   units.Duration
	DryRun  bool
	Stopped func(*Task) // is shown each task when it has gone
}

// Down stops a project's tasks one at a time, each before those that it needs. It does not read
// the project's file, which may be broken or gone.
func (s ProjectService) Down(ctx context.Context, options DownOptions) (*Cancellation, error) {
	done := &Cancellation{CancelledIDs: []string{}, DryRun: options.DryRun}
	file, err := s.locate(options.File)
	if err != nil {
		return done, err
	}
	f := s.engine.Finder()
	if err := s.checkStarted(f, file, options.Names); err != nil {
		return done, err
	}
	records := project.StopOrder(s.activeOf(f, file), options.Names)
	problems := []error{f.Err()}
	for _, record := range records {
		one, err := s.cancel(ctx, task.OriginTargeted, CancelOptions{Grace: options.Grace, DryRun: options.DryRun}, activeAmong([]taskfs.Ref{taskfs.RefOf(record)}))
		problems = append(problems, err)
		done.add(one)
		if one.Cancelled && err == nil {
			options.Stopped(s.asRecorded(record))
		}
	}
	return done, errors.Join(problems...)
}

// locate takes a directory with active tasks for a project, even if it has no file of a usual name.
func (s ProjectService) locate(given string) (project.File, error) {
	if given != "" {
		return project.Locate(given)
	}
	f := s.engine.Finder()
	for _, dir := range project.AroundCaller() {
		if _, found := project.In(dir); found || len(f.ActiveIn(s.options.Owner, dir)) > 0 {
			return project.File{Dir: dir}, nil
		}
	}
	return project.File{}, cmp.Or(f.Err(), project.ErrNoProject())
}

// checkStarted refuses a name that was never up in a project, and so is likely to be mistyped.
func (s ProjectService) checkStarted(f engine.Finder, file project.File, names []string) error {
	for _, name := range names {
		if !f.Any(taskfs.NamedInProject(s.ownerName(), file.Dir, name)) {
			return fault.Errorf(fault.Unknown, "unknown task %s: up has not started one in %s", textutil.Quote(name), textutil.Quote(file.Dir))
		}
	}
	return nil
}

// add counts in what a later request did.
func (c *Cancellation) add(later *Cancellation) {
	c.CancelledIDs = append(c.CancelledIDs, later.CancelledIDs...)
	c.CancelledCount += later.CancelledCount
	c.Cancelled = c.Cancelled || later.Cancelled
	if later.PersistenceWarning == nil {
		return
	}
	for _, failure := range later.PersistenceWarning.Failures {
		c.warn(failure.ID, errors.New(failure.Error))
	}
}

// AssignedPort is the $PORT that up gave the task, or 0.
func (t *Task) AssignedPort() int {
	if t.record.Project == nil {
		return 0
	}
	return t.record.Project.Port
}
