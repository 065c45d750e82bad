package taskfs

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// View answers questions from the index. It reads each page once, so take a new
// one to see later changes. Its answers can be stale: load the record to be sure.
type View struct {
	root  *Root
	index *index.Index

	stops    *deferredStops // once read
	stopsErr error
}

// View starts reading the index, with no lock.
func (r *Root) View() *View { return &View{root: r, index: index.New(r.path, indexRules)} }

// Err is the first error met in reading the index, or the deferred stops.
func (v *View) Err() error { return cmp.Or(v.index.Err(), v.stopsErr) }

func bySeq(a, b Ref) int { return cmp.Compare(a.Seq, b.Seq) }

func (v *View) refs(set, page string) (refs []Ref) {
	lines := v.index.Lines(set, page)
	refs = make([]Ref, 0, len(lines))
	for _, line := range lines {
		if ref, _, ok := parseLine(line); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Oldest yields the members of the sets, merged, oldest first.
func (v *View) Oldest(sets ...Set) iter.Seq[Ref] { return v.merge(sets, false) }

// Newest yields the members of the sets, merged, newest first.
func (v *View) Newest(sets ...Set) iter.Seq[Ref] { return v.merge(sets, true) }

func (v *View) merge(sets []Set, backward bool) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		u := v.union(sets)
		pages := u.pages()
		if backward {
			slices.Reverse(pages)
		}
		for _, page := range pages {
			refs := v.unionRefs(u, page)
			if backward {
				slices.Reverse(refs)
			}
			for _, ref := range refs {
				if !yield(ref) {
					return
				}
			}
		}
	}
}

// Any reports whether a set has a member.
func (v *View) Any(set Set) bool {
	return slices.ContainsFunc(v.index.Pages(string(set)), func(page string) bool {
		return len(v.index.Newest(string(set), page, 1)) > 0
	})
}

// Owners lists the owners, as file names.
func (v *View) Owners() []string { return v.index.Subsets("all") }

// Running lists the running tasks of all owners, oldest first.
func (v *View) Running() []Running { return parseRunningLines(v.index.Lines(runningSet, runningPage)) }

// RunningAtOnce is View.Running for a caller who shows the tasks together: all ran at the same moment.
func (r *Root) RunningAtOnce() (running []Running, err error) {
	r.Journal().ReadBetweenCommits(func() {
		view := r.View()
		running = view.Running()
		err = view.Err()
	})
	return running, err
}

// RunsFirstRelease reports whether a task of the first release is running.
func (v *View) RunsFirstRelease() bool {
	return slices.ContainsFunc(v.Running(), Running.OfFirstRelease)
}

// LatelyRunning is Running for only the n that were last started or changed.
func (v *View) LatelyRunning(n int) []Running {
	return parseRunningLines(v.index.Newest(runningSet, runningPage, n))
}

// FindRunning returns one task's line of Running, without parsing the others.
func (v *View) FindRunning(key task.Key) (run Running, found bool) {
	for _, line := range v.index.Containing(runningSet, runningPage, " "+string(key)+" ") {
		if candidate, ok := parseRunning(line); ok && candidate.Key == key {
			run = candidate
			found = true
		}
	}
	return run, found
}

func parseRunningLines(lines []string) []Running {
	running := make([]Running, 0, len(lines))
	for _, line := range lines {
		if run, ok := parseRunning(line); ok {
			running = append(running, run)
		}
	}
	slices.SortStableFunc(running, func(a, b Running) int { return cmp.Compare(a.Seq, b.Seq) })
	// While a line is being replaced both are there, and the later one counts.
	kept := running[:0]
	for i, run := range running {
		if i+1 == len(running) || running[i+1].Key != run.Key {
			kept = append(kept, run)
		}
	}
	return kept
}

// Evict frees the slots of a task whose record is gone, unreadable or not running.
func (tx *Tx) Evict(run Running) {
	tx.index.Remove(index.Member{Set: runningSet, Page: runningPage, Line: run.line})
	tx.changes.Schedule = true
}

