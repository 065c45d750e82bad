package exec

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// The bounds on one report. The agents cut a hook's output at about 10,000 characters.
const (
	updatesAtOnce   = 50
	updatesForAgent = 5
)

// UpdateOptions qualifies Updates.
type UpdateOptions struct {
	Wait, Peek bool
	// ForAgent keeps the report short, and leaves out the news that is another agent's to hear.
	ForAgent bool
}

func (o UpdateOptions) atOnce() int {
	if o.ForAgent {
		return updatesForAgent
	}
	return updatesAtOnce
}

// Updates is the finished tasks that nobody has been told of: the JSON of updates.
type Updates struct {
	Tasks []Update `json:"tasks"`
	More  bool     `json:"more"`

	Attention []Attention `json:"attention"` // running agents that wait for their caller
}

// Update is a finished task, cut down to fit a model's context.
type Update struct {
	*Task
	About   string `json:"task"`
	Cause   string `json:"cause,omitempty"`
	Preview string `json:"preview"`
	Rest    string `json:"output_command"`
}

// The bounds on one update.
const (
	updateTextLength   = 240
	updatePreviewLines = 5
	updatePreviewBytes = 600
	updateListLength   = 20
)

func newUpdate(t *Task) Update {
	short, result := *t, *t.Result
	u := Update{Task: &short, About: textutil.Clip(t.Title(), updateTextLength), Rest: "tasks output " + t.ID}
	if result.Error != nil {
		u.Cause = textutil.Clip(result.Error.Message, updateTextLength)
		result.Error = &task.Failure{Code: result.Error.Code, Message: u.Cause}
	}
	if t.Agent != "" && result.Output == "" { // with no answer, only its log has more to tell
		u.Rest += " --raw"
	}
	lines := strings.Split(strings.TrimRight(textutil.PlainText(cmp.Or(result.Output, result.Summary)), "\n"), "\n")
	u.Preview = textutil.Tail(strings.Join(lines[max(len(lines)-updatePreviewLines, 0):], "\n"), updatePreviewBytes)

	clip := func(list []string) (clipped []string) {
		for _, item := range list[:min(len(list), updateListLength)] {
			clipped = append(clipped, textutil.Clip(item, updateTextLength))
		}
		return append([]string{}, clipped...)
	}
	short.Result = &result
	short.Command = clip(t.Command)
	short.Description = textutil.Clip(t.Description, updateTextLength)
	short.Meta = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(t.Meta))[:min(len(t.Meta), updateListLength)] {
		short.Meta[key] = textutil.Clip(t.Meta[key], updateTextLength)
	}
	result.OutputTruncated = result.OutputTruncated || u.Preview != strings.TrimRight(result.Output, "\n")
	result.Output = u.Preview
	result.Summary = textutil.Clip(result.Summary, updateTextLength)
	result.ChangedFiles = clip(result.ChangedFiles)
	if whole, err := textutil.JSONLine(result); err != nil || len(whole) > task.PreviewBytes {
		result.Structured, result.Usage = nil, nil
		result.Artifacts = []json.RawMessage{}
	}
	return u
}

// Updates passes report the oldest unreported tasks, and marks them only if it succeeds.
// Meanwhile they are reserved, so that no other caller reports them too.
func (m *Manager) Updates(ctx context.Context, options UpdateOptions, report func(*Updates) error) error {
	updates := Updates{Tasks: []Update{}}
	var tasks []*Task
	var releases []func()
	defer func() {
		for _, release := range releases {
			release()
		}
	}()
	attention := &attentionList{session: m.session, peek: options.Peek, most: options.atOnce()}
	defer attention.release()
	err := m.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		view := m.root.View()
		finder := m.engine.Finder()
		leftOut := m.othersNews(finder, options)
		for ref := range view.Oldest(taskfs.UnreportedOf(m.ownerName())) {
			if leftOut(ref) {
				continue
			}
			updates.More = len(updates.Tasks) == options.atOnce()
			if updates.More {
				break
			}
			if t, release := m.reserveNews(ref.Key, options.Peek, taskfs.Dir.Reserve, (*task.Record).Unreported); t != nil {
				tasks = append(tasks, t)
				updates.Tasks = append(updates.Tasks, newUpdate(t))
				releases = append(releases, release)
			}
		}
		running := slices.DeleteFunc(finder.RunningOf(m.ownerName()), leftOut)
		updates.More = attention.gather(running) || updates.More
		updates.Attention = append([]Attention{}, attention.items...)
		if len(updates.Tasks) > 0 || len(updates.Attention) > 0 || !options.Wait {
			return true, view.Err()
		}
		w.Commits()
		return false, view.Err()
	})
	if err != nil {
		return err
	}
	if err := report(&updates); err != nil || options.Peek {
		return err
	}
	attention.markReported()
	if err := m.acknowledge(tasks, task.Reported); err != nil {
		m.engine.Warn(fmt.Errorf("these tasks will be reported again: %w", err))
	}
	return nil
}

// othersNews returns a test for the tasks that a report leaves out. An agent inside a task hears
// of that task's children, and so of none if it is another owner's or root's. One outside hears of
// all but the children of running agents.
func (m *Manager) othersNews(finder engine.Finder, options UpdateOptions) func(taskfs.Ref) bool {
	if !options.ForAgent {
		return func(taskfs.Ref) bool { return false }
	}
	if inside := m.enclosingKey(); inside != "" {
		own := childrenOf(finder, inside)
		return func(ref taskfs.Ref) bool { return !own[ref.Key] }
	}
	if m.engine.InsideAnyTask() {
		return func(taskfs.Ref) bool { return true }
	}
	var agents []task.Key
	for _, record := range finder.Records(finder.RunningOf(m.ownerName())) {
		if record.Agent != nil {
			agents = append(agents, record.Key())
		}
	}
	theirs := childrenOf(finder, agents...)
	return func(ref taskfs.Ref) bool { return theirs[ref.Key] }
}

func childrenOf(finder engine.Finder, parents ...task.Key) map[task.Key]bool {
	children := map[task.Key]bool{}
	for _, parent := range parents {
		for _, ref := range finder.Children(parent) {
			children[ref.Key] = true
		}
	}
	return children
}

// reserveNews takes a task's reservation, unless this is only a peek, and returns the task if it is
// still news. It reads the task after reserving it: until then another caller may mark it.
func (s *session) reserveNews(key task.Key, peek bool, reserve func(taskfs.Dir) (func(), bool), isNews func(*task.Record) bool) (t *Task, release func()) {
	release, ok := func() {}, true
	if !peek {
		release, ok = reserve(s.root.Dir(key))
	}
	if !ok {
		return nil, nil
	}
	t, err := s.observe(key)
	if err != nil || !isNews(t.record) {
		s.engine.WarnUnlessRemoved(err)
		release()
		return nil, nil
	}
	return t, release
}
