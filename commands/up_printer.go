package commands

import (
	"sync"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// upPrinter tells how a project's tasks come up and, under --follow, prints their output.
// A goroutine does each, so they take turns.
type upPrinter struct {
	*printer
	printing sync.Mutex
	lines    *render.Prefixed
	cameUp   map[string]bool // by name
}

func newUpPrinter(base *printer) *upPrinter {
	return &upPrinter{printer: base, cameUp: map[string]bool{}}
}

func (p *upPrinter) noteUp(a exec.Admission) {
	p.printing.Lock()
	p.cameUp[a.Name] = true
	p.printing.Unlock()
	if !p.structured() {
		p.noteAside(render.CameUp(a))
	}
}

func (p *upPrinter) noteBlocked(t *exec.Task, queueIsFull bool) {
	remedy := ""
	if queueIsFull {
		remedy = "; a service keeps its slot, so make room with: tasks queue set " + textutil.ShellLine([]string{t.Queue}) + " --slots N"
	}
	p.noteAside(t.Name + " waits for " + render.WaitingFor(t) + remedy)
}

func (p *upPrinter) followers(submission *exec.Submission) (followers []exec.Follower) {
	prefixed := render.Prefixes(p.out, p.screen(), submission.Tasks(), true)
	for i, a := range submission.Admissions {
		query := output.NewQuery()
		query.Follows = true
		if a.Admission == exec.Replayed {
			query.Tail = lastLines
		}
		excerpts := newExcerptPrinter(p.printer, prefixed[i], p.fitQuery(query))
		excerpts.endsLine = true
		follower := excerpts.follower(a.Task)
		follower.Visit = func(e *exec.Excerpt) error {
			p.printing.Lock()
			defer p.printing.Unlock()
			return excerpts.print(e)
		}
		follower.Looked = p.noteEndings(a.Task)
		follower.Restarted = func(next *exec.Task) {
			p.printing.Lock()
			defer p.printing.Unlock()
			excerpts.restart(next)
		}
		p.lines = prefixed[i]
		follower.OfSet = true
		followers = append(followers, follower)
	}
	return followers
}

// noteEndings returns what tells of each attempt that ends from now on, and of a task that has
// come up and then ended badly with nothing in its place.
func (p *upPrinter) noteEndings(first *exec.Task) func(*exec.Task) {
	var noted time.Time
	if first.LastAttempt != nil {
		noted = first.LastAttempt.EndedAt
	}
	return func(t *exec.Task) {
		if last := t.LastAttempt; last != nil && last.EndedAt.After(noted) {
			noted = last.EndedAt
			p.noteAside(render.AttemptEnded(t))
		}
		if t.Result != nil && t.RestartedAs == "" && t.Status != task.Completed && p.hasComeUp(t) {
			p.noteAside(t.Name + " is down: task " + t.ID + " " + render.Outcome(t))
		}
	}
}

func (p *upPrinter) hasComeUp(t *exec.Task) bool {
	p.printing.Lock()
	defer p.printing.Unlock()
	return p.cameUp[t.Name]
}

// noteAside gives a note a line of its own, even in the middle of a task's progress bar.
func (p *upPrinter) noteAside(text string) {
	p.printing.Lock()
	defer p.printing.Unlock()
	p.yieldLine()
	p.note("%s", text)
}

func (p *upPrinter) yieldLine() {
	if p.lines != nil && p.lines.YieldLine() == nil {
		_ = p.out.Flush() // the buffer keeps an error for exit to report
	}
}
