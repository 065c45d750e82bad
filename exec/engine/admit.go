package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"tasks/exec/backend/registry"
	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// admitter is the transaction of one Submit.
type admitter struct {
	*Tx
	caller   Caller
	intent   Intent
	requests []*request.Request
	config   task.Config
	env      []string
	spools   map[*request.Input]*taskfs.Spool

	environment int64 // the name of env, once it is stored
	submission  Submission
}

// admitAll enters every request, starts what can start, and only then applies the
// limits on what is left waiting. An error takes all of it back.
func (a *admitter) admitAll(tx *Tx) error {
	a.Tx = tx
	queues, err := tx.Queues()
	if err != nil {
		return err
	}
	knownQueues := len(queues)
	for _, r := range a.requests {
		admission, err := a.admit(r)
		if err != nil {
			return r.Locate(err)
		}
		a.submission.Admissions = append(a.submission.Admissions, admission)
	}
	if len(queues) > knownQueues {
		tx.SetQueues(queues)
	}
	if err := tx.Dispatch(); err != nil {
		return err
	}
	return a.checkAdmissions()
}

func (a *admitter) admit(r *request.Request) (Admission, error) {
	first, err := a.findReplay(r)
	if err != nil || first != nil {
		return Admission{Record: first, Replayed: true}, err
	}
	record, err := a.create(r)
	return Admission{Record: record}, err
}

// create adds a new task to its queue.
func (a *admitter) create(r *request.Request) (*task.Record, error) {
	if r.ReplayOnly != nil {
		return nil, r.ReplayOnly
	}
	queue := a.queues.Get(r.Queue)
	if err := queue.CheckWeight(r.Queue, r.Weight); err != nil {
		return nil, err
	}
	if r.Queue != task.DefaultQueue {
		a.queues[r.Queue] = queue
	}
	record := a.newRecord(r)
	if err := a.linkParent(r, record); err != nil {
		return nil, err
	}
	a.linkChain(r.Previous, record)
	dependencies, err := a.linkDependencies(r, record)
	if err != nil {
		return nil, err
	}
	a.Add(record)
	if err := a.saveWithEvent(record, task.EventQueued); err != nil {
		return nil, err
	}
	if err := a.supply(r, record); err != nil {
		return nil, err
	}
	for _, dependency := range dependencies {
		if err := a.meetDependency(record, dependency.ID, dependency.Status); err != nil {
			return nil, err
		}
	}
	return record, nil
}

func (a *admitter) newRecord(r *request.Request) *task.Record {
	if a.environment == 0 {
		a.environment = a.StoreEnvironment(a.env)
	}
	record := task.NewRecord(a.caller.Owner, r.ID, r.Spec, a.Now.Time)
	if r.ID == "" {
		record.ID = a.freshID()
		record.Generated = true
	}
	context, limits := proc.Context()
	record.Caller = task.Caller{Space: a.engine.here, Context: context, Limits: limits, Umask: a.caller.Umask, Environment: a.environment}
	record.Requires = append(record.Requires, task.FeatureContext)
	record.Bind = r.Bind
	if start := cmp.Or(r.At, a.Now.Time.Add(time.Duration(r.Delay))); start.After(a.Now.Time) {
		record.NotBefore = start
	}
	return record
}

// freshID starts with a letter and holds a digit, so that no shell, spreadsheet or YAML
// file takes it for a number or a word.
func (a *admitter) freshID() string {
	for {
		id := fmt.Sprintf("%c%07x", 'a'+rand.N(6), rand.N(1<<28))
		if !strings.ContainsAny(id, "0123456789") {
			continue
		}
		// If the disk cannot say, the commit meets the same trouble, and names it.
		if _, err := a.Load(task.KeyOf(a.caller.Owner, id)); err != nil && !errors.Is(err, taskfs.ErrDamaged) {
			return id
		}
	}
}

func (a *admitter) linkParent(r *request.Request, record *task.Record) error {
	ref := cmp.Or(r.Parent, a.caller.Enclosing)
	if ref == "" || r.NoParent {
		return nil
	}
	parent, err := a.Find.Resolve(a.caller.Owner, ref)
	if err != nil {
		return err
	}
	result, _ := a.engine.root.Dir(parent.Key()).Result() // an unreadable one shows no stop
	switch {
	case parent.Stop != nil || result != nil && result.Stopped():
		return fault.Refusedf("the parent task %s is stopping or was stopped", parent.ID).Hintf("--no-parent makes a task that stands alone")
	case parent.Depth >= a.config.MaxDepth:
		return fault.Refusedf("a child of task %s would be %d deep, and max_depth is %d", parent.ID, parent.Depth+1, a.config.MaxDepth).
			Hintf("if this is no runaway recursion: tasks config max_depth %d", 2*a.config.MaxDepth)
	}
	record.Parent = parent.ID
	record.Depth = parent.Depth + 1
	return nil
}

