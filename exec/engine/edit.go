package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// EditOrder is an edit, and the tasks that it is for.
type EditOrder struct {
	*request.Edit
	Keys   []task.Key
	Files  request.Files
	DryRun bool
}

// errStale takes back an edit that was worked out from a task which another has since edited.
var errStale = errors.New("the task has changed")

// Edit changes queued tasks in one transaction. If some are refused, the others are still
// changed, and both they and the errors come back.
func (e *Engine) Edit(caller Caller, order EditOrder) ([]*task.Record, error) {
	order.Files = order.Files.Rereadable() // for each task, and each try
	for {
		edited, err := e.tryEdit(caller, order)
		if !errors.Is(err, errStale) {
			return edited, err
		}
	}
}

func (e *Engine) tryEdit(caller Caller, order EditOrder) ([]*task.Record, error) {
	a, err := e.newAdmitter(caller, Intent{})
	if err != nil {
		return nil, err
	}
	ed := &editor{admitter: a, order: order}
	if err := ed.reviseAll(); err != nil {
		return nil, err
	}
	if len(ed.revisions) > 0 {
		err = e.Transact(ed.editAll)
	}
	if err != nil && !errors.Is(err, errDryRun) {
		return nil, err
	}
	for _, note := range ed.notes {
		e.Warn(note)
	}
	return ed.edited, errors.Join(ed.refusals...)
}

// editor is one try at an Edit.
type editor struct {
	*admitter
	order     EditOrder
	revisions []revision
	edited    []*task.Record
	notes     []error
	refusals  []error
}

// revision is a task as it was read before the lock was taken, and what the edit makes of that.
type revision struct {
	seen *task.Record
	*request.Edited
}

func (ed *editor) refuse(key task.Key, err error) {
	if _, id := key.Split(); len(ed.order.Keys) > 1 && !errors.Is(err, errNotQueued) {
		err = fmt.Errorf("cannot edit %s: %w", id, err)
	}
	ed.refusals = append(ed.refusals, err)
}

func (ed *editor) reviseAll() error {
	bulk := 0
	for _, key := range ed.order.Keys {
		rev, err := ed.revise(key)
		if err != nil {
			ed.refuse(key, err)
			continue
		}
		bulk += len(rev.NewInput)
		if bulk > task.MaxBatchBulk {
			return fault.Invalidf("the tasks' new inputs hold more than %s together", units.Size(task.MaxBatchBulk)).Hintf("edit fewer at a time")
		}
		ed.revisions = append(ed.revisions, rev)
	}
	return nil
}

func (ed *editor) revise(key task.Key) (revision, error) {
	e := ed.engine
	record, err := e.root.Load(key)
	if err != nil {
		return revision{}, err
	}
	if err := checkEditable(record); err != nil {
		return revision{}, err
	}
	stored, err := e.StoredInput(record)
	if err != nil {
		return revision{}, err
	}
	env, _ := e.root.Environment(record) // if it is gone, the task has ended, or will fail as it starts
	preparer := request.NewPreparer(ed.config, env, func(string) bool { return false })
	edited, err := preparer.Apply(ed.order.Edit, record, stored, ed.order.Files)
	if ed.order.SetsCommand() || ed.order.SetsHook() {
		ed.notes = append(ed.notes, preparer.Notes()...)
	}
	return revision{record, edited}, err
}

var errNotQueued = errors.New("only a queued task can be edited")

func checkEditable(record *task.Record) error {
	if record.Status != task.Queued {
		return fault.Refusedf("task %s is %s, and %w", record.ID, record.Status, errNotQueued)
	}
	return nil
}

