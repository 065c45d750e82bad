package cli

import (
	"cmp"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"tasks/commands/render"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Offer is what may stand under the cursor: some words, or what the shell knows better.
type Offer struct {
	Words []render.Entry
	shell string // what the shell is to complete by itself, if anything
}

// Words offers words that need no description.
func Words[S ~string](words ...S) Offer {
	var offer Offer
	for _, word := range words {
		offer.Words = append(offer.Words, render.Entry{Term: string(word)})
	}
	return offer
}

// Query asks what a placeholder of the help, such as TASK or QUEUE, may stand for.
type Query struct {
	Placeholder  string
	TaskStatuses []task.Status // those of use to the verb, or none for all
	Choices      []string      // of the flag whose value it is
	Given        []string      // the arguments before it
	Typed        string        // as much of it as there is
	Line         *Line
}

// completer reads an unfinished line. It sets no flag, because setting some reads a file.
type completer struct {
	program *Program
	line    *Line
	typed   string // the part of the current word that is being completed
	lookUp  func(Query) Offer
}

// Complete returns the lines that tell a shell what the last of the words may become.
// Package completions describes them.
func (p *Program) Complete(words []string, lookUp func(Query) Offer) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	current := words[len(words)-1]
	c := &completer{program: p, typed: current, lookUp: lookUp}
	offer := c.offer(words[:len(words)-1], current)
	lines := []string{cmp.Or(offer.shell, "words")}
	lead := strings.TrimSuffix(current, c.typed)
	for _, word := range offer.Words {
		if strings.HasPrefix(word.Term, c.typed) && word.Term == render.Clean(word.Term) {
			description := render.Clean(textutil.Clip(word.Text, 80))
			lines = append(lines, strings.TrimSuffix(lead+word.Term+"\t"+description, "\t"))
		}
	}
	return lines
}

func (c *completer) offer(before []string, current string) (offer Offer) {
	// How a flag in the cursor's place is sorted tells what may stand there.
	const probe = "--" + HelpFlag
	c.line, _ = c.program.Sort(append(slices.Clone(before), probe)) // an unfinished line may well be wrong
	args := c.line.args
	options := optionsOf(c.line.path.last())
	if len(args) > 0 && args[len(args)-1] == probe {
		return c.argument(args[:len(args)-1])
	}
	if name, pending := strings.CutSuffix(c.line.flags[len(c.line.flags)-1], "="+probe); pending {
		return c.flagValue(options, name)
	}
	if !strings.HasPrefix(current, "-") {
		return c.argument(args)
	}
	if name, value, attached := strings.Cut(current, "="); attached {
		c.typed = value
		return c.flagValue(options, name)
	}
	for _, o := range options {
		offer.Words = append(offer.Words, render.Entry{Term: "--" + o.Name, Text: flagUsage(o)})
	}
	return offer
}

func (c *completer) flagValue(options option.Set, flag string) Offer {
	o := options.Find(strings.TrimLeft(flag, "-"))
	if o == nil {
		return Offer{}
	}
	return c.values(Query{Placeholder: o.Arg, Choices: o.Choices})
}

// argument offers the argument that follows those given.
func (c *completer) argument(given []string) Offer {
	command := c.line.path.last()
	v := c.program.verbs[command]
	switch {
	case len(command.Subcommands) > 0:
		return subverbsOf(command)
	case v.CompleteArg != nil:
		return v.CompleteArg(given)
	case v.TakesTail && len(given) == 0, v.KeepsDashes && len(given) > 0 && given[len(given)-1] == "--":
		return Offer{shell: "programs"}
	case v.TakesTail, v.KeepsDashes && slices.Contains(given, "--"):
		return Offer{shell: "files"}
	}
	var offer Offer
	for _, name := range placeholders(command.ArgsUsage, len(given)) {
		more := c.values(Query{Placeholder: name, TaskStatuses: v.TaskStatuses, Given: given})
		offer.Words = append(offer.Words, more.Words...)
		offer.shell = cmp.Or(offer.shell, more.shell)
	}
	return offer
}

func (c *completer) values(query Query) Offer {
	switch query.Placeholder {
	case option.ArgFile:
		return Offer{shell: "files"}
	case option.ArgDir:
		return Offer{shell: "dirs"}
	}
	query.Typed = c.typed
	query.Line = c.line
	return c.lookUp(query)
}

// placeholders is what a usage line may call the nth argument, counted from 0. Past one that
// repeats, that may be any of the rest.
func placeholders(usage string, n int) (names []string) {
	for word := range strings.FieldsSeq(usage) {
		name := strings.Trim(word, "[].")
		switch {
		case name == "FLAGS" || name == "|" || strings.HasPrefix(name, "-"):
		case names != nil || strings.Contains(word, "..."):
			names = append(names, name)
		case n == 0:
			return []string{name}
		default:
			n--
		}
	}
	return names
}

// Subverbs offers the verbs under the one with these names.
func (p *Program) Subverbs(names []string) Offer {
	command := p.root
	for _, name := range names {
		command = command.Command(name)
		if command == nil {
			return Offer{}
		}
	}
	return subverbsOf(command)
}

func subverbsOf(command *urfave.Command) Offer {
	var offer Offer
	for _, sub := range command.Subcommands {
		offer.Words = append(offer.Words, render.Entry{Term: sub.Name, Text: sub.Usage})
	}
	return offer
}
