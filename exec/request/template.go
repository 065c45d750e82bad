package request

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"tasks/exec/request/item"
	"tasks/exec/shell"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Template makes a request for each item, from one that has placeholders.
type Template struct {
	base  Request
	width int
	fills []func(*Request, item.Item)
}

// NewTemplate checks that items of the given width stay text wherever base would put them.
// Where no placeholder would bring the item to the task, it is appended to the command, or
// to an agent's prompt. One in a label, a name or a lease does not count.
func NewTemplate(base Request, width int) (*Template, error) {
	t := &Template{base: base, width: width}
	if err := t.checkUnique("--id", base.ID); err != nil {
		return nil, err
	}
	if err := t.checkUnique("--name", base.Name); err != nil {
		return nil, err
	}
	if err := t.checkSettings(); err != nil {
		return nil, err
	}
	if base.Delay > 0 && base.At.IsZero() { // it counts from now, and not from when an item is admitted
		t.base.At = time.Now().Add(time.Duration(base.Delay))
		t.base.Delay = 0
	}
	t.base.Input = base.Input.reusable()
	t.addLabels()
	reaches := t.addSurroundings()
	inCommand, err := t.addCommand()
	if err != nil || reaches || inCommand {
		return t, err
	}
	return t, t.appendItem()
}

// Requests yields a request for each item, as a member of the group.
func (t *Template) Requests(source item.Source) iter.Seq2[Request, error] {
	return func(yield func(Request, error) bool) {
		members := newMemberNamer()
		for it, err := range source.Items {
			if err != nil {
				yield(Request{}, fmt.Errorf("item %d: %w", it.Index, err))
				return
			}
			r := t.expand(it)
			members.assign(&r)
			if !yield(r, nil) {
				return
			}
		}
	}
}

func (t *Template) expand(it item.Item) Request {
	r := t.base
	r.Item = &task.Item{Index: it.Index, Values: textutil.Strings[textutil.Bytes](it.Values)}
	r.Source = fmt.Sprintf("item %d (%s)", it.Index, textutil.Quote(it.String()))
	for _, fill := range t.fills {
		fill(&r, it)
	}
	return r
}

// checkUnique refuses the value of a flag that must differ from task to task, if it would not.
func (t *Template) checkUnique(flag, value string) error {
	if value == "" || len(item.Find(value, t.width)) > 0 {
		return nil
	}
	return fault.Invalidf("every task would have the same %s", flag).Hintf("add a placeholder: %s %s", flag, textutil.ShellLine([]string{value + "-{#}"}))
}

// checkSettings judges the placeholders of -e. What an --env-file holds is never one.
func (t *Template) checkSettings() error {
	for i, setting := range t.base.Env {
		name, value, _ := strings.Cut(string(setting), "=")
		if len(item.Find(name, t.width)) > 0 {
			return fault.Invalidf("-e: a placeholder cannot stand in the name of a variable")
		}
		if slices.Contains(t.base.EnvFromFiles, i) || !t.takesText(value) {
			continue
		}
		if err := shell.CheckSetting(name); err != nil {
			return err
		}
	}
	return nil
}

// takesText reports whether a text has a placeholder other than the item's number.
func (t *Template) takesText(text string) bool {
	return slices.ContainsFunc(item.Find(text, t.width), func(p item.Placeholder) bool { return !p.IsIndex })
}

// addText has a field filled, and reports whether it holds a placeholder.
func addText[S ~string | ~[]byte](t *Template, field func(*Request) *S) bool {
	pattern := item.Plain(string(*field(&t.base)), t.width)
	if len(pattern.Places) == 0 {
		return false
	}
	t.fills = append(t.fills, func(r *Request, it item.Item) { *field(r) = S(pattern.Fill(it)) })
	return true
}

// addList is addText for each element of a list, less those at the given indexes.
func addList[S ~string](t *Template, field func(*Request) *[]S, except ...int) (found bool) {
	t.fills = append(t.fills, func(r *Request, _ item.Item) { *field(r) = slices.Clone(*field(r)) })
	for i := range *field(&t.base) {
		if !slices.Contains(except, i) && addText(t, func(r *Request) *S { return &(*field(r))[i] }) {
			found = true
		}
	}
	return found
}

func (t *Template) addLabels() {
	addText(t, func(r *Request) *string { return &r.ID })
	addText(t, func(r *Request) *string { return &r.Name })
	addText(t, func(r *Request) *string { return &r.Description })
	addList(t, func(r *Request) *[]string { return &r.Leases })
	t.fills = append(t.fills, func(r *Request, _ item.Item) { r.Meta = maps.Clone(r.Meta) })
	for key, value := range t.base.Meta {
		pattern := item.Plain(value, t.width)
		t.fills = append(t.fills, func(r *Request, it item.Item) { r.Meta[key] = pattern.Fill(it) })
	}
}

// addSurroundings fills what a task sees besides its command, and reports whether there is any.
func (t *Template) addSurroundings() bool {
	inDir := addText(t, func(r *Request) *textutil.Bytes { return &r.Cwd })
	inEnv := addList(t, func(r *Request) *[]textutil.Bytes { return &r.Env }, t.base.EnvFromFiles...)
	inPrompt := t.base.PromptFile == "" && addText(t, func(r *Request) *[]byte { return &r.Prompt })
	inAttachment := addList(t, func(r *Request) *[]string { return &r.Attachments })
	return inDir || inEnv || inPrompt || inAttachment
}
