package exec

import (
	"fmt"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Attention is a running agent that can do nothing more until its caller acts, cut down to fit a
// model's context.
type Attention struct {
	ID       string         `json:"task_id"`
	Name     string         `json:"name,omitempty"`
	About    string         `json:"task"`
	Activity *task.Activity `json:"activity"` // of the kind approval or idle
	Approval *task.Approval `json:"approval,omitempty"`

	key    task.Key
	reason string // as task.Record.Attention gives it
}

func newAttention(t *Task) Attention {
	a := Attention{
		ID: t.ID, Name: t.Name, About: textutil.Clip(t.Title(), updateTextLength), Activity: t.Activity,
		key: t.key, reason: t.record.Attention(),
	}
	if t.Approval != nil {
		short := *t.Approval
		short.Title = textutil.Clip(short.Title, updateTextLength)
		a.Approval = &short
	}
	return a
}

// needsReporting reports whether the task wants attention for a reason that updates has not told of.
func needsReporting(record *task.Record) bool {
	reason := record.Attention()
	return record.Agent != nil && reason != "" && reason != record.ReportedAttention
}

// attentionList is the attention of one report. Its tasks are reserved until it is released, so
// that no other caller reports them too.
type attentionList struct {
	*session
	peek     bool
	most     int
	items    []Attention
	releases []func()
}

// gather adds those of the running tasks that need reporting, and reports whether some did not fit.
func (l *attentionList) gather(running []taskfs.Ref) (more bool) {
	for _, record := range l.engine.Finder().Records(running) {
		switch {
		case !needsReporting(record):
		case len(l.items) == l.most:
			return true
		default:
			l.reserve(record.Key())
		}
	}
	return false
}

func (l *attentionList) reserve(key task.Key) {
	if t, release := l.reserveNews(key, l.peek, taskfs.Dir.ReserveAttention, needsReporting); t != nil {
		l.items = append(l.items, newAttention(t))
		l.releases = append(l.releases, release)
	}
}

func (l *attentionList) release() {
	for _, release := range l.releases {
		release()
	}
}

// markReported keeps each task from being reported again for the same reason.
func (l *attentionList) markReported() {
	if len(l.items) == 0 {
		return
	}
	err := l.engine.Transact(func(tx *engine.Tx) error {
		for _, item := range l.items {
			// One that has ended meanwhile needs no mark.
			record, err := tx.Load(item.key)
			l.engine.WarnUnlessRemoved(err)
			if err == nil && record.Status == task.Running {
				record.ReportedAttention = item.reason
				tx.Save(record)
			}
		}
		return nil
	})
	if err != nil {
		l.engine.Warn(fmt.Errorf("the tasks that want attention will be reported again: %w", err))
	}
}
