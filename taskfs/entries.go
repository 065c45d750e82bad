package taskfs

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
)

// entries is one task's part in the index.
type entries struct {
	index.Entries
	claim     string         // of a running task, as its line spells it
	context   task.ContextID // if it needs a launcher
	hookIsDue bool
}

func (e *entries) add(set, page, line string) {
	e.Members = append(e.Members, index.Member{Set: set, Page: page, Line: line})
}

// Set is a list of tasks in order of admission.
type Set string

// AllOf is every task of an owner. To every Set, an owner is given as a task.FileName.
func AllOf(owner string) Set { return Set("all/" + owner) }

// WithStatus holds at least those of an owner's tasks that have the status, unless that is
// running. The set for completed is one of the later sets: see backfill.go.
func WithStatus(owner string, status task.Status) Set { return Set(string(status) + "/" + owner) }

// UnseenOf is an owner's tasks that are task.Record.Unseen.
func UnseenOf(owner string) Set { return Set("unseen/" + owner) }

// UnreportedOf is an owner's tasks that are task.Record.Unreported.
func UnreportedOf(owner string) Set { return Set("unreported/" + owner) }

// Named is an owner's tasks of one name.
func Named(owner, name string) Set { return keyed("name", owner+"/"+name) }

// Labelled is an owner's tasks with one label.
func Labelled(owner, key, value string) Set { return keyed("label", owner+"/"+key+"="+value) }

func inQueue(owner, queue string) Set { return keyed(queueKind, owner+"/"+queue) }

func inGroup(owner, group string) Set { return keyed(groupKind, owner+"/"+group) }

// ChildrenOf is a task's children.
func ChildrenOf(key task.Key) Set { return keyed(childrenKind, string(key)) }

// Needing is the active tasks that list a task among their task.Record.Needs.
func Needing(key task.Key) Set { return keyed("needing", string(key)) }

// UnstoppedOfRun is the active tasks with one token of task.FailFast, less those that are being stopped for good.
func UnstoppedOfRun(token string) Set { return keyed("run", token) }

// FailedOfRun is those with the token that task.Record.FailsItsRun.
func FailedOfRun(token string) Set { return keyed("failure", token) }

// WaitingIn is the tasks of a context that task.Record.NeedsLauncher.
func WaitingIn(id task.ContextID) Set { return keyed(contextKind, string(id)) }

// DueHooks is the finished tasks whose --on-finish has yet to start.
const DueHooks Set = "hooks"

// keyed sets are many and short-lived: their directories go with their last page.
func keyed(kind, key string) Set { return Set(keyedDir + kind + "/" + task.FileName(key)) }

// indexRules keeps the running set's page, which every start and end would otherwise make
// and remove.
var indexRules = index.Rules{
	KeepsPages:  func(set string) bool { return set == runningSet },
	DropsDir:    func(set string) bool { return strings.HasPrefix(set, keyedDir) },
	CountedFile: environmentCountedBy,
}

const (
	keyedDir     = "by-"
	runningSet   = "running" // one page, whose lines carry what admission needs
	runningPage  = "all"
	runnableKind = "ready"  // a set for each queue: the queued tasks that nothing but capacity holds back
	alarmSet     = "alarms" // paged by time
	boundKind    = "bound"  // a set for each process: the queued tasks tied to it
	contextKind  = "context"
	queueKind    = "queue"
	groupKind    = "group"

	childrenKind = "children"

	seqCounter     = "seq"
	indexedCounter = "indexed"
	queuedCounter  = "queued"
	stampCounter   = "dispatched"
	envCounter     = "env."

	pageBits      = 7 // a page spans 128 tasks
	alarmPageBits = 4 // or 16 seconds
)

func activeCounter(owner string) string { return "active." + owner }

func queueCounter(queue string) string { return "queue." + task.FileName(queue) }

func environmentCountedBy(counter string) (path string, ok bool) {
	name, ok := strings.CutPrefix(counter, envCounter)
	return envDir + "/" + name, ok
}

func pageName(n int64) string {
	digits := strconv.FormatInt(n, 10)
	return "0000000000"[min(len(digits), 10):] + digits
}

// placeOf is a task's page and line in a plain set.
func placeOf(ref Ref) (page, line string) {
	return pageName(ref.Seq >> pageBits), strconv.FormatInt(ref.Seq, 10) + " " + string(ref.Key)
}