func (ed *editor) editAll(tx *Tx) error {
	ed.Tx = tx
	var applied []revision
	for _, rev := range ed.revisions {
		record, err := ed.edit(rev)
		if errors.Is(err, errStale) || err != nil && fault.CodeOf(err) == fault.Storage {
			return err
		}
		if err != nil {
			ed.refuse(rev.seen.Key(), err)
			continue
		}
		ed.edited = append(ed.edited, record)
		applied = append(applied, rev)
	}
	if ed.order.DryRun {
		return errDryRun
	}
	if err := tx.Dispatch(); err != nil {
		return err
	}
	for i, record := range ed.edited {
		if err := ed.checkOutcome(record, applied[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkOutcome refuses, as run would, a new command that starts now and does not exist.
func (ed *editor) checkOutcome(record *task.Record, rev revision) error {
	switch {
	case record.Status == task.Running && ed.order.SetsCommand():
		return ed.checkCommand(record, record.Run.Grant)
	case record.Status == task.Queued && rev.NoQueue:
		return ed.errWouldWait(record)
	}
	return nil
}

// edit checks a copy of the record, so that a refusal changes nothing.
func (ed *editor) edit(rev revision) (*task.Record, error) {
	record, err := ed.Find.Resolve(rev.seen.Owner, rev.seen.ID)
	if err != nil {
		return nil, err
	}
	if err := checkEditable(record); err != nil {
		return nil, err
	}
	if record.Seq != rev.seen.Seq || !reflect.DeepEqual(record.Spec, rev.seen.Spec) || !sameDependencies(record, rev.seen) {
		return nil, errStale
	}
	next := *record
	next.Respecify(rev.Spec)
	if err := ed.checkSpec(&next, record, rev); err != nil {
		return nil, err
	}
	if err := ed.editTimes(&next, rev); err != nil {
		return nil, err
	}
	if err := ed.editParentAndBinding(&next, rev); err != nil {
		return nil, err
	}
	dependencies, err := ed.editDependencies(&next, rev)
	if err != nil {
		return nil, err
	}
	*record = next
	return record, ed.store(record, rev, dependencies)
}

func sameDependencies(a, b *task.Record) bool {
	return slices.EqualFunc(a.After, b.After, func(x, y task.Dependency) bool { return x.For(x.ID) == y.For(y.ID) })
}

func (ed *editor) store(record *task.Record, rev revision, dependencies []*task.Record) error {
	if err := ed.ensureQueue(&record.Spec); err != nil {
		return err
	}
	if inherited, err := ed.inherited(record); err == nil { // else it fails as it starts, and runs no program
		record.Programs = ed.programs.find(record, inherited)
	}
	if rev.NewInput != nil {
		ed.Stdin().SetPrompt(record, rev.NewInput)
	}
	ed.Save(record)
	return ed.meetDependencies(record, dependencies)
}

func (ed *editor) checkSpec(next, record *task.Record, rev revision) error {
	if err := ed.checkFits(&next.Spec); err != nil {
		return err
	}
	own := ed.engine.Contexts.own()
	runsOther := next.Differs(&record.Spec) != "" || next.OnFinish != record.OnFinish || rev.NewInput != nil
	if runsOther && own.Confined() && !own.ConfinedAs(record.Caller.Context) {
		return fault.Refusedf("task %s runs outside this sandbox, so what it runs cannot be changed from here", record.ID).Hintf("cancel it, and run another")
	}
	if next.Name == "" || next.Name == record.Name {
		return nil
	}
	// A name stands for the newest task that has it, which must therefore be the active one.
	holder, err := ed.Find.nameHolder(record.Owner, record.ProjectDir(), next.Name)
	if err == nil && holder == nil {
		holder, err = ed.Find.newestNamed(record.Owner, record.ProjectDir(), next.Name)
	}
	if err == nil && holder != nil && (holder.Status.Active() || holder.Seq > record.Seq) {
		return fault.Refusedf("the name %s stands for task %s, which is %s", textutil.Quote(next.Name), holder.ID, holder.Status).Hintf("choose another")
	}
	return err
}

func (ed *editor) editTimes(next *task.Record, rev revision) error {
	if ed.order.SetsStartTime() || ed.order.SetsHold() && (rev.Hold || next.OnHold()) {
		setStartTime(next, &rev.Request, ed.Now.Time)
	}
	expiry := next.QueueExpiry()
	retimed := ed.order.SetsStartTime() || ed.order.SetsQueueTimeout()
	if expiry.IsZero() || !retimed {
		return nil
	}
	if !expiry.After(ed.Now.Time) || !next.OnHold() && !expiry.After(next.NotBefore) {
		waited := units.Duration(ed.Now.Time.Sub(next.CreatedAt).Round(time.Second))
		return fault.Invalidf("the task could never start: its --queue-timeout would pass first").
			Hintf("that counts from its submission, %s ago, so make it longer", waited)
	}
	return nil
}

func (ed *editor) editParentAndBinding(next *task.Record, rev revision) error {
	if rev.Bind != nil {
		next.Bind = rev.Bind
	}
	if rev.Parent == "" && !rev.NoParent {
		return nil
	}
	if len(ed.Find.Children(next.Key())) > 0 { // their depths would be wrong
		return fault.Refusedf("task %s has children, so it must keep its parent", next.ID)
	}
	next.Parent = ""
	next.Depth = 1
	if err := ed.linkParent(&rev.Request, next); err != nil || next.Parent == "" {
		return err
	}
	parent, err := ed.Load(next.Sibling(next.Parent))
	if err == nil && parent.Seq >= next.Seq {
		return fault.Refusedf("task %s cannot be the parent of task %s: a parent must be older than its child", parent.ID, next.ID)
	}
	return err
}

// editDependencies links the task's dependencies anew, if the edit names any, and refuses a cycle.
func (ed *editor) editDependencies(next *task.Record, rev revision) ([]*task.Record, error) {
	if !ed.order.SetsDependencies() {
		return nil, nil
	}
	next.After = nil
	dependencies, err := ed.linkDependencies(&rev.Request, next)
	if err != nil {
		return nil, err
	}
	for _, dependency := range dependencies {
		if ed.wouldLoop(next, dependency) {
			return nil, fault.Invalidf("task %s cannot come after task %s: that would be a cycle", next.ID, dependency.ID)
		}
	}
	// The successor of a task that is still stopping must not run beside it.
	for _, after := range rev.seen.After {
		if next.Replaces(after.ID) && !after.Met && !slices.Contains(next.After, after) {
			next.AddDependency(after)
			dependencies = append(dependencies, ed.Find.RecordsOf([]task.Key{next.Sibling(after.ID)})...)
		}
	}
	return dependencies, nil
}
