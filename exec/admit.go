package exec

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// admitter is the transaction of one Submit.
type admitter struct {
	*change
	config task.Config
	env    []string
	spools map[*request.Input]*taskfs.Spool
	intent Intent

	entrants    []entrant
	environment int64 // its name, once stored
	relay       *ipc.RelayReader
}

type entrant struct {
	request  *request.Request
	record   *task.Record
	replayed bool
}

// admitAll enters every request, starts what can start, and only then applies the
// limits on what is left waiting. An error takes all of it back.
func (a *admitter) admitAll(c *change, requests []*request.Request) (err error) {
	a.change = c
	if c.queues, err = c.m.root.Queues(); err != nil {
		return err
	}
	knownQueues := len(c.queues)
	for _, r := range requests {
		e := entrant{request: r}
		if e.record, err = a.replay(r); err == nil {
			if e.replayed = e.record != nil; !e.replayed {
				e.record, err = a.admit(r)
			}
		}
		if err != nil {
			return r.Locate(err)
		}
		a.entrants = append(a.entrants, e)
	}
	if len(c.queues) > knownQueues {
		err = c.SetQueues(c.queues)
	}
	if err := cmp.Or(err, c.dispatch()); err != nil {
		return err
	}
	return a.vet()
}

// replay returns the task that answers a request, if there is one already.
func (a *admitter) replay(r *request.Request) (*task.Record, error) {
	if r.ID != "" {
		first, err := a.Load(a.m.key(r.ID))
		switch {
		case errors.Is(err, taskfs.ErrNoTask):
		case err != nil:
			return nil, err
		case r.Previous != nil:
			return first, checkSameResume(r, first)
		case difference(r, first) != "":
			return nil, fault.Refusedf("the id %s is taken by a task with %s: %s", r.ID, difference(r, first), sketch(first)).Hintf("choose another --id")
		default:
			return first, nil
		}
	}
	if err := a.checkChainIsIdle(r.Previous); err != nil || r.Name == "" {
		return nil, err
	}
	holder, err := a.m.newestNamed(&a.View, a.Load, r.Name)
	switch {
	case err != nil || holder == nil || !holder.Status.Active():
		return nil, err
	case difference(r, holder) != "" || r.Previous != nil:
		return nil, fault.Refusedf("the name %s is held by task %s, which is %s with %s: %s",
			textutil.Quote(r.Name), holder.ID, holder.Status, cmp.Or(difference(r, holder), "another conversation"), sketch(holder)).
			Hintf("stop it with: tasks cancel %s", holder.ID)
	}
	return holder, nil
}

func difference(r *request.Request, existing *task.Record) string {
	spec := r.Spec
	if spec.Cwd != existing.Cwd && request.SameDir(spec.Cwd, existing.Cwd) {
		spec.Cwd = existing.Cwd
	}
	return spec.Differs(&existing.Spec)
}

func sketch(record *task.Record) string {
	return fmt.Sprintf("%s (in %s)", textutil.Clip(task.CommandLine(record.Command), 100), record.Cwd)
}

func (a *admitter) admit(r *request.Request) (*task.Record, error) {
	queue := a.queues.Get(r.Queue)
	if err := cmp.Or(r.ReplayOnly, queue.CheckWeight(r.Queue, r.Weight)); err != nil {
		return nil, err
	}
	if r.Queue != task.DefaultQueue {
		a.queues[r.Queue] = queue
	}
	if a.environment == 0 {
		a.environment = a.StoreEnvironment(a.env)
	}
	record := task.NewRecord(a.m.Owner(), r.ID, r.Spec, a.now.Time)
	if r.ID == "" {
		record.ID, record.Generated = a.freshID(), true
	}
	record.Caller, record.Bind = task.Caller{Space: a.m.here, Umask: a.m.options.Umask, Environment: a.environment}, r.Bind
	if start := cmp.Or(r.At, a.now.Time.Add(time.Duration(r.Delay))); start.After(a.now.Time) {
		record.NotBefore = start
	}
	dependencies, err := a.link(r, record)
	if err != nil {
		return nil, err
	}
	a.Add(record)
	if err := cmp.Or(a.enqueue(record), a.supply(r, record)); err != nil {
		return nil, err
	}
	for _, dependency := range dependencies {
		if record.Status == task.Queued {
			err = cmp.Or(err, a.tell(record, dependency.ID, dependency.Status))
		}
	}
	return record, err
}