// Queued counts the queued tasks of the root.
func (v *View) Queued() int { return int(v.index.Count(queuedCounter)) }

// QueuedIn counts the queued tasks of one queue.
func (v *View) QueuedIn(queue string) int { return int(v.index.Count(queueCounter(queue))) }

// Active counts the active tasks of an owner, given as a file name.
func (v *View) Active(owner string) int { return int(v.index.Count(activeCounter(owner))) }

// Alarms yields the queued tasks that wait on a time, soonest first.
func (v *View) Alarms() iter.Seq2[time.Time, task.Key] {
	type alarm struct {
		Ref
		micros int64
	}
	return func(yield func(time.Time, task.Key) bool) {
		for _, page := range v.index.Pages(alarmSet) {
			var alarms []alarm
			for _, line := range v.index.Lines(alarmSet, page) {
				if ref, detail, ok := parseLine(line); ok {
					alarms = append(alarms, alarm{ref, number(detail)})
				}
			}
			slices.SortStableFunc(alarms, func(a, b alarm) int { return cmp.Compare(a.micros, b.micros) })
			for _, a := range alarms {
				if !yield(time.UnixMicro(a.micros), a.Key) {
					return
				}
			}
		}
	}
}

// BindingSets lists, for each process that queued tasks are tied to, the set of them.
func (v *View) BindingSets() (sets []Set) {
	for _, name := range v.index.Subsets(keyedDir + boundKind) {
		sets = append(sets, Set(keyedDir+boundKind+"/"+name))
	}
	return sets
}

// WaitingContexts lists the contexts that have tasks waiting for a launcher.
func (v *View) WaitingContexts() []task.ContextID {
	return textutil.Strings[task.ContextID](v.index.Subsets(keyedDir + contextKind))
}

// HasTimers reports whether any queued task waits on a time or a process.
func (v *View) HasTimers() bool {
	hasPages := func(set Set) bool { return len(v.index.Pages(string(set))) > 0 }
	return hasPages(alarmSet) || slices.ContainsFunc(v.BindingSets(), hasPages)
}

// Dispatched reports whether every task that can start has started: the last
// dispatch was complete, and config.json has not been edited since.
func (v *View) Dispatched() bool {
	return v.index.Count(stampCounter) == v.root.Settings().ConfigStamp() || v.Queued() == 0
}

// SetDispatched records whether a dispatch started all that it could. The ConfigStamp must be from
// before it read config.json, or an edit in between would pass for one that it had seen.
func (tx *Tx) SetDispatched(complete bool, stamp int64) {
	if !complete {
		stamp = -1
	}
	tx.index.SetCount(stampCounter, stamp)
}

// InOrder joins lists of tasks into one, oldest first and without repeats.
func InOrder(lists ...[]Ref) []Ref {
	refs := slices.Concat(lists...)
	slices.SortFunc(refs, bySeq)
	return slices.Compact(refs)
}

// Ref is a member of a set: a task that may be worth loading.
type Ref struct {
	Seq int64
	Key task.Key
}

// parseLine reads "SEQ KEY [DETAIL]".
func parseLine(line string) (ref Ref, detail string, ok bool) {
	seq, rest, _ := strings.Cut(line, " ")
	key, detail, _ := strings.Cut(rest, " ")
	ref.Key = task.Key(key)
	ref.Seq = number(seq)
	return ref, detail, ref.Seq > 0 && isKey(ref.Key)
}

func isKey(key task.Key) bool {
	owner, id := key.Split()
	return isPathElement(owner) && isPathElement(id)
}

func isPathElement(name string) bool {
	return name != "" && name[0] != '.' && !strings.Contains(name, "/")
}

// number reads a decimal field. A damaged one is 0, which is safe: the index only says where
// to look, and Check reports the damage.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
