package engine

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// admitter is the transaction of one Submit, Restart or Edit.
type admitter struct {
	*Tx         // nil until the lock is held
	engine      *Engine
	caller      Caller
	intent      Intent
	config      task.Config
	env         []string
	preparer    *request.Preparer
	spools      spools
	search      *standbySearch // for a supervisor to take the first task
	beforeAdmit sync.WaitGroup // the call of intent.BeforeAdmit

	environment  int64              // the name of env, once it is stored
	stored       map[int64][]string // the environments of earlier tasks, once read
	programs     programCache
	projectsUpAt map[string]time.Time // by directory, once worked out

	large      *request.Batch // if the requests are to be staged
	staged     bool           // and they were
	submission Submission
}

// reset forgets an admission that was taken back.
func (a *admitter) reset() {
	a.environment = 0
	clear(a.projectsUpAt)
	a.submission = Submission{}
}

// admitAll adds the tasks, starts what can start, and only then applies the
// limits on what is left waiting. An error takes all of it back.
func (a *admitter) admitAll(tx *Tx, addTasks func() error) error {
	defer a.beforeAdmit.Wait()
	a.Tx = tx
	if _, err := tx.Queues(); err != nil { // while they cannot be read, nothing is admitted
		return err
	}
	if err := addTasks(); err != nil {
		return err
	}
	tx.suspect(a.intent.FailFast)
	return a.dispatchAndCheck()
}

func (a *admitter) dispatchAndCheck() error {
	if err := a.Dispatch(); err != nil {
		return err
	}
	return a.checkAdmissions()
}

// admit answers a request with the task that it replays, or a new one.
func (a *admitter) admit(r *request.Request) error {
	if err := a.resizeGroupQueue(r); err != nil {
		return err
	}
	first, err := a.findReplay(r)
	if err != nil {
		return err
	}
	if first != nil {
		resumed := resumes(r, first)
		if resumed && a.large == nil { // it follows the run that resumes it; a staged batch changes no other task
			a.setFailFast(first, a.intent.FailFast)
		}
		a.enlist(r, Admission{Record: first, Replayed: true, Resumed: resumed})
		return nil
	}
	record, dependencies, err := a.draft(r)
	if err != nil {
		return err
	}
	record.RestartOf = newestTry(r.Supersedes)
	a.enlist(r, Admission{Record: record, supersedes: r.Supersedes})
	return a.enter(r, record, dependencies)
}

func (a *admitter) enlist(r *request.Request, admission Admission) {
	admission.ID = admission.Record.ID
	admission.request = r
	a.submission.Admissions = append(a.submission.Admissions, admission)
}

// draft makes a request's record, or refuses it, and changes nothing.
func (a *admitter) draft(r *request.Request) (record *task.Record, dependencies []*task.Record, err error) {
	if r.ReplayOnly != nil {
		return nil, nil, r.ReplayOnly
	}
	if err := a.checkFits(&r.Spec); err != nil {
		return nil, nil, err
	}
	record = a.newRecord(r)
	if record.Project != nil {
		record.ProjectUpAt = a.projectUpAt(record)
	}
	if err := a.linkParent(r, record); err != nil {
		return nil, nil, err
	}
	if err := a.linkChain(r.Previous, record); err != nil {
		return nil, nil, err
	}
	dependencies, err = a.linkDependencies(r, record)
	return record, dependencies, err
}

// enter adds a drafted task to its queue. Unless it names an environment, it gets the caller's.
func (a *admitter) enter(r *request.Request, record *task.Record, dependencies []*task.Record) error {
	if err := a.ensureQueue(&r.Spec); err != nil {
		return err
	}
	if a.environment == 0 { // it is named after the first task, whether that uses it or not
		a.environment = a.StoreEnvironment(a.env)
	}
	record.Caller.Environment = cmp.Or(record.Caller.Environment, a.environment)
	inherited, err := a.inherited(record)
	if err != nil {
		return err
	}
	record.Programs = a.programs.find(record, inherited)
	a.Add(record)
	if err := a.Events().LogAdmission(record); err != nil {
		return err
	}
	if err := a.supply(r, record); err != nil {
		return err
	}
	return a.meetDependencies(record, dependencies)
}

// inherited is the environment of a task: the caller's, unless it names another.
func (a *admitter) inherited(record *task.Record) (env []string, err error) {
	name := record.Caller.Environment
	if name == 0 || name == a.environment {
		return a.env, nil
	}
	if a.stored[name] == nil {
		a.stored[name], err = a.engine.root.Environment(record)
	}
	return a.stored[name], err
}