// linkChain makes record the continuation of previous, if there is one.
func (a *admitter) linkChain(previous, record *task.Record) {
	if previous == nil {
		return
	}
	record.ResumedFrom = previous.ID
	record.Chain = previous.ChainID()
	record.Worker.Conversation = previous.Worker.Conversation
	record.Worker.Totals = previous.Worker.Totals
	// If the task that held the scratch directory has been removed, this one starts another.
	if home, err := a.Load(previous.HomeKey()); err == nil && home.ChainID() == record.Chain {
		record.Home = home.ID
		record.Worker.Totals = home.Worker.Totals
	}
}

func (a *admitter) linkDependencies(r *request.Request, record *task.Record) (dependencies []*task.Record, err error) {
	for _, after := range r.After {
		dependency, err := a.Find.Resolve(a.caller.Owner, after.ID)
		if err != nil {
			return nil, fmt.Errorf("dependency: %w", err)
		}
		record.After = append(record.After, task.Dependency{ID: dependency.ID, Any: after.Any})
		dependencies = append(dependencies, dependency)
	}
	return dependencies, nil
}

// supply gives a new task its input, its first message and its relay.
func (a *admitter) supply(r *request.Request, record *task.Record) error {
	if r.Prompt != nil {
		a.SetPrompt(record, r.Prompt)
	} else if r.Input != nil {
		a.SetStdin(record, a.spools[r.Input])
	}
	if a.intent.Relay {
		a.submission.Relay = a.OpenRelay(record)
	}
	if r.Greeting == "" {
		return nil
	}
	return a.Send(record, &taskfs.Message{Text: textutil.Bytes(r.Greeting), SentAt: a.Now.Time})
}

// checkAdmissions refuses, now that it is known who starts, what may not start or may not wait.
func (a *admitter) checkAdmissions() error {
	records := make([]*task.Record, len(a.requests))
	for i, admission := range a.submission.Admissions {
		records[i] = admission.Record
		var err error
		switch {
		case admission.Replayed:
		case admission.Record.Status == task.Running:
			err = a.checkCommand(admission.Record)
		case admission.Record.Status == task.Queued:
			err = a.checkMayWait(a.requests[i], admission.Record)
		}
		if err == nil && !admission.Replayed {
			err = checkLauncherCanWork(admission.Record)
		}
		if err != nil {
			return a.requests[i].Locate(err)
		}
	}
	if !a.intent.Wait || a.caller.Enclosing == "" {
		return nil
	}
	explainer, err := a.explainer()
	if err != nil {
		return err
	}
	return explainer.CheckDeadlock(task.KeyOf(a.caller.Owner, a.caller.Enclosing), records, false)
}

func (a *admitter) checkMayWait(r *request.Request, record *task.Record) error {
	if r.NoQueue {
		explainer, err := a.explainer()
		if err != nil {
			return err
		}
		return fault.Refusedf("the task cannot start now: it would wait for %s", explainer.Explain(record)).Hintf("without --no-queue it waits")
	}
	if a.Queued() > a.config.MaxQueued {
		return fault.Refusedf("%d tasks would be queued, and max_queued is %d", a.Queued(), a.config.MaxQueued).
			Hintf("wait for some to finish, or raise it with: tasks config max_queued N")
	}
	return nil
}

// checkLauncherCanWork refuses a task whose launcher would keep its turn in the queue for ever.
func checkLauncherCanWork(record *task.Record) error {
	if record.NeedsLauncher() && !enoughForLauncher(record.Caller.Limits) {
		return fault.Refusedf("a task that is queued or has a hook needs a limit on open files of %d or more", minLauncherFiles).
			Hintf("raise ulimit -n, or lower it inside the command")
	}
	return nil
}

func (a *admitter) checkCommand(record *task.Record) error {
	env := slices.Concat(a.env, textutil.Strings[string](record.Env), record.Run.SlotEnv)
	err := registry.For(record.Run.Placement).CheckCommand(record, env)
	if err == nil {
		return nil
	}
	refusal := fault.Errorf(fault.NoCommand, "%w", err)
	if record.Agent.HasProfile() {
		return refusal.Hintf("install the agent's program, and put it on PATH")
	}
	if strings.ContainsAny(string(record.Command[0]), " |&;<>$=") {
		line := strings.Join(textutil.Strings[string](record.Command), " ")
		return refusal.Hintf("a shell line needs -c: tasks run -c %s", textutil.ShellLine([]string{line}))
	}
	return refusal
}