// freshID starts with a letter and holds a digit, so that no shell, spreadsheet or YAML
// file takes it for a number or a word.
func (a *admitter) freshID() string {
	for {
		id := fmt.Sprintf("%c%07x", 'a'+rand.N(6), rand.N(1<<28))
		if _, err := a.Load(a.m.key(id)); errors.Is(err, taskfs.ErrNoTask) && strings.ContainsAny(id, "0123456789") {
			return id
		} else if err != nil && !isUnreadable(err) {
			return id // the commit will meet the same trouble, and name it
		}
	}
}

// link ties a new task to its parent, its chain and its dependencies, which it returns.
func (a *admitter) link(r *request.Request, record *task.Record) (dependencies []*task.Record, err error) {
	if ref := cmp.Or(r.Parent, a.m.enclosing()); ref != "" && !r.NoParent {
		parent, err := a.m.resolve(&a.View, a.Load, ref)
		if err = cmp.Or(err, a.checkParent(parent)); err != nil {
			return nil, err
		}
		record.Parent, record.Depth = parent.ID, parent.Depth+1
	}
	if r.Previous != nil {
		a.continueChain(record, r.Previous)
	}
	for _, after := range r.After {
		dependency, err := a.m.resolve(&a.View, a.Load, after.ID)
		if err != nil {
			return nil, fmt.Errorf("dependency: %w", err)
		}
		record.After = append(record.After, task.Dependency{ID: dependency.ID, Any: after.Any})
		dependencies = append(dependencies, dependency)
	}
	return dependencies, nil
}

func (a *admitter) checkParent(parent *task.Record) error {
	if parent == nil {
		return nil
	}
	result, _ := a.m.root.Dir(parent.Key()).Result()
	switch {
	case parent.Stop != nil || result != nil && result.Stopped():
		return fault.Refusedf("the parent task %s is stopping or was stopped", parent.ID).Hintf("--no-parent makes a task that stands alone")
	case parent.Depth >= a.config.MaxDepth:
		return fault.Refusedf("a child of task %s would be %d deep, and max_depth is %d", parent.ID, parent.Depth+1, a.config.MaxDepth).
			Hintf("if this is no runaway recursion: tasks config max_depth %d", 2*a.config.MaxDepth)
	}
	return nil
}

// supply gives a new task its input, its first message and its relay.
func (a *admitter) supply(r *request.Request, record *task.Record) error {
	if r.Prompt != nil {
		a.SetPrompt(record, r.Prompt)
	} else if r.Input != nil {
		a.SetStdin(record, a.spools[r.Input])
	}
	if a.intent.Relay {
		a.relay = a.OpenRelay(record)
	}
	if r.Greeting == "" {
		return nil
	}
	return a.Send(record, &taskfs.Message{Text: textutil.Bytes(r.Greeting), SentAt: a.now.Time})
}

// vet refuses, now that it is known who starts, what may not start or may not wait.
func (a *admitter) vet() (err error) {
	records := make([]*task.Record, len(a.entrants))
	for i, e := range a.entrants {
		records[i] = e.record
		if e.record.Status == task.Running && !e.replayed {
			err = a.checkCommand(e.record)
		} else if e.record.Status == task.Queued && !e.replayed {
			err = a.checkWaiting(e)
		}
		if err != nil {
			return e.request.Locate(err)
		}
	}
	if !a.intent.Wait {
		return nil
	}
	return a.m.checkDeadlock(&a.View, a.Load, a.queues, records, false)
}

func (a *admitter) checkWaiting(e entrant) error {
	if e.request.NoQueue {
		o, err := a.m.outlook(&a.View, a.Load, a.queues)
		if err != nil {
			return err
		}
		return fault.Refusedf("the task cannot start now: it would wait for %s", o.explain(e.record)).Hintf("without --no-queue it waits")
	}
	if a.Queued() > a.config.MaxQueued {
		return fault.Refusedf("%d tasks would be queued, and max_queued is %d", a.Queued(), a.config.MaxQueued).
			Hintf("wait for some to finish, or raise it with: tasks config max_queued N")
	}
	return nil
}

func (a *admitter) checkCommand(record *task.Record) error {
	name := string(record.Command[0])
	err := findProgram(record, slices.Concat(a.env, textutil.Strings[string](record.Env), record.Run.SlotEnv))
	if err == nil {
		return nil
	}
	problem := fault.Errorf(fault.NoCommand, "%w", err)
	if strings.ContainsAny(name, " |&;<>$=") {
		return problem.Hintf("a shell line needs -c: tasks run -c %s", textutil.ShellLine([]string{strings.Join(textutil.Strings[string](record.Command), " ")}))
	}
	return problem
}