func (a *admitter) newRecord(r *request.Request) *task.Record {
	record := task.NewRecord(a.caller.Owner, r.ID, r.Spec, a.Now.Time)
	if r.ID == "" {
		record.ID = a.freshID()
		record.Generated = true
	}
	context, limits := proc.Context()
	record.Caller = task.Caller{Space: a.engine.here, Context: context, Limits: limits, Umask: a.caller.Umask}
	record.Requires = append(record.Requires, task.FeatureContext)
	record.Bind = r.Bind
	record.FailFast = a.intent.FailFast
	setStartTime(record, r, a.Now.Time)
	return record
}

func setStartTime(record *task.Record, r *request.Request, now time.Time) {
	start := cmp.Or(r.At, now.Add(time.Duration(r.Delay)))
	switch {
	case r.Hold:
		record.Hold()
	case start.After(now):
		record.NotBefore = start
	default:
		record.Release()
	}
}

// freshID starts with a letter and holds a digit, so that no shell, spreadsheet or YAML
// file takes it for a number or a word.
func (a *admitter) freshID() string {
	for {
		id := fmt.Sprintf("%c%07x", 'a'+rand.N(6), rand.N(1<<28))
		// If the disk cannot say, the commit meets the same trouble, and names it.
		if strings.ContainsAny(id, "0123456789") && !a.Taken(task.KeyOf(a.caller.Owner, id)) {
			return id
		}
	}
}

// resolve is Finder.Resolve, but that @ and @N count back through the earlier requests: the task
// of one that was replayed is not the newest.
func (a *admitter) resolve(ref string) (*task.Record, error) {
	earlier := a.submission.Admissions
	n, isPlace := placeFromEnd(ref)
	if !isPlace || n > uint64(len(earlier)) {
		return a.Find.Resolve(a.caller.Owner, ref)
	}
	if named, err := a.Find.byName(a.caller.Owner, ref); named != nil || err != nil {
		return named, err
	}
	return a.Find.Resolve(a.caller.Owner, earlier[len(earlier)-int(n)].ID)
}

func (a *admitter) linkParent(r *request.Request, record *task.Record) error {
	ref := cmp.Or(r.Parent, a.caller.Enclosing)
	if ref == "" || r.NoParent {
		return nil
	}
	parent, err := a.resolve(ref)
	if err != nil {
		return err
	}
	switch {
	case a.wasStopped(parent):
		return fault.Refusedf("the parent task %s is stopping or was stopped", parent.ID).Hintf("--no-parent makes a task that stands alone")
	case parent.Depth >= a.config.MaxDepth:
		return fault.Refusedf("a child of task %s would be %d deep, and max_depth is %d", parent.ID, parent.Depth+1, a.config.MaxDepth).
			Hintf("if this is no runaway recursion: tasks config max_depth %d", 2*a.config.MaxDepth)
	}
	record.Parent = parent.ID
	record.Depth = parent.Depth + 1
	return nil
}

// wasStopped reports whether a task is stopping, was stopped or was lost.
func (a *admitter) wasStopped(record *task.Record) bool {
	result, _ := a.engine.root.Dir(record.Key()).Result() // an unreadable one shows no stop
	return record.Stop != nil || result != nil && result.Stopped()
}

// linkChain makes record the continuation of previous, if there is one.
func (a *admitter) linkChain(previous, record *task.Record) error {
	if previous == nil {
		return nil
	}
	record.ResumedFrom = previous.ID
	record.Chain = previous.ChainID()
	record.Worker.Conversation = previous.Worker.Conversation
	record.Worker.Totals = previous.Worker.Totals
	home, err := a.Load(previous.HomeKey())
	if isUnreadable(err) { // the task that held the scratch directory has gone, so this one starts another
		return nil
	}
	if err != nil {
		return err
	}
	if home.ChainID() == record.Chain {
		record.Home = home.ID
		record.Worker.Totals = home.Worker.Totals
	}
	return nil
}

func (a *admitter) linkDependencies(r *request.Request, record *task.Record) (dependencies []*task.Record, err error) {
	for _, after := range r.After {
		dependency, err := a.resolve(after.ID)
		if err != nil {
			return nil, fmt.Errorf("dependency: %w", err)
		}
		record.AddDependency(after.For(dependency.ID))
		dependencies = append(dependencies, dependency)
	}
	return dependencies, nil
}

// supply gives a new task its input, its first message and its relay.
func (a *admitter) supply(r *request.Request, record *task.Record) error {
	if r.Prompt != nil {
		a.Stdin().SetPrompt(record, r.Prompt)
	} else if r.Input != nil {
		a.Stdin().Set(record, a.spools[r.Input])
	}
	if a.intent.Relay {
		a.submission.Relay = a.Runtime().OpenRelay(record)
	}
	if a.intent.Attach {
		a.Runtime().AnnounceAttach(record)
	}
	if r.Greeting == "" {
		return nil
	}
	return a.Inbox().Send(record, &taskfs.Message{Text: textutil.Bytes(r.Greeting), SentAt: a.Now.Time})
}
