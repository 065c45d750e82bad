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
	if err := t.checkUnique(); err != nil {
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
		roll := NewRoll()
		for it, err := range source.Items {
			if err != nil {
				yield(Request{}, fmt.Errorf("item %d: %w", it.Index, err))
				return
			}
			r := t.expand(it)
			roll.Enter(&r)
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

func (t *Template) checkUnique() error {
	for flag, value := range map[string]string{"--id": t.base.ID, "--name": t.base.Name} {
		if value != "" && len(item.Find(value, t.width)) == 0 {
			return fault.Invalidf("every task would have the same %s", flag).Hintf("add a placeholder: %s %s", flag, textutil.ShellLine([]string{value + "-{#}"}))
		}
	}
	return nil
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
	inPrompt := addText(t, func(r *Request) *[]byte { return &r.Prompt })
	inAttachment := addList(t, func(r *Request) *[]string { return &r.Attachments })
	return inDir || inEnv || inPrompt || inAttachment
}

// addCommand reports whether the command holds a placeholder.
func (t *Template) addCommand() (found bool, err error) {
	words, err := t.commandPatterns()
	if err != nil || !slices.ContainsFunc(words, func(word item.Pattern) bool { return len(word.Places) > 0 }) {
		return false, err
	}
	if t.base.IsLine {
		t.base.SampleLine = words[2].Fill(item.Item{Index: 1, Values: slices.Repeat([]string{"x"}, t.width)})
	}
	t.fills = append(t.fills, func(r *Request, it item.Item) {
		r.Command = nil
		for _, word := range words {
			r.Command = append(r.Command, textutil.Strings[textutil.Bytes](word.Words(it))...)
		}
	})
	return true, nil
}

func (t *Template) commandPatterns() (words []item.Pattern, err error) {
	args := textutil.Strings[string](t.base.Command)
	for i, arg := range args {
		word := item.Argument(arg, t.width)
		if len(word.Places) > 0 {
			word, err = t.keepText(word, args, i)
		}
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

// keepText sees to it that an item is not run from the word at an index of the command.
func (t *Template) keepText(word item.Pattern, args []string, index int) (item.Pattern, error) {
	if index == 0 && !t.base.HasProfileAgent() {
		return word, fault.Invalidf("a placeholder cannot name the program: an item is never run").Hintf("to run each as a program: env %s", textutil.ShellLine(args))
	}
	if err := shell.CheckSetting(shell.VariableSetBy(args, index)); err != nil && t.takesText(word.Text) {
		return word, err
	}
	runner := shell.RunnerOf(args, index)
	if runner == "" {
		return word, nil
	}
	if !t.base.IsLine { // a line's shell is checked once it has been chosen
		if err := shell.CheckQuoting(runner, word.Text); err != nil {
			return word, err
		}
	}
	return quoteForShell(word)
}

// quoteForShell makes a pattern of a shell line.
func quoteForShell(plain item.Pattern) (item.Pattern, error) {
	line, err := shell.ParseTemplate(plain.Text)
	if err != nil {
		return item.Pattern{}, err
	}
	quoted := item.Pattern{Text: plain.Text}
	for _, place := range plain.Places {
		quote, err := line.QuoterAt(place.Start, place.End)
		switch {
		case err != nil && place.IsIndex: // digits of our own are safe anywhere
			quoted.Places = append(quoted.Places, place)
		case err != nil:
			return item.Pattern{}, fmt.Errorf("%s is refused: %w", plain.Text[place.Start:place.End], err)
		case quote != nil:
			quoted.Places = append(quoted.Places, item.Place{Placeholder: place.Placeholder, Write: quote})
		}
	}
	return quoted, nil
}

func (t *Template) appendItem() error {
	const placeholder = "{}"
	line, isLine := t.base.Line()
	switch {
	case t.base.Prompt != nil:
		t.base.Prompt = slices.Concat(t.base.Prompt, []byte(" "+placeholder))
		t.addSurroundings()
		return nil
	case len(t.base.Command) == 0:
		return fault.Invalidf("no command to run").Hintf("try: tasks each -- COMMAND {} ::: VALUE...")
	case isLine:
		t.base.SetLine(strings.TrimRight(line, " \t\r\n") + " " + placeholder)
	default:
		t.base.Command = append(slices.Clip(t.base.Command), placeholder)
	}
	found, err := t.addCommand()
	if isLine && (err != nil || !found) {
		return fault.Invalidf("the item cannot be appended to this shell line").Hintf("write %s where it belongs", placeholder)
	}
	return err
}

// Describe is a request's command as one would type it. For an agent that is its name and prompt.
func (r *Request) Describe() string {
	if r.HasProfileAgent() {
		return textutil.ShellLine(slices.Concat([]string{r.AgentName}, textutil.Strings[string](r.Command), []string{string(r.Prompt)}))
	}
	return r.CommandLine()
}