// entriesOf is the whole definition of the index.
func entriesOf(r *task.Record) (e entries) {
	owner, _ := r.Key().Split()
	page, line := placeOf(Ref{r.Seq, r.Key()})
	join := func(when bool, set Set) {
		if when {
			e.add(string(set), page, line)
		}
	}
	e.Members = laterEntries(r)
	join(true, AllOf(owner))
	join(r.Status != task.Completed && r.Status != task.Running, WithStatus(owner, r.Status))
	join(r.Unseen(), UnseenOf(owner))
	join(r.Unreported(), UnreportedOf(owner))
	join(r.OnFinishIsDue, DueHooks)
	if r.NeedsLauncher() {
		join(true, WaitingIn(r.Caller.Context))
		e.context = r.Caller.Context
		e.hookIsDue = r.OnFinishIsDue
	}
	if r.FailsItsRun() {
		join(true, FailedOfRun(r.FailFast.Token))
	}
	if r.Name != "" {
		join(true, Named(owner, r.Name))
	}
	for _, set := range projectSets(owner, r) {
		join(true, set)
	}
	if r.Member != "" {
		e.add(string(membersOf(owner, r.Group)), memberPage(r.Member), line+" "+string(r.Member))
	}
	if r.Parent != "" {
		join(true, ChildrenOf(r.Sibling(r.Parent)))
	}
	for key, value := range r.Meta {
		join(true, Labelled(owner, key, value))
	}
	if r.HasEnvironment() {
		e.Counters = append(e.Counters, environmentCounter(r.Caller.Environment))
	}
	if !r.Status.Active() {
		return e
	}
	e.Counters = append(e.Counters, activeCounter(owner))
	if r.FailFast.Token != "" && !r.StoppedForGood() {
		join(true, UnstoppedOfRun(r.FailFast.Token))
	}
	for _, id := range r.Needs() {
		join(true, Needing(r.Sibling(id)))
	}
	if r.Status == task.Running {
		e.claim = formatClaim(r.Claim())
		overdue := strconv.FormatInt(int64(r.Overdue()), 10)
		e.add(runningSet, runningPage, line+" "+r.Run.Token+" "+overdue+" "+e.claim)
		return e
	}
	e.Counters = append(e.Counters, queuedCounter, queueCounter(r.Queue))
	if r.Runnable() {
		e.add(runnableKind+"/"+task.FileName(r.Queue), runnablePage(r, page), line)
	}
	if alarm := r.Alarm(); !alarm.IsZero() {
		e.add(alarmSet, pageName(alarm.Unix()>>alarmPageBits), line+" "+strconv.FormatInt(alarm.UnixMicro(), 10))
	}
	if r.Bind != nil {
		join(true, keyed(boundKind, fmt.Sprint(*r.Bind)))
	}
	return e
}

// runnablePage is PRIORITY.PAGE.LANE, so that names sort by rank. A lane is the tasks with one
// task.Demand: when its first cannot start, none of it can, and ten thousand tasks behind
// one lease cost one look.
func runnablePage(r *task.Record, page string) string {
	demand, kind := r.Demand(), "s"
	if demand.RidesOn != "" {
		kind = riderLane
	}
	return pageName(int64(task.MaxPriority-r.Priority)) + "." + page + "." + kind + strconv.FormatUint(demand.Lane(), 16)
}

const riderLane = "r"

// Running is a line of the running set: SEQ KEY TOKEN OVERDUE, and then the claim.
type Running struct {
	task.Claim
	Overdue task.Uptime
	Token   string // finds its processes if its record is lost
	line    string
}

// Ref is the task that runs.
func (r Running) Ref() Ref { return Ref{r.Seq, r.Key} }

// OfFirstRelease reports whether the task was submitted with the first release.
func (r Running) OfFirstRelease() bool { return !strings.HasPrefix(r.Token, task.ContextTokenPrefix) }

// formatClaim is PRIORITY QUEUE SLOTS RIDES-ON LEASES LEASES-EXPIRE.
func formatClaim(claim task.Claim) string {
	expiry := ""
	slots := make([]string, len(claim.Slots))
	for i, slot := range claim.Slots {
		slots[i] = strconv.Itoa(slot)
	}
	if !claim.LeasesExpire.IsZero() {
		expiry = strconv.FormatInt(claim.LeasesExpire.UnixMicro(), 10)
	}
	return strings.Join([]string{
		strconv.Itoa(claim.Priority), claim.Queue,
		strings.Join(slots, ","), string(claim.RidesOn), strings.Join(claim.Leases, ","), expiry,
	}, " ")
}

func parseRunning(line string) (Running, bool) {
	ref, detail, ok := parseLine(line)
	next := func() (field string) {
		field, detail, _ = strings.Cut(detail, " ")
		return field
	}
	isComma := func(r rune) bool { return r == ',' }
	run := Running{line: line, Token: next(), Overdue: task.Uptime(number(next()))}
	run.Key = ref.Key
	run.Seq = ref.Seq
	run.Priority = int(number(next()))
	run.Queue = next()
	for slot := range strings.FieldsFuncSeq(next(), isComma) {
		run.Slots = append(run.Slots, int(number(slot)))
	}
	run.RidesOn = task.Key(next())
	run.Leases = strings.FieldsFunc(next(), isComma)
	if expiry := next(); expiry != "" {
		run.LeasesExpire = time.UnixMicro(number(expiry)).UTC()
	}
	return run, ok
}
