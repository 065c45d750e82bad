package request

import (
	"fmt"
	"slices"
	"strings"

	"tasks/exec/request/item"
	"tasks/exec/shell"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// addCommand reports whether the command holds a placeholder.
func (t *Template) addCommand() (found bool, err error) {
	words, err := t.commandPatterns()
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(words, func(word item.Pattern) bool { return len(word.Places) > 0 }) {
		return false, nil
	}
	if t.base.IsLine {
		line := words[2] // after the shell and its -c
		t.base.SampleLine = line.Fill(item.Item{Index: 1, Values: slices.Repeat([]string{"x"}, t.width)})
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
	if t.takesText(word.Text) {
		if err := shell.CheckSetting(shell.VariableSetBy(args, index)); err != nil {
			return word, err
		}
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
		suffix := item.Plain(" "+placeholder, t.width)
		t.fills = append(t.fills, func(r *Request, it item.Item) { r.Prompt = slices.Concat(r.Prompt, []byte(suffix.Fill(it))) })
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
